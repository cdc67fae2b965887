//! WeChat Pay's API v3.

use std::collections::BTreeMap;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use base64::prelude::*;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Call, Notice, PaymentStandIn, StandIn,
    keys::{MERCHANT, PROVIDER, ROOT},
    server::{Answer, Protocol, Request, answer_with, require_now, seconds_until},
    trades::{Notification, Trade, Trades},
};
use crate::{Fields, Reply, unique};

const APP_ID: &str = "wx0000000000000077";
const MERCHANT_ID: &str = "1900000077";
const API_KEY: &str = "an-api-key-of-32-characters-here";
const PUBLIC_KEY_ID: &str = "PUB_KEY_ID_0119000000772027";
/// The platform certificate is the root's.
pub const PLATFORM_SERIAL: &str = "5157F09EFDC096DE";

const TRADE: &str = "/v3/pay/transactions/out-trade-no/";
const REFUNDS: &str = "/v3/refund/domestic/refunds";

/// A merchant in the changeover, who holds both the public key and a platform certificate.
pub async fn start() -> PaymentStandIn {
    let options = [
        ("wechat-app-id", APP_ID),
        ("wechat-merchant-id", MERCHANT_ID),
        ("wechat-api-key", API_KEY),
        ("wechat-private-key", &MERCHANT.private_key()),
        ("wechat-certificate", &MERCHANT.certificate()),
        ("wechat-public-key", &PROVIDER.public_key()),
        ("wechat-public-key-id", PUBLIC_KEY_ID),
        ("wechat-platform-certificate", &ROOT.certificate()),
    ];
    let server = StandIn::start(Wechat, ("wechat-gateway", ""), &options).await;
    PaymentStandIn { server, write: notification, is_accepted }
}

struct Wechat;

impl Protocol<Trades> for Wechat {
    fn call(&self, request: &Request) -> Call {
        match (request.method.as_str(), request.uri.path()) {
            ("POST", "/v3/pay/transactions/native") => Call::Create,
            ("GET", path) if path.starts_with(TRADE) => Call::Query,
            ("POST", path) if path.starts_with(TRADE) && path.ends_with("/close") => Call::Cancel,
            ("POST", REFUNDS) => Call::Refund,
            ("GET", path) if path.starts_with(REFUNDS) => Call::RefundQuery,
            other => panic!("there is no {other:?}"),
        }
    }

    fn answer(&self, request: &Request, trades: &mut Trades) -> Answer {
        let body = verified(request);
        let number = request.uri.path().trim_end_matches("/close").rsplit('/').next().unwrap();
        let (status, json) = match self.call(request) {
            Call::Create => create(trades, &body),
            Call::Refund => refund(trades, &body),
            Call::RefundQuery
                if trades.by_number.values().any(|trade| trade.refunds.contains_key(number)) =>
            {
                (200, json!({"out_refund_no": number, "status": "SUCCESS"}))
            }
            // Whether errors are signed is not promised, so one of them is not.
            Call::RefundQuery => {
                return answer_with(404, error("RESOURCE_NOT_EXISTS", "退款单不存在").to_string());
            }
            call => {
                assert_eq!(if call == Call::Query { request.query() } else { body }["mchid"], MERCHANT_ID);
                match trades.by_number.get_mut(number) {
                    None => (404, error("ORDER_NOT_EXIST", "订单不存在")),
                    Some(trade) if call == Call::Query => (200, transaction(trade)),
                    Some(trade) if trade.is_paid => (400, error("ORDER_PAID", "订单已支付")),
                    Some(trade) => {
                        trade.is_closed = true;
                        (204, Value::Null)
                    }
                }
            }
        };
        let text = if json.is_null() { String::new() } else { json.to_string() };
        let serial = Some(request.header("wechatpay-serial")).filter(|asked| *asked == PUBLIC_KEY_ID);
        let mut answer = answer_with(status, &*text);
        for (name, value) in signature(&text, &[("wechatpay-serial", serial.unwrap_or(PLATFORM_SERIAL))]) {
            answer.headers_mut().insert(name, value.parse().unwrap());
        }
        answer
    }

    fn gateway_error(&self, _: &Request) -> Answer {
        answer_with(404, error("ORDER_NOT_EXIST", "订单不存在").to_string())
    }
}

/// Returns the body.
fn verified(request: &Request) -> Value {
    let pairs =
        request.header("authorization").strip_prefix("WECHATPAY2-SHA256-RSA2048 ").unwrap().split(',');
    let given: BTreeMap<_, _> =
        pairs.map(|pair| pair.strip_suffix('"').unwrap().split_once("=\"").unwrap()).collect();
    assert_eq!((given["mchid"], given["serial_no"]), (MERCHANT_ID, &*format!("{:016X}", MERCHANT.serial)));
    require_now(Timestamp::from_second(given["timestamp"].parse().unwrap()).unwrap());
    let target = request.uri.path_and_query().unwrap().as_str();
    let lines = [request.method.as_str(), target, given["timestamp"], given["nonce_str"], request.text()];
    assert!(
        MERCHANT.signed(&(lines.join("\n") + "\n"), given["signature"]),
        "a wrong signature on {lines:?}"
    );
    assert!(request.header("accept") == "application/json" && !request.header("user-agent").is_empty());
    if request.body.is_empty() {
        return Value::Null;
    }
    assert!(request.header("content-type") == "application/json" && !request.text().contains(":null"));
    serde_json::from_slice(&request.body).unwrap()
}

