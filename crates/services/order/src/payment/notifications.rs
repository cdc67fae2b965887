//! A notification is verified, matched, queried again and stored. Only then is it accepted.

use contracts::*;
use kernel::{Error, Result, refuse};
use payments::{Provider, Trade};

use super::{attempts, settlement};
use crate::OrderService;

impl OrderService {
    pub(super) async fn book_notification(
        &self,
        provider: &dyn Provider,
        notification: &Notification,
    ) -> Result<()> {
        let Some(receipt) = provider.read_notification(notification)? else { return Ok(()) };
        let method = provider.method();
        let attempt = match receipt.payment_no.parse() {
            Ok(payment_no) => attempts::find(&self.context.store, payment_no).await?,
            Err(_) => None,
        };
        let attempt = attempt.filter(|attempt| attempt.method == method);
        let reason = match (settlement::mismatch(attempt.as_ref(), &receipt), &attempt) {
            // Booked already. Asking again would mislead: Alipay shows a fully refunded trade as closed.
            (None, Some(attempt))
                if matches!(attempt.status(), PaymentStatus::Succeeded | PaymentStatus::Surplus) =>
            {
                return Ok(());
            }
            (None, Some(attempt)) => match self.ask_provider(attempt).await? {
                Trade::Paid(confirmed) if settlement::mismatch(Some(attempt), &confirmed).is_none() => {
                    return Ok(());
                }
                other => return Err(Error::unavailable(format!("asked again, the provider says {other:?}"))),
            },
            (reason, _) => reason.unwrap_or_default(),
        };
        self.context
            .write(move |tx| async move {
                settlement::record_mismatch(&tx, method, attempt.as_ref(), &receipt, reason).await
            })
            .await?;
        refuse!(
            PaymentMismatch,
            "The notification matches no payment of ours: {reason}.",
            "支付通知与订单不符：{reason}。"
        )
    }
}
