//! A small provider of our own, for play money. It keeps durable books and signs its notifications.

use contracts::{Header, Notification, NotificationAnswer, SandboxPayment, SandboxTrade, async_trait};
use kernel::{Clock, Error, Key, OrInternal, Result, limits, refusal, refuse, validate};
use serde::{Deserialize, Serialize};
use store::{Migrations, Store, params};

use crate::{Cashier, Charge, Provider, Receipt, RefundOrder, RefundState, Trade};

pub const MIGRATIONS: Migrations =
    Migrations { owner: "sandbox", steps: &[include_str!("../migrations/1.sql")] };

const METHOD: &str = "sandbox";
const MERCHANT: &str = "sandbox-merchant";
const SIGNATURE: &str = "sandbox-signature";

pub struct Sandbox {
    pub store: Store,
    pub clock: Clock,
    pub key: Key,
    /// Empty when the shop has no public address; the cashier's is then relative.
    pub public_url: String,
}

#[derive(Serialize, Deserialize)]
struct Notice {
    merchant: String,
    payment_no: String,
    amount: i64,
}

impl From<Notice> for Receipt {
    fn from(Notice { merchant, payment_no, amount }: Notice) -> Self {
        Self { is_ours: merchant == MERCHANT, trade_no: format!("SB{payment_no}"), payment_no, amount }
    }
}

fn notice(payment_no: i64, amount: i64) -> Notice {
    Notice { merchant: MERCHANT.into(), payment_no: payment_no.to_string(), amount }
}

/// The provider's own side: what its cashier page does.
impl Sandbox {
    pub async fn trade(&self, payment_no: i64) -> Result<SandboxTrade> {
        let sql = "SELECT amount, paid, refunded, closed OR expires_at <= $2 AS closed, subject, return_url
                   FROM sandbox_trades WHERE payment_no = $1";
        self.store
            .optional(sql, params![payment_no, self.clock.now()])
            .await?
            .ok_or_else(|| not_found(payment_no))
    }

    /// Paying again takes nothing more.
    pub async fn pay(&self, payment: SandboxPayment) -> Result<SandboxTrade> {
        let (SandboxPayment { payment_no, late, amount, .. }, now) = (payment, self.clock.now());
        amount.map(|amount| validate::within(("amount", "金额"), amount, 1..=limits::AMOUNT)).transpose()?;
        let sql = "UPDATE sandbox_trades SET paid = COALESCE($2, amount)
                   WHERE payment_no = $1 AND paid = 0 AND ($3 OR NOT closed AND expires_at > $4)";
        self.store.change(sql, params![payment_no, amount, late, now]).await?;
        match self.trade(payment_no).await? {
            SandboxTrade { paid: 0, .. } => {
                Err(refusal!(InvalidTransition, "This payment is closed.", "该笔支付已关闭。"))
            }
            trade => Ok(trade),
        }
    }

    pub fn notification(&self, payment_no: i64, trade: &SandboxTrade) -> Result<Notification> {
        if trade.paid == 0 {
            refuse!(InvalidTransition, "This payment has not been paid.", "该笔支付尚未付款。");
        }
        let body = serde_json::to_vec(&notice(payment_no, trade.paid)).or_internal()?;
        let signature = Header { name: SIGNATURE.into(), value: hex::encode(self.key.sign(&body)) };
        Ok(Notification { method: METHOD.into(), headers: vec![signature], body })
    }
}

#[async_trait]
impl Provider for Sandbox {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn takes(&self, _: &str) -> bool {
        true
    }

    async fn prepare(&self, charge: &Charge) -> Result<Cashier> {
        let Charge { payment_no, amount, subject, expires_at, return_url } = charge;

        let sql = "INSERT INTO sandbox_trades (payment_no, amount, subject, return_url, expires_at)
                   VALUES ($1, $2, $3, $4, $5)";
        self.store.change(sql, params![*payment_no, *amount, subject, return_url, *expires_at]).await?;
        Ok(Cashier::Redirect(format!("{}/sandbox/cashier/{payment_no}", self.public_url)))
    }

    async fn query(&self, payment_no: i64) -> Result<Trade> {
        let sql = "SELECT paid, closed FROM sandbox_trades WHERE payment_no = $1";
        Ok(match self.store.optional(sql, params![payment_no]).await? {
            None => Trade::Unknown,
            Some((0, false)) => Trade::Open,
            Some((0, true)) => Trade::Closed,
            Some((paid, _)) => Trade::Paid(notice(payment_no, paid).into()),
        })
    }

    async fn close(&self, payment_no: i64) -> Result<()> {
        let sql = "UPDATE sandbox_trades SET closed = TRUE WHERE payment_no = $1 AND paid = 0";
        self.store.change(sql, params![payment_no]).await.map(drop)
    }

    async fn refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let RefundOrder { refund_no, payment_no, amount, .. } = *refund;
        let refunded = self.store.write(move |tx| async move {
            let is_new = tx.changed(
                "INSERT INTO sandbox_refunds (refund_no, payment_no, amount) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                params![refund_no, payment_no, amount],
            );
            let sql = "UPDATE sandbox_trades SET refunded = refunded + $2 WHERE payment_no = $1 AND refunded + $2 <= paid";
            if is_new.await? && !tx.changed(sql, params![payment_no, amount]).await? {
                refuse!(ProviderRefused, "The refund is more than what is left of the payment.", "退款金额超过可退余额。");
            }
            Ok(RefundState::Succeeded)
        });
        match refunded.await {
            Err(error) if error.is_refusal() => Ok(RefundState::Refused(error.to_string())),
            outcome => outcome,
        }
    }

    async fn query_refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let sql = "SELECT amount FROM sandbox_refunds WHERE refund_no = $1";
        let found = self.store.optional::<i64>(sql, params![refund.refund_no]).await?;
        Ok(found.map_or(RefundState::Unknown, |_| RefundState::Succeeded))
    }

    fn read_notification(&self, notification: &Notification) -> Result<Option<Receipt>> {
        let signature = notification.header(SIGNATURE).and_then(|signature| hex::decode(signature).ok());
        if !signature.is_some_and(|signature| self.key.signed(&notification.body, &signature)) {
            return Err(crate::wrongly_signed());
        }
        Ok(Some(contracts::from_json::<Notice>(&notification.body)?.into()))
    }

    fn answer_notification(&self, accepted: bool) -> NotificationAnswer {
        crate::success_or_fail(accepted)
    }
}

pub fn not_found(payment_no: i64) -> Error {
    refusal!(NotFound, "The sandbox has no payment {payment_no}.", "沙箱中没有支付单 {payment_no}。")
}
