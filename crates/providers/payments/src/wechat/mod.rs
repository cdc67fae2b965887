//! WeChat Pay (微信支付) Native, through API v3: the buyer scans a QR code.

mod account;

use account::{Account, NO_SUCH_REFUND};
pub use account::{Credentials, PUBLIC_KEY_ID_PREFIX, serial_of};
use contracts::{Notification, NotificationAnswer, async_trait};
use kernel::{Error, Result};
use outside::{Endpoint, china, one_line, text, twice};
use serde_json::{Value, json};

use crate::{
    Cashier, Charge, Provider, Receipt, RefundOrder, RefundState, Trade, notification_url, wrongly_signed,
};

pub const GATEWAY: &str = "https://api.mch.weixin.qq.com";

const METHOD: &str = "wechat_native";
const CURRENCY: &str = "CNY";
const LONGEST_WAIT_IN_DAYS: i64 = 7;
const LONGEST_DESCRIPTION: usize = 127;

const TRADES: &str = "/v3/pay/transactions";
const REFUNDS: &str = "/v3/refund/domestic/refunds";

pub struct WechatPay {
    account: Account,
    notify_url: String,
}

impl WechatPay {
    pub fn new(credentials: Credentials, endpoint: Endpoint, public_url: &str) -> Result<Self> {
        Ok(Self {
            account: Account::new(credentials, endpoint)?,
            notify_url: notification_url(public_url, METHOD),
        })
    }

    fn receipt(&self, trade: &Value) -> Result<Receipt> {
        let Credentials { app_id, merchant_id, .. } = &self.account.credentials;
        // `payer_total` is less when WeChat's own coupons paid a part.
        let amount = trade["amount"]["total"].as_i64();
        Ok(Receipt {
            is_ours: trade["mchid"] == *merchant_id && trade["appid"] == *app_id,
            payment_no: text(&trade["out_trade_no"]),
            trade_no: text(&trade["transaction_id"]),
            amount: amount.ok_or_else(|| self.account.party.unknown("a payment without an amount"))?,
        })
    }

    fn refund_state(&self, refund: &RefundOrder, answer: &Value) -> Result<RefundState> {
        let party = &self.account.party;
        match &*text(&answer["status"]) {
            _ if text(&answer["out_refund_no"]) != refund.refund_no.to_string() => {
                Err(party.unknown("an answer about another refund"))
            }
            "SUCCESS" => Ok(RefundState::Succeeded),
            "PROCESSING" => Ok(RefundState::Processing),
            "CLOSED" => Ok(RefundState::Refused(party.refused("the refund was closed").to_string())),
            // The money has left the merchant, so this must not be sent again under a new number.
            status => Err(party.unknown(format!(
                "refund {} is {status}; settle it in the merchant console",
                refund.refund_no
            ))),
        }
    }
}

#[async_trait]
impl Provider for WechatPay {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn takes(&self, currency: &str) -> bool {
        currency == CURRENCY
    }

    async fn prepare(&self, charge: &Charge) -> Result<Cashier> {
        let Account { credentials, party } = &self.account;
        // The API takes no character of four bytes, such as an emoji.
        let description = charge.subject.replace(|sign: char| sign.len_utf8() > 3, "");
        let body = json!({
            "appid": credentials.app_id,
            "mchid": credentials.merchant_id,
            "description": one_line(&description, LONGEST_DESCRIPTION),
            "out_trade_no": charge.payment_no.to_string(),
            "time_expire": china::rfc3339(charge.deadline_within(LONGEST_WAIT_IN_DAYS))?,
            "notify_url": self.notify_url,
            "amount": {"total": charge.amount, "currency": CURRENCY},
        });
        let path = format!("{TRADES}/native");
        let created = twice(|| self.account.call(&path, Some(&body))).await?;
        let created = created.map_err(|refusal| party.refused(refusal.reason))?;
        let code =
            created["code_url"].as_str().ok_or_else(|| party.unknown("an answer without a QR code"))?;
        Ok(Cashier::QrCode(code.into()))
    }

    async fn query(&self, payment_no: i64) -> Result<Trade> {
        let Account { credentials, party } = &self.account;
        let path = format!("{TRADES}/out-trade-no/{payment_no}?mchid={}", credentials.merchant_id);
        let trade = match twice(|| self.account.call(&path, None)).await? {
            Ok(trade) => trade,
            Err(refusal) if refusal.code == "ORDER_NOT_EXIST" => return Ok(Trade::Unknown),
            Err(refusal) => return Err(party.unknown(refusal.reason)),
        };
        match &*text(&trade["trade_state"]) {
            _ if text(&trade["out_trade_no"]) != payment_no.to_string() => {
                Err(party.unknown("an answer about another trade"))
            }
            "NOTPAY" | "USERPAYING" => Ok(Trade::Open),
            "CLOSED" => Ok(Trade::Closed),
            "SUCCESS" | "REFUND" => self.receipt(&trade).map(Trade::Paid),
            state => Err(party.unknown(format!("a trade in the state {state:?}"))),
        }
    }

    async fn close(&self, payment_no: i64) -> Result<()> {
        let body = json!({"mchid": self.account.credentials.merchant_id});
        let closed =
            self.account.call(&format!("{TRADES}/out-trade-no/{payment_no}/close"), Some(&body)).await?;
        closed.map(drop).map_err(|refusal| self.account.party.refused(refusal.reason))
    }

    async fn refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let body = json!({
            "out_trade_no": refund.payment_no.to_string(),
            "out_refund_no": refund.refund_no.to_string(),
            "amount": {"refund": refund.amount, "total": refund.payment_amount, "currency": CURRENCY},
        });
        match self.account.call(REFUNDS, Some(&body)).await? {
            Ok(answer) => self.refund_state(refund, &answer),
            Err(refusal) => {
                crate::refused_unless_made(self, refund, self.account.party.refused(refusal.reason)).await
            }
        }
    }

    async fn query_refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let path = format!("{REFUNDS}/{}", refund.refund_no);
        match twice(|| self.account.call(&path, None)).await? {
            Ok(answer) => self.refund_state(refund, &answer),
            Err(refusal) if refusal.code == NO_SUCH_REFUND => Ok(RefundState::Unknown),
            Err(refusal) => Err(self.account.party.unknown(refusal.reason)),
        }
    }

    fn read_notification(&self, notification: &Notification) -> Result<Option<Receipt>> {
        let verified = self.account.verify(|name| notification.header(name), &notification.body);
        verified.map_err(|flaw| wrongly_signed().because(format!("a notification with {flaw}")))?;
        let event: Value = contracts::from_json(&notification.body)?;
        if event["event_type"] != "TRANSACTION.SUCCESS" {
            return Ok(None);
        }
        let trade = account::unseal(&self.account.credentials.api_key, &event["resource"]);
        self.receipt(&trade.ok_or_else(|| Error::internal("the APIv3 key does not open the notification"))?)
            .map(Some)
    }

    fn answer_notification(&self, accepted: bool) -> NotificationAnswer {
        let (status, body) =
            if accepted { (204, "") } else { (400, r#"{"code":"FAIL","message":"not accepted"}"#) };
        NotificationAnswer { status, content_type: "application/json".into(), body: body.into() }
    }
}
