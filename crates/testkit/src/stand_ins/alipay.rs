//! Alipay's gateway.

use std::collections::BTreeMap;

use axum::http::Method;
use encoding_rs::{Encoding, GBK, UTF_8};
use md5::{Digest, Md5};
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::{
    Call, Notice, PaymentStandIn, StandIn,
    keys::{self, Holder, MERCHANT, PROVIDER, ROOT},
    server::{Answer, Protocol, Request, answer_with, beijing_time, require, require_now, seconds_until},
    trades::{Notification, Trade, Trades},
};
use crate::{Fields, Reply, with};

const APP_ID: &str = "2021000000000077";
const SELLER_ID: &str = "2088000000000077";

#[derive(Default)]
pub struct Alipay {
    pub in_certificate_mode: bool,
    /// Answers come in GBK, although UTF-8 was asked for.
    pub answers_in_gbk: bool,
}

impl Alipay {
    pub async fn start(self) -> PaymentStandIn {
        let (private, public) = (keys::bare(&MERCHANT.private_key()), keys::bare(&PROVIDER.public_key()));
        let (application, alipay, roots) =
            (MERCHANT.certificate(), PROVIDER.certificate(), keys::root_bundle());
        let mut options = vec![
            ("alipay-app-id", APP_ID),
            ("alipay-seller-id", SELLER_ID),
            ("alipay-private-key", &private),
        ];
        if self.in_certificate_mode {
            options.extend([("alipay-app-certificate", &*application), ("alipay-root-certificate", &roots)]);
        }
        options.push(("alipay-public-key", if self.in_certificate_mode { &alipay } else { &public }));
        let server = StandIn::start(self, ("alipay-gateway", "/gateway.do"), &options).await;
        PaymentStandIn { server, write: notification, is_accepted }
    }

    /// Every parameter, from the address and the body.
    fn verified(&self, request: &Request) -> Value {
        let query = request.query();
        assert_eq!((request.uri.path(), query.text("charset")), ("/gateway.do", "utf-8"));
        let all = if request.method == Method::GET { query } else { with(query, request.form()) };
        assert_eq!(["app_id", "sign_type", "version"].map(|name| all.text(name)), [APP_ID, "RSA2", "1.0"]);
        require_now(beijing_time(all.text("timestamp")));
        for (name, holder) in [("app_cert_sn", &MERCHANT), ("alipay_root_cert_sn", &ROOT)] {
            assert_eq!(all[name], json!(self.in_certificate_mode.then(|| certificate_number(holder))));
        }
        let mut names: Vec<_> = all.as_object().unwrap().keys().filter(|name| *name != "sign").collect();
        names.sort();
        let pairs: Vec<_> = names.into_iter().map(|name| format!("{name}={}", all.text(name))).collect();
        assert!(MERCHANT.signed(&pairs.join("&"), all.text("sign")), "a wrong signature on {all}");
        all
    }

