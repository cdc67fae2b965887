//! An order's current snapshot (当前完整快照): all of its records from one instant. It knows nothing of cursors.

use bus::Context;
use contracts::{OrderSnapshot, RecordStatus, SnapshotQuery};
use kernel::{Result, refuse};
use store::{Db, params};

use crate::{
    CHUNK,
    books::{self, Head, VISIBLE},
    plan::StoredOrder,
};

pub(crate) async fn take(context: &Context, query: SnapshotQuery) -> Result<OrderSnapshot> {
    let now = context.clock.now();
    let db = context.store.snapshot().await?;
    let (head, order) = find(&db, &query).await?;
    if order.total_count <= CHUNK as i64 {
        return fill(&db, head, order, &query, now).await;
    }
    drop(db);
    context
        .store
        .scan(move |db| async move {
            let (head, order) = find(&db, &query).await?;
            fill(&db, head, order, &query, now).await
        })
        .await
}

async fn find(db: &Db, query: &SnapshotQuery) -> Result<(Head, StoredOrder)> {
    let head = books::head(db, &query.book).await?;
    let mut orders = StoredOrder::numbered(db, head, std::slice::from_ref(&query.external_order_id)).await?;
    orders.retain(|order| query.customer_id.as_ref().is_none_or(|customer| *customer == order.customer));
    // A deleted order gives its number up.
    let is_standing = |order: &StoredOrder| order.status != RecordStatus::Deleted;
    if orders.iter().filter(|order| is_standing(order)).count() > 1 {
        refuse!(
            Ambiguous,
            "Several orders have this external_order_id, so there is no single snapshot.",
            "该 external_order_id 命中多张订单，无法返回单一快照"
        );
    }
    match orders.into_iter().max_by_key(|order| (is_standing(order), order.position)) {
        Some(order) => Ok((head, order)),
        None => {
            refuse!(NotFound, "No order has this external_order_id.", "未找到该 external_order_id 对应的订单")
        }
    }
}

async fn fill(
    db: &Db,
    head: Head,
    order: StoredOrder,
    query: &SnapshotQuery,
    now: i64,
) -> Result<OrderSnapshot> {
    let revision = order.revision.to_string();
    let sql = format!(
        "SELECT body FROM records_entries WHERE order_id = $2 AND removed = 0 AND {VISIBLE}
         ORDER BY record_id"
    );
    let records = match query.known_revisions.contains(&revision) {
        true => Vec::new(),
        false => db.all(&sql, params![head.position, order.order_id]).await?,
    };
    Ok(OrderSnapshot {
        external_order_id: order.number,
        status: order.status.into(),
        snapshot_at: now.max(order.updated_at),
        order_updated_at: order.updated_at,
        total_count: order.total_count,
        records,
        revision,
    })
}
