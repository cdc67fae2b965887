//! Alipay (支付宝), through its open API with RSA2 signatures.

mod account;
mod signing;

use std::sync::Arc;

pub use account::{Account, Credentials};
use contracts::{Notification, NotificationAnswer, async_trait};
use kernel::{Currency, Result};
use outside::{china, one_line, text, twice};
use serde_json::{Value, json};
use signing::Form;

use crate::{
    Cashier, Charge, Provider, Receipt, RefundOrder, RefundState, Trade, notification_url, wrongly_signed,
};

pub const GATEWAY: &str = "https://openapi.alipay.com/gateway.do";

const CURRENCY: &str = "CNY";
const LONGEST_WAIT_IN_DAYS: i64 = 15;
const LONGEST_SUBJECT: usize = 128;
const PAID: [&str; 2] = ["TRADE_SUCCESS", "TRADE_FINISHED"];

/// Each has its own contract with Alipay.
#[derive(Clone, Copy)]
pub enum Product {
    /// 电脑网站支付
    Page,
    /// 手机网站支付
    Wap,
    /// 当面付
    Qr,
}

pub struct Alipay {
    pub account: Arc<Account>,
    pub product: Product,
}

#[async_trait]
impl Provider for Alipay {
    fn method(&self) -> &'static str {
        match self.product {
            Product::Page => "alipay_page",
            Product::Wap => "alipay_wap",
            Product::Qr => "alipay_qr",
        }
    }

    fn takes(&self, currency: &str) -> bool {
        currency == CURRENCY
    }

    async fn prepare(&self, charge: &Charge) -> Result<Cashier> {
        let mut content = json!({
            "out_trade_no": charge.payment_no.to_string(),
            "total_amount": yuan(charge.amount)?,
            "subject": one_line(&charge.subject.replace(['/', '=', '&'], " "), LONGEST_SUBJECT),
            "time_expire": china::plain(charge.deadline_within(LONGEST_WAIT_IN_DAYS))?,
        });
        let notify_url = notification_url(&self.account.public_url, self.method());
        let urls = [("notify_url", &*notify_url), ("return_url", &charge.return_url)];
        let method = match self.product {
            Product::Page => {
                content["product_code"] = "FAST_INSTANT_TRADE_PAY".into();
                "alipay.trade.page.pay"
            }
            Product::Wap => {
                content["product_code"] = "QUICK_WAP_WAY".into();
                content["quit_url"] = charge.return_url.clone().into();
                "alipay.trade.wap.pay"
            }
            Product::Qr => return self.qr_code(&urls[..1], &content).await.map(Cashier::QrCode),
        };
        Ok(Cashier::Redirect(self.account.address(method, &urls, &content)?.into()))
    }

    async fn query(&self, payment_no: i64) -> Result<Trade> {
        let (party, content) = (&self.account.party, json!({"out_trade_no": payment_no.to_string()}));
        let trade = match twice(|| self.account.call("alipay.trade.query", &[], &content)).await? {
            Ok(trade) => trade,
            Err(refusal) if refusal.is_no_such_trade() => return Ok(Trade::Unknown),
            Err(refusal) => return Err(party.unknown(refusal.reason)),
        };
        match &*text(&trade["trade_status"]) {
            "WAIT_BUYER_PAY" => Ok(Trade::Open),
            "TRADE_CLOSED" => Ok(Trade::Closed),
            status if PAID.contains(&status) => {
                self.receipt(true, |name| text(&trade[name])).map(Trade::Paid)
            }
            status => Err(party.unknown(format!("a trade in the status {status:?}"))),
        }
    }

    async fn close(&self, payment_no: i64) -> Result<()> {
        let content = json!({"out_trade_no": payment_no.to_string()});
        let closed = self.account.call("alipay.trade.close", &[], &content).await?;
        closed.map(drop).map_err(|refusal| self.account.party.refused(refusal.reason))
    }

    async fn refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let mut content = numbers(refund);
        content["refund_amount"] = yuan(refund.amount)?.into();
        match self.account.call("alipay.trade.refund", &[], &content).await? {
            Ok(answer) if answer["fund_change"] == "Y" => Ok(RefundState::Succeeded),
            // Accepted, yet no money moved this time. A later query tells whether it had before.
            Ok(_) => Ok(RefundState::Processing),
            Err(refusal) => {
                crate::refused_unless_made(self, refund, self.account.party.refused(refusal.reason)).await
            }
        }
    }

    async fn query_refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let content = numbers(refund);
        match twice(|| self.account.call("alipay.trade.fastpay.refund.query", &[], &content)).await? {
            Ok(answer) if answer["refund_status"] == "REFUND_SUCCESS" => Ok(RefundState::Succeeded),
            Err(refusal) if !refusal.is_no_such_trade() => Err(self.account.party.unknown(refusal.reason)),
            _ => Ok(RefundState::Unknown),
        }
    }

    fn read_notification(&self, notification: &Notification) -> Result<Option<Receipt>> {
        let Credentials { app_id, seller_id, alipay_key, .. } = &self.account.credentials;
        let form = Form::verified(&notification.body, alipay_key).ok_or_else(wrongly_signed)?;
        // A partial refund is announced as TRADE_SUCCESS again.
        let is_refund = !form.get("out_biz_no").is_empty() || !form.get("gmt_refund").is_empty();
        if is_refund || !PAID.contains(&form.get("trade_status")) {
            return Ok(None);
        }
        let is_ours =
            form.get("app_id") == app_id && seller_id.as_ref().is_none_or(|id| form.get("seller_id") == id);
        self.receipt(is_ours, |name| form.get(name).into()).map(Some)
    }

    fn answer_notification(&self, accepted: bool) -> NotificationAnswer {
        crate::success_or_fail(accepted)
    }
}

impl Alipay {
    async fn qr_code(&self, urls: &[(&str, &str)], content: &Value) -> Result<String> {
        let party = &self.account.party;
        let created = twice(|| self.account.call("alipay.trade.precreate", urls, content)).await?;
        let created = created.map_err(|refusal| party.refused(refusal.reason))?;
        created["qr_code"]
            .as_str()
            .map(Into::into)
            .ok_or_else(|| party.unknown("an answer without a QR code"))
    }

    fn receipt(&self, is_ours: bool, field: impl Fn(&str) -> String) -> Result<Receipt> {
        let amount = Currency::from_code(CURRENCY)?.parse(&field("total_amount"));
        let amount = amount.map_err(|error| self.account.party.unknown(error))?.minor_units();
        Ok(Receipt { is_ours, payment_no: field("out_trade_no"), trade_no: field("trade_no"), amount })
    }
}

fn yuan(fen: i64) -> Result<String> {
    Ok(Currency::from_code(CURRENCY)?.decimal(fen))
}

fn numbers(refund: &RefundOrder) -> Value {
    json!({"out_trade_no": refund.payment_no.to_string(), "out_request_no": refund.refund_no.to_string()})
}