    fn signed_answer(&self, method: &str, node: &Value) -> Answer {
        let encoding = if self.answers_in_gbk { GBK } else { UTF_8 };
        let node = node.to_string().replace('/', "\\/");
        let mut rest = format!(r#""sign":"{}""#, PROVIDER.sign(&encoding.encode(&node).0));
        if self.in_certificate_mode {
            rest += &format!(r#","alipay_cert_sn":"{}""#, certificate_number(&PROVIDER));
        }
        let body = format!(r#"{{"{}_response":{node},{rest}}}"#, method.replace('.', "_"));
        answer_with(200, encoding.encode(&body).0)
    }
}

impl Protocol<Trades> for Alipay {
    fn call(&self, request: &Request) -> Call {
        match request.query().text("method").strip_prefix("alipay.trade.").unwrap() {
            "page.pay" | "wap.pay" | "precreate" => Call::Create,
            "query" => Call::Query,
            "close" => Call::Cancel,
            "refund" => Call::Refund,
            "fastpay.refund.query" => Call::RefundQuery,
            other => panic!("there is no method {other}"),
        }
    }

    fn answer(&self, request: &Request, trades: &mut Trades) -> Answer {
        let all = self.verified(request);
        let content: Value = serde_json::from_str(all.text("biz_content")).unwrap();
        let (call, number) = (self.call(request), content.text("out_trade_no"));
        let outcome = if call == Call::Create {
            let trade = trades.by_number.entry(number.into()).or_insert(new_trade(&all, &content));
            if trade.qr_code.is_empty() {
                return answer_with(200, "cashier");
            }
            Ok(json!({"qr_code": trade.qr_code}))
        } else {
            match trades.by_number.get_mut(number).filter(|trade| trade.is_seen || trade.is_paid) {
                Some(trade) => on_trade(call, trade, &content, trades.lacks_funds),
                None => Err(("ACQ.TRADE_NOT_EXIST", "交易不存在")),
            }
        };
        let node =
            outcome.map_or_else(failure, |fields| with(fields, json!({"code": "10000", "msg": "Success"})));
        self.signed_answer(all.text("method"), &with(node, json!({"out_trade_no": number})))
    }

    fn gateway_error(&self, _: &Request) -> Answer {
        answer_with(
            200,
            json!({"error_response": failure(("ACQ.TRADE_NOT_EXIST", "交易不存在"))}).to_string(),
        )
    }
}

fn new_trade(all: &Value, content: &Value) -> Trade {
    let number = content.text("out_trade_no");
    assert!(number.len() <= 64 && number.chars().all(|sign| sign.is_ascii_alphanumeric() || sign == '_'));
    require(content, &["subject"]);
    assert!(!content.text("subject").contains(['/', '=', '&']), "{content}");
    assert!((60..=15 * 86_400).contains(&seconds_until(beijing_time(content.text("time_expire")))));
    let product = match all.text("method") {
        "alipay.trade.page.pay" => Some("FAST_INSTANT_TRADE_PAY"),
        "alipay.trade.wap.pay" => Some("QUICK_WAP_WAY"),
        _ => None,
    };
    assert_eq!(
        (content["product_code"].as_str(), all["return_url"].is_string()),
        (product, product.is_some())
    );
    Trade {
        number: number.into(),
        amount: fen(content.text("total_amount")),
        notify_url: all.text("notify_url").into(),
        qr_code: product.map_or(format!("https://qr.invalid/{number}"), |_| String::new()),
        ..Trade::default()
    }
}

type Failure = (&'static str, &'static str);

fn on_trade(call: Call, trade: &mut Trade, content: &Value, lacks_funds: bool) -> Result<Value, Failure> {
    match call {
        Call::Query => Ok(json!({
            "trade_no": trade_no(trade),
            "trade_status": status(trade),
            "total_amount": yuan(trade.amount),
            "buyer_pay_amount": "0.01",
            "store_name": "茶/器",
        })),
        Call::Cancel if status(trade) != "WAIT_BUYER_PAY" => {
            Err(("ACQ.TRADE_STATUS_ERROR", "交易状态不合法"))
        }
        Call::Cancel => {
            trade.is_closed = true;
            Ok(json!({"trade_no": trade_no(trade)}))
        }
        Call::Refund => {
            let (number, amount) = (content.text("out_request_no"), fen(content.text("refund_amount")));
            let earlier = trade.refunds.get(number).copied();
            match earlier {
                _ if status(trade) != "TRADE_SUCCESS" => return Err(("ACQ.TRADE_HAS_CLOSE", "交易已经关闭")),
                Some(earlier) => assert_eq!(earlier, amount),
                None if lacks_funds => return Err(("ACQ.SELLER_BALANCE_NOT_ENOUGH", "卖家余额不足")),
                None => assert!(trade.refunded() + amount <= trade.amount),
            }
            trade.refunds.insert(number.into(), amount);
            Ok(
                json!({"fund_change": if earlier.is_none() { "Y" } else { "N" }, "refund_fee": yuan(trade.refunded())}),
            )
        }
        _ => {
            let number = content.text("out_request_no");
            Ok(trade.refunds.get(number).map_or(json!({}), |amount| {
                json!({"out_request_no": number, "refund_status": "REFUND_SUCCESS", "refund_amount": yuan(*amount)})
            }))
        }
    }
}

fn failure((sub_code, sub_msg): Failure) -> Value {
    json!({"code": "40004", "msg": "Business Failed", "sub_code": sub_code, "sub_msg": sub_msg})
}

fn status(trade: &Trade) -> &'static str {
    match (trade.is_paid, trade.is_closed) {
        (true, _) if trade.refunded() < trade.amount => "TRADE_SUCCESS",
        (false, false) => "WAIT_BUYER_PAY",
        _ => "TRADE_CLOSED",
    }
}

fn notification(trade: &Trade, notice: Notice) -> Notification {
    let (total, short, refunded) = (yuan(trade.amount), yuan(trade.amount - 1), yuan(trade.refunded()));
    let trade_no = trade_no(trade);
    let mut fields = vec![
        ("notify_type", "trade_status_sync"),
        ("app_id", APP_ID),
        ("seller_id", SELLER_ID),
        ("trade_no", &trade_no),
        ("out_trade_no", &trade.number),
        ("trade_status", "TRADE_SUCCESS"),
        ("total_amount", &total),
        ("charset", "utf-8"),
        ("version", "1.0"),
    ];
    match notice {
        Notice::Paid | Notice::WronglySigned => {}
        Notice::PaidWith(more) => fields.extend(more),
        Notice::OtherMerchant => fields.push(("seller_id", "2088000000000078")),
        Notice::OtherAmount => fields.push(("total_amount", &short)),
        Notice::Refunded => fields.extend([
            ("trade_status", status(trade)),
            ("out_biz_no", trade.refunds.keys().last().unwrap()),
            ("refund_fee", &refunded),
            ("gmt_refund", "2027-03-01 09:00:00.123"),
        ]),
    }
    let signer = if matches!(notice, Notice::WronglySigned) { &MERCHANT } else { &PROVIDER };
    let headers = vec![("content-type", "application/x-www-form-urlencoded".into())];
    Notification { headers, body: signed_form(&fields, signer) }
}

/// A notification or a browser's return, in the charset that it names. Of two fields with one name, the later
/// counts.
pub fn signed_form(fields: &[(&str, &str)], signer: &Holder) -> String {
    let fields: BTreeMap<_, _> = fields.iter().copied().collect();
    let encoding = Encoding::for_label(fields["charset"].as_bytes()).unwrap();
    let pairs: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let signature = signer.sign(&encoding.encode(&pairs.join("&")).0);
    let sent = [("sign", &*signature), ("sign_type", "RSA2")].into_iter().chain(fields.into_iter().rev());
    let pair =
        |(name, value)| format!("{name}={}", String::from_iter(byte_serialize(&encoding.encode(value).0)));
    sent.map(pair).collect::<Vec<_>>().join("&")
}

pub fn certificate_number(holder: &Holder) -> String {
    hex::encode(Md5::digest(format!("{}{}", keys::ISSUER, holder.serial)))
}

fn is_accepted(reply: &Reply) -> bool {
    assert!(matches!((reply.status, &*reply.text()), (200, "success") | (_, "fail")), "{reply:?}");
    reply.text() == "success"
}

fn trade_no(trade: &Trade) -> String {
    format!("2027{}", trade.number)
}

fn fen(yuan: &str) -> i64 {
    assert_eq!(yuan.split_once('.').unwrap().1.len(), 2, "{yuan}");
    yuan.replace('.', "").parse().unwrap()
}

fn yuan(fen: i64) -> String {
    format!("{}.{:02}", fen / 100, fen % 100)
}
