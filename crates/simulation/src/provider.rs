//! A payment provider with books of its own, which is slow, silent or unwilling at times.

use std::{collections::BTreeMap, sync::Arc};

use contracts::{Notification, NotificationAnswer, async_trait};
use kernel::Result;
use parking_lot::Mutex;
use payments::{Cashier, Charge, Provider, Receipt, RefundOrder, RefundState, Trade};

use crate::chance::Chance;

pub const METHOD: &str = "simulated";

pub struct Bank {
    pub chance: Arc<Chance>,
    pub trades: Mutex<BTreeMap<i64, Entry>>,
}

#[derive(Default)]
pub struct Entry {
    pub order_no: i64,
    amount: i64,
    expires_at: i64,
    closed: bool,
    pub paid: i64,
    /// By number. `None` was refused.
    refunds: BTreeMap<i64, Option<i64>>,
}

impl Entry {
    pub fn refunded(&self) -> i64 {
        self.refunds.values().flatten().sum()
    }
}

impl Bank {
    /// The buyer pays, if the trade is open. Says whether it is paid.
    pub fn pay(&self, payment_no: i64) -> bool {
        let mut trades = self.trades.lock();
        let Some(entry) = trades.get_mut(&payment_no) else { return false };
        if !entry.closed && self.chance.now() < entry.expires_at {
            entry.paid = entry.amount;
        }
        entry.paid > 0
    }

    pub fn notification(payment_no: i64) -> Notification {
        Notification { method: METHOD.into(), headers: Vec::new(), body: payment_no.to_be_bytes().into() }
    }

    fn trade(&self, payment_no: i64) -> Trade {
        match self.trades.lock().get(&payment_no) {
            None => Trade::Unknown,
            Some(Entry { paid: 0, closed: false, .. }) => Trade::Open,
            Some(Entry { paid: 0, .. }) => Trade::Closed,
            Some(entry) => {
                let number = payment_no.to_string();
                Trade::Paid(Receipt {
                    is_ours: true,
                    trade_no: number.clone(),
                    payment_no: number,
                    amount: entry.paid,
                })
            }
        }
    }

    fn refund_state(&self, refund: &RefundOrder) -> RefundState {
        match self.trades.lock()[&refund.payment_no].refunds.get(&refund.refund_no) {
            None => RefundState::Unknown,
            Some(None) => RefundState::Refused("the merchant's balance is too low".into()),
            Some(Some(_)) if self.chance.fault("refund still processing", 10) => RefundState::Processing,
            Some(Some(_)) => RefundState::Succeeded,
        }
    }
}

#[async_trait]
impl Provider for Bank {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn takes(&self, _: &str) -> bool {
        true
    }

    async fn prepare(&self, charge: &Charge) -> Result<Cashier> {
        let order_no = charge
            .subject
            .rsplit(' ')
            .next()
            .and_then(|number| number.parse().ok())
            .expect("an order's number");
        let entry =
            Entry { order_no, amount: charge.amount, expires_at: charge.expires_at, ..Entry::default() };
        self.chance.outside(|| Ok(self.trades.lock().insert(charge.payment_no, entry))).await?;
        Ok(Cashier::QrCode(String::new()))
    }

    async fn query(&self, payment_no: i64) -> Result<Trade> {
        self.chance.outside(|| Ok(self.trade(payment_no))).await
    }

    async fn close(&self, payment_no: i64) -> Result<()> {
        let close = || {
            if let Some(entry) = self.trades.lock().get_mut(&payment_no) {
                entry.closed = true;
            }
            Ok(())
        };
        self.chance.outside(close).await
    }

    /// It would even refund more than was paid, so that only the shop stands in the way.
    async fn refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        let pay_back = || {
            let outcome = (!self.chance.fault("refund refused", 15)).then_some(refund.amount);
            self.trades
                .lock()
                .entry(refund.payment_no)
                .or_default()
                .refunds
                .entry(refund.refund_no)
                .or_insert(outcome);
            Ok(self.refund_state(refund))
        };
        self.chance.outside(pay_back).await
    }

    async fn query_refund(&self, refund: &RefundOrder) -> Result<RefundState> {
        self.chance.outside(|| Ok(self.refund_state(refund))).await
    }

    fn read_notification(&self, notification: &Notification) -> Result<Option<Receipt>> {
        let payment_no = i64::from_be_bytes(notification.body[..].try_into().expect("eight bytes"));
        Ok(if let Trade::Paid(receipt) = self.trade(payment_no) { Some(receipt) } else { None })
    }

    fn answer_notification(&self, accepted: bool) -> NotificationAnswer {
        NotificationAnswer { status: if accepted { 200 } else { 400 }, ..NotificationAnswer::default() }
    }
}
