//! Refunds (退款). A refund's number is the provider's idempotency key, and it is asked about before it is sent.

use bus::{Change, Sweep};
use contracts::*;
use kernel::{Result, refusal, refuse, validate};
use payments::{RefundOrder, RefundState};
use store::{Db, Select, params};

use crate::{OrderService, after_sale::Case, transition::Actor};

pub(crate) const UNSETTLED: Sweep = Sweep {
    name: "pending-refunds",
    every_seconds: |settings| settings.refund_sweep_seconds,
    due: "SELECT id FROM order_refunds WHERE status = 'pending' AND id > $1 AND created_at <= $2
          ORDER BY id LIMIT $3",
};

macro_rules! select_refunds {
    ($rest:literal) => {
        concat!(
            "SELECT id, refund_no, order_no, payment_no, after_sale_no, amount, status, failure, offline_note,
                    created_at, settled_at
             FROM order_refunds ",
            $rest
        )
    };
}

/// Returns the refund's id. One of no cash calls no provider, and has succeeded at once.
pub(crate) async fn request(
    tx: &Change,
    order_no: i64,
    payment_no: Option<i64>,
    after_sale_no: Option<i64>,
    amount: i64,
) -> Result<i64> {
    let (id, status) =
        (tx.next_id(), if amount == 0 { RefundStatus::Succeeded } else { RefundStatus::Pending });
    tx.run(
        "INSERT INTO order_refunds (id, refund_no, order_no, payment_no, after_sale_no, amount, status,
                                    created_at, settled_at)
         VALUES ($1, $1, $2, $3, $4, $5, $6, $7, $8)",
        params![
            id,
            order_no,
            payment_no,
            after_sale_no,
            amount,
            status.name(),
            tx.now,
            (amount == 0).then_some(tx.now)
        ],
    )
    .await?;
    if amount > 0 {
        tx.publish(&RefundRequested { refund_id: id, refund_no: id }).await?;
    }
    Ok(id)
}

/// From the payment that paid the order.
pub(crate) async fn for_case(tx: &Change, order_no: i64, after_sale_no: i64, amount: i64) -> Result<i64> {
    let sql = "SELECT payment_no FROM order_payments WHERE order_no = $1 AND status = 'succeeded'";
    request(tx, order_no, tx.optional(sql, params![order_no]).await?, Some(after_sale_no), amount).await
}

/// Sends a refund again under a new number, which is safe only because the provider has refused the old one.
pub(crate) async fn renumber(tx: &Change, id: i64) -> Result<()> {
    let sql = "UPDATE order_refunds SET refund_no = $2, status = 'pending', failure = NULL, settled_at = NULL
               WHERE id = $1 AND status = 'failed'";
    let refund_no = tx.next_id();
    check_had_failed(tx.changed(sql, params![id, refund_no]).await?)?;
    tx.publish(&RefundRequested { refund_id: id, refund_no }).await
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
                let case = lock_case(&tx, id).await?;
                let is_news = tx.changed(
                    "UPDATE order_refunds SET status = $3, failure = $4, settled_at = $5
                     WHERE id = $1 AND refund_no = $2 AND status = 'pending'",
                    params![id, refund_no, status.name(), failure, tx.now],
                );
                match (is_news.await?, case) {
                    (true, Some(mut case)) => case.follow_refund(status, &Actor::System, "").await,
                    _ => Ok(()),
                }
            })
            .await
    }

    /// Staff's answer to a failed refund: pending again, or succeeded.
    async fn mend_refund(
        &self,
        RefundDecision { id, staff, note }: RefundDecision,
        status: RefundStatus,
    ) -> Result<Refund> {
        self.context
            .write(move |tx| async move {
                let case = lock_case(&tx, id).await?;
                if status == RefundStatus::Pending {
                    renumber(&tx, id).await?;
                } else {
                    let sql =
                        "UPDATE order_refunds SET status = 'succeeded', offline_note = $2, settled_at = $3
                         WHERE id = $1 AND status = 'failed'";
                    check_had_failed(tx.changed(sql, params![id, &note, tx.now]).await?)?;
                }
                if let Some(mut case) = case {
                    case.follow_refund(status, &Actor::Staff(&staff), &note).await?;
                }
                read(&tx, id).await
            })
            .await
    }
}

#[async_trait]
impl Refunds for OrderService {
    async fn list_refunds(&self, query: RefundQuery) -> Result<RefundList> {
        let window = Window::new(query.cursor, query.limit)?;
        let mut select = Select::new(select_refunds!(""));
        select.and_maybe("order_no = $", query.order_no);
        select.and_maybe("status = $", query.status.map(|_| query.status().name()));
        let rows = select.page(&self.context.store, "id", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |refund: &Refund| refund.id);
        Ok(RefundList { items, next_cursor })
    }

    async fn retry_refund(&self, decision: RefundDecision) -> Result<Refund> {
        let note = validate::line(("note", "说明"), &decision.note, 500)?;
        self.mend_refund(RefundDecision { note, ..decision }, RefundStatus::Pending).await
    }

    async fn settle_refund_offline(&self, decision: RefundDecision) -> Result<Refund> {
        let note = validate::required(("note", "说明"), &decision.note, 500)?;
        self.mend_refund(RefundDecision { note, ..decision }, RefundStatus::Succeeded).await
    }
}

async fn read(db: &Db, id: i64) -> Result<Refund> {
    let refund = db.optional(select_refunds!("WHERE id = $1"), params![id]).await?;
    refund.ok_or_else(|| refusal!(NotFound, "There is no refund {id}.", "退款 {id} 不存在。"))
}

/// Surplus money goes back without a case.
async fn lock_case(tx: &Change, refund_id: i64) -> Result<Option<Case<'_>>> {
    let Some(after_sale_no) = read(tx, refund_id).await?.after_sale_no else { return Ok(None) };
    Case::lock(tx, after_sale_no).await.map(Some)
}

fn check_had_failed(had_failed: bool) -> Result<()> {
    if !had_failed {
        refuse!(InvalidTransition, "This refund has not failed.", "该退款不是失败状态。");
    }
    Ok(())
}