fn create(trades: &mut Trades, body: &Value) -> (u16, Value) {
    let (number, description) = (body.text("out_trade_no"), body.text("description"));
    assert_eq!(
        [body.text("appid"), body.text("mchid"), body["amount"].text("currency")],
        [APP_ID, MERCHANT_ID, "CNY"]
    );
    assert!((6..=32).contains(&number.len()) && (1..=127).contains(&description.chars().count()));
    assert!(description.chars().all(|sign| sign.len_utf8() < 4) && !body.text("notify_url").contains('?'));
    assert!(seconds_until(body.text("time_expire").parse().unwrap()) > 0);
    // Creating again voids the earlier code.
    let trade = Trade {
        number: number.into(),
        amount: body["amount"].number("total"),
        notify_url: body.text("notify_url").into(),
        qr_code: format!("weixin://wxpay/bizpayurl?pr={}", unique()),
        ..Trade::default()
    };
    let answer = json!({"code_url": trade.qr_code});
    trades.by_number.insert(number.into(), trade);
    (200, answer)
}

fn refund(trades: &mut Trades, body: &Value) -> (u16, Value) {
    let trade = trades.by_number.get_mut(body.text("out_trade_no")).unwrap();
    let (number, amount) = (body.text("out_refund_no"), &body["amount"]);
    assert_eq!((trade.is_paid, amount.number("total"), amount.text("currency")), (true, trade.amount, "CNY"));
    if trades.lacks_funds && !trade.refunds.contains_key(number) {
        return (403, error("NOT_ENOUGH", "基本账户余额不足"));
    }
    assert_eq!(*trade.refunds.entry(number.into()).or_insert(amount.number("refund")), amount["refund"]);
    assert!(trade.refunded() <= trade.amount);
    (200, json!({"out_refund_no": number, "status": "PROCESSING"}))
}

fn transaction(trade: &Trade) -> Value {
    let state = match (trade.is_paid, trade.is_closed) {
        (true, _) if trade.refunds.is_empty() => "SUCCESS",
        (true, _) => "REFUND",
        (false, true) => "CLOSED",
        (false, false) => "NOTPAY",
    };
    json!({
        "appid": APP_ID,
        "mchid": MERCHANT_ID,
        "out_trade_no": trade.number,
        "transaction_id": format!("4200{}", trade.number),
        "trade_state": state,
        "amount": {"total": trade.amount, "payer_total": 1, "currency": "CNY"},
    })
}

fn error(code: &str, message: &str) -> Value {
    json!({"code": code, "message": message})
}

fn notification(trade: &Trade, notice: Notice) -> Notification {
    let (mut kind, mut content, mut headers) = ("transaction", transaction(trade), &[][..]);
    content["trade_state"] = "SUCCESS".into();
    let probe = format!("WECHATPAY/SIGNTEST/{}", &PROVIDER.sign(b"")[19..]);
    let probe = [("wechatpay-signature", &*probe)];
    match notice {
        Notice::Paid => {}
        Notice::PaidWith(changed) => headers = changed,
        Notice::WronglySigned => headers = &probe,
        Notice::OtherMerchant => content["mchid"] = "1900000078".into(),
        Notice::OtherAmount => content["amount"]["total"] = (trade.amount - 1).into(),
        Notice::Refunded => {
            let (number, amount) = trade.refunds.last_key_value().unwrap();
            kind = "refund";
            content = json!({
                "mchid": MERCHANT_ID,
                "out_trade_no": trade.number,
                "out_refund_no": number,
                "refund_status": "SUCCESS",
                "amount": {"total": trade.amount, "refund": amount},
            });
        }
    }
    let (mut sealed, nonce) = (content.to_string().into_bytes(), &unique()[..12]);
    LessSafeKey::new(UnboundKey::new(&AES_256_GCM, API_KEY.as_bytes()).unwrap())
        .seal_in_place_append_tag(
            Nonce::try_assume_unique_for_key(nonce.as_bytes()).unwrap(),
            Aad::from(kind),
            &mut sealed,
        )
        .unwrap();
    let event = json!({
        "id": unique(),
        "event_type": format!("{}.SUCCESS", kind.to_uppercase()),
        "resource_type": "encrypt-resource",
        "summary": "成功",
        "resource": {
            "algorithm": "AEAD_AES_256_GCM",
            "ciphertext": BASE64_STANDARD.encode(sealed),
            "nonce": nonce,
            "associated_data": kind,
        },
    });
    // With blanks that a shop which parses before it verifies would lose.
    let body = format!("{event:#}");
    Notification { headers: signature(&body, headers), body }
}

/// The headers that sign a body, unless they are `given`.
fn signature(body: &str, given: &[(&str, &str)]) -> Vec<(&'static str, String)> {
    let header = |name: &'static str, usual: String| {
        (name, given.iter().find(|(given, _)| *given == name).map_or(usual, |(_, value)| value.to_string()))
    };
    let serial = header("wechatpay-serial", PUBLIC_KEY_ID.into());
    let time = header("wechatpay-timestamp", Timestamp::now().as_second().to_string());
    let nonce = header("wechatpay-nonce", unique());
    let signer = if serial.1 == PLATFORM_SERIAL { &ROOT } else { &PROVIDER };
    let signature = signer.sign(format!("{}\n{}\n{body}\n", time.1, nonce.1).as_bytes());
    vec![serial, time, nonce, header("wechatpay-signature", signature)]
}

fn is_accepted(reply: &Reply) -> bool {
    let is_accepted = matches!(reply.status, 200 | 204);
    assert!(is_accepted || reply.status >= 400 && reply.json()["code"] == "FAIL", "{reply:?}");
    is_accepted
}
