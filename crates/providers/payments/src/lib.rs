//! Payment providers behind one trait. An error from a call means that its outcome is unknown,
//! unless its code is `provider_refused`.

pub mod alipay;
pub mod keys;
pub mod sandbox;
pub mod wechat;

use contracts::{Notification, NotificationAnswer, async_trait};
use kernel::{
    Clock, Error, Result, refusal,
    time::{DAY, SECOND},
};

#[async_trait]
pub trait Provider: Send + Sync {
    /// The name that buyers choose, such as `sandbox`.
    fn method(&self) -> &'static str;

    fn takes(&self, currency: &str) -> bool;

    async fn prepare(&self, charge: &Charge) -> Result<Cashier>;

    async fn query(&self, payment_no: i64) -> Result<Trade>;

    /// Whatever it answers, [`Self::query`] tells what became of the trade.
    async fn close(&self, payment_no: i64) -> Result<()>;

    /// Repeating a refund's number never refunds twice.
    async fn refund(&self, refund: &RefundOrder) -> Result<RefundState>;

    async fn query_refund(&self, refund: &RefundOrder) -> Result<RefundState>;

    /// Verifies a notification. `None` is a genuine one that reports no payment, such as a refund's.
    fn read_notification(&self, notification: &Notification) -> Result<Option<Receipt>>;

    /// What tells the provider to stop repeating a notification, or to go on.
    fn answer_notification(&self, accepted: bool) -> NotificationAnswer;
}

pub struct Charge {
    pub payment_no: i64,
    pub amount: i64,
    pub subject: String,
    pub expires_at: i64,
    /// Where the buyer's browser goes afterwards.
    pub return_url: String,
}

impl Charge {
    /// The deadline, moved into what providers take: from a minute to some days ahead.
    fn deadline_within(&self, days: i64) -> i64 {
        const MARGIN: i64 = 90 * SECOND;
        let now = Clock::System.now();
        self.expires_at.clamp(now + MARGIN, now + days * DAY - MARGIN)
    }
}

pub enum Cashier {
    Redirect(String),
    QrCode(String),
}

#[derive(Debug)]
pub enum Trade {
    /// The provider has no such trade. It may still come into being, and be paid, until it expires.
    Unknown,
    Open,
    Closed,
    Paid(Receipt),
}

/// A provider's word that it took money.
#[derive(Clone, Debug)]
pub struct Receipt {
    /// Whether the money went to our merchant account.
    pub is_ours: bool,
    /// As the provider spells it. It may not be one of our numbers.
    pub payment_no: String,
    pub trade_no: String,
    pub amount: i64,
}

pub struct RefundOrder {
    pub refund_no: i64,
    pub payment_no: i64,
    pub amount: i64,
    pub payment_amount: i64,
}

#[derive(Debug, PartialEq, Eq)]
pub enum RefundState {
    /// The provider has not heard of this number.
    Unknown,
    Processing,
    Succeeded,
    /// Definitely not refunded, and never will be under this number.
    Refused(String),
}

/// Where a provider posts its notifications.
fn notification_url(public_url: &str, method: &str) -> String {
    format!("{public_url}/api/v1/payments/notify/{method}")
}

fn wrongly_signed() -> Error {
    refusal!(Unauthenticated, "The notification's signature is wrong.", "通知签名有误。")
}

fn success_or_fail(accepted: bool) -> NotificationAnswer {
    let (status, body) = if accepted { (200, "success") } else { (400, "fail") };
    NotificationAnswer { status, content_type: "text/plain".into(), body: body.into() }
}

/// A provider may refuse the repeat of a refund that it has made, as when a full refund has closed the trade.
async fn refused_unless_made(
    provider: &dyn Provider,
    refund: &RefundOrder,
    refusal: Error,
) -> Result<RefundState> {
    Ok(match provider.query_refund(refund).await? {
        RefundState::Unknown => RefundState::Refused(refusal.to_string()),
        known => known,
    })
}
