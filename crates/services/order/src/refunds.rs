//! Refunds (退款). A refund's number is the provider's idempotency key, and it is asked about before it is sent.

use bus::{Change, Sweep};
use contracts::*;
use kernel::Result;
use payments::{RefundOrder, RefundState};
use store::{Select, params};

use crate::OrderService;

pub(crate) const UNSETTLED: Sweep = Sweep {
    name: "pending-refunds",
    every_seconds: |settings| settings.refund_sweep_seconds,
    due: "SELECT id FROM order_refunds WHERE status = 'pending' AND id > $1 AND created_at <= $2 ORDER BY id LIMIT $3",
};

pub(crate) async fn request(tx: &Change, order_no: i64, payment_no: i64, amount: i64) -> Result<()> {
    let id = tx.next_id();
    tx.run(
        "INSERT INTO order_refunds (id, refund_no, order_no, payment_no, amount, status, created_at)
         VALUES ($1, $1, $2, $3, $4, 'pending', $5)",
        params![id, order_no, payment_no, amount, tx.now],
    )
    .await?;
    tx.publish(&RefundRequested { refund_id: id, refund_no: id }).await
}

impl OrderService {
    pub(crate) async fn settle_refund(self, id: i64) -> Result<()> {
        let sql = "SELECT p.method, r.refund_no, r.payment_no, r.amount, p.amount
                   FROM order_refunds r JOIN order_payments p ON p.payment_no = r.payment_no
                   WHERE r.id = $1 AND r.status = 'pending'";
        let pending: Option<(String, _, _, _, _)> = self.context.store.optional(sql, params![id]).await?;
        let Some((method, refund_no, payment_no, amount, payment_amount)) = pending else { return Ok(()) };
        let (provider, refund) =
            (self.provider(&method)?, RefundOrder { refund_no, payment_no, amount, payment_amount });
        let state = match provider.query_refund(&refund).await? {
            RefundState::Unknown => provider.refund(&refund).await?,
            known => known,
        };
        let (status, failure) = match state {
            RefundState::Unknown | RefundState::Processing => return Ok(()),
            RefundState::Succeeded => (RefundStatus::Succeeded, None),
            RefundState::Refused(reason) => (RefundStatus::Failed, Some(reason)),
        };
        self.context
            .write(move |tx| async move {
                tx.run(
                    "UPDATE order_refunds SET status = $3, failure = $4, settled_at = $5
                     WHERE id = $1 AND refund_no = $2 AND status = 'pending'",
                    params![id, refund_no, status.name(), failure, tx.now],
                )
                .await
            })
            .await
    }
}

#[async_trait]
impl Refunds for OrderService {
    async fn list_refunds(&self, query: RefundQuery) -> Result<RefundList> {
        let window = Window::new(query.cursor, query.limit)?;
        let mut select = Select::new(
            "SELECT id, refund_no, order_no, payment_no, amount, status, failure, created_at, settled_at FROM order_refunds",
        );
        select.and_maybe("order_no = $", query.order_no);
        select.and_maybe("status = $", query.status.map(|_| query.status().name()));
        let rows = select.page(&self.context.store, "id", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |refund: &Refund| refund.id);
        Ok(RefundList { items, next_cursor })
    }
}
