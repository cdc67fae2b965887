//! Booking money that a provider says it has taken.

use bus::Change;
use contracts::*;
use kernel::Result;
use payments::Receipt;
use store::params;

use crate::{OrderService, refunds, rows, transition};

/// Why a receipt cannot pay an attempt.
pub(super) fn mismatch(attempt: Option<&Payment>, receipt: &Receipt) -> Option<&'static str> {
    match attempt {
        _ if !receipt.is_ours => Some("other_merchant"),
        Some(attempt) if receipt.payment_no == attempt.payment_no.to_string() => {
            (receipt.amount != attempt.amount).then_some("other_amount")
        }
        _ => Some("unknown_number"),
    }
}

pub(super) async fn record_mismatch(
    tx: &Change,
    method: &str,
    attempt: Option<&Payment>,
    receipt: &Receipt,
    reason: &str,
) -> Result<()> {
    tx.run(
        "INSERT INTO order_payment_mismatches (id, method, payment_no, order_no, reason, expected_amount,
                                               reported_amount, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
        params![
            tx.next_id(),
            method,
            &receipt.payment_no,
            attempt.map(|attempt| attempt.order_no),
            reason,
            attempt.map(|attempt| attempt.amount),
            receipt.amount,
            tx.now,
        ],
    )
    .await
}

impl OrderService {
    /// The first payment of an unpaid order pays it. Any other is surplus, and goes back.
    /// `receipt` is the provider's answer to our own query.
    pub(super) async fn book_receipt(&self, attempt: &Payment, receipt: &Receipt) -> Result<()> {
        let settings = self.context.services.settings().await?;
        let (attempt, receipt) = (attempt.clone(), receipt.clone());
        self.context
            .write(move |tx| async move {
                let mut order = rows::lock(&tx, attempt.order_no).await?;
                let mismatch = mismatch(Some(&attempt), &receipt);
                let status = match order.status() {
                    _ if mismatch.is_some() => PaymentStatus::Mismatched,
                    OrderStatus::Unpaid => PaymentStatus::Succeeded,
                    _ => PaymentStatus::Surplus,
                };
                let is_news = tx.changed(
                    "UPDATE order_payments SET status = $2, trade_no = $3, paid_at = $4
                     WHERE payment_no = $1 AND (status = 'pending' OR status = 'closed')",
                    params![attempt.payment_no, status.name(), &receipt.trade_no, tx.now],
                );
                match (is_news.await?, mismatch) {
                    (false, _) => Ok(()),
                    (true, Some(reason)) => {
                        record_mismatch(&tx, &attempt.method, Some(&attempt), &receipt, reason).await
                    }
                    (true, None) if status == PaymentStatus::Succeeded => {
                        transition::pay(&tx, &mut order, &settings).await
                    }
                    (true, None) => refunds::request(
                        &tx,
                        attempt.order_no,
                        Some(attempt.payment_no),
                        None,
                        attempt.amount,
                    )
                    .await
                    .map(drop),
                }
            })
            .await
    }
}
