//! The order list that staff read, fed by events. An older or repeated version changes nothing,
//! and a gap in versions does not stall it.

use std::collections::{BTreeSet, HashMap};

use bus::{Change, Rule};
use contracts::*;
use kernel::Result;
use store::{Json, params};

use crate::{AdminService, sales::Totals};

macro_rules! select_summaries {
    ($rest:literal) => {
        concat!(
            "SELECT order_no, member_id, buyer, receiver_name, receiver_phone, tracking_no, status, version, units,
                    payable, refunded, created_at, paid_at
             FROM admin_orders ",
            $rest
        )
    };
}
pub(crate) use select_summaries;

fn summary(order: &Order) -> OrderSummary {
    let receiver = order.receiver.as_ref();
    OrderSummary {
        order_no: order.order_no,
        member_id: order.member_id,
        buyer: order.buyer.clone(),
        receiver_name: receiver.map(|receiver| receiver.name.clone()).unwrap_or_default(),
        receiver_phone: receiver.map(|receiver| receiver.phone.clone()).unwrap_or_default(),
        tracking_no: order.tracking_no.clone(),
        status: order.status,
        version: order.version,
        units: order.lines.iter().map(|line| line.quantity).sum(),
        payable: order.payable,
        refunded: order.refunded,
        created_at: order.created_at,
        paid_at: order.paid_at,
    }
}

/// For each line, its product's id and the units not refunded.
type Sold = Vec<(i64, i64)>;

fn sold(order: &Order) -> Sold {
    order.lines.iter().map(|line| (line.product_id, line.quantity - line.refunded_quantity)).collect()
}

impl AdminService {
    pub(crate) async fn follow_orders(self, changes: Vec<OrderChanged>) -> Result<()> {
        let latest: Vec<_> =
            OrderChanged::latest(changes).iter().map(|order| (summary(order), sold(order))).collect();
        self.context.write(move |tx| project(tx, latest)).await
    }
}

async fn project(tx: Change, latest: Vec<(OrderSummary, Sold)>) -> Result<()> {
    // Batches take turns, since each moves the totals from the rows that it finds.
    tx.lock("projection", 0).await?;
    let order_nos: Vec<_> = latest.iter().map(|(order, _)| order.order_no).collect();
    let mut known = HashMap::new();
    let keep = |old: OrderSummary| drop(known.insert(old.order_no, old));
    tx.for_each(select_summaries!("WHERE order_no = ANY($1)"), params![order_nos], keep).await?;

    let (mut totals, mut terms) = (Totals::default(), BTreeSet::new());
    for (order, sold) in &latest {
        let old = known.get(&order.order_no);
        if old.is_some_and(|old| old.version >= order.version) {
            continue;
        }
        totals.replace(old, order);
        if old.is_none_or(|old| search_terms(old) != search_terms(order)) {
            terms.extend(search_terms(order).map(|term| (term, order.member_id)));
        }
        put(&tx, order, sold).await?;
    }
    for (term, member_id) in terms {
        let sql = "INSERT INTO admin_search_terms (term, member_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.run(sql, params![term, member_id]).await?;
    }
    totals.store(&tx).await
}

async fn put(tx: &Change, order: &OrderSummary, sold: &Sold) -> Result<()> {
    tx.run(
        "INSERT INTO admin_orders (order_no, member_id, buyer, receiver_name, receiver_phone, tracking_no,
                                   status, version, units, payable, refunded, created_at, paid_at, sold)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
         ON CONFLICT (order_no) DO UPDATE
         SET receiver_name = $4, receiver_phone = $5, tracking_no = $6, status = $7, version = $8,
             refunded = $11, paid_at = $13, sold = $14",
        params![
            order.order_no,
            order.member_id,
            &order.buyer,
            &order.receiver_name,
            &order.receiver_phone,
            order.tracking_no.as_ref(),
            order.status().name(),
            order.version,
            order.units,
            order.payable,
            order.refunded,
            order.created_at,
            order.paid_at,
            Json(sold),
        ],
    )
    .await
}

fn search_terms(order: &OrderSummary) -> [&str; 3] {
    [&order.buyer, &order.receiver_name, &order.receiver_phone]
}

const RULES: &[Rule] = &[
    Rule {
        kind: "projection",
        broken_by: "SELECT 'status ' || status, 'the count is off by ' || SUM(orders)
                    FROM (SELECT status, orders FROM admin_status_counts
                          UNION ALL SELECT status, -COUNT(*) FROM admin_orders GROUP BY status) AS counts
                    GROUP BY status HAVING SUM(orders) <> 0",
    },
    Rule {
        kind: "projection",
        broken_by:
            "SELECT 'sales of quarter ' || quarter, 'off by ' || SUM(orders) || ' orders, ' || SUM(paid)
                                                           || ' paid and ' || SUM(refunded) || ' refunded'
                    FROM (SELECT quarter, orders, paid, refunded FROM admin_sales
                          UNION ALL SELECT paid_at / 900000, -1, -payable, -refunded
                                    FROM admin_orders WHERE paid_at IS NOT NULL) AS sales
                    GROUP BY quarter HAVING SUM(orders) <> 0 OR SUM(paid) <> 0 OR SUM(refunded) <> 0",
    },
];

#[async_trait]
impl Books for AdminService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(RULES, None).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        let sql = select_summaries!("WHERE order_no BETWEEN $1 AND $2");
        let rows: Vec<OrderSummary> =
            self.context.store.all(sql, params![stretch.first_no, stretch.last_no]).await?;
        let booked = rows.into_iter().map(|row| (row.order_no, row.version, Some(row)));
        Ok(stretch.compare("projection", booked, |order| Some(summary(order))))
    }
}
