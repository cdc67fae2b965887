//! The order list that staff read, fed by events. An older or repeated version changes nothing,
//! and a gap in versions does not stall it.

use contracts::*;
use kernel::Result;
use store::{Select, params};

use crate::AdminService;

const SELECT: &str =
    "SELECT order_no, member_id, buyer, receiver_name, status, version, units, payable, refunded, created_at
                      FROM admin_orders";

fn summary(order: &Order) -> OrderSummary {
    OrderSummary {
        order_no: order.order_no,
        member_id: order.member_id,
        buyer: order.buyer.clone(),
        receiver_name: order.receiver.as_ref().map(|receiver| receiver.name.clone()).unwrap_or_default(),
        status: order.status,
        version: order.version,
        units: order.lines.iter().map(|line| line.quantity).sum(),
        payable: order.payable,
        refunded: order.refunded,
        created_at: order.created_at,
    }
}

impl AdminService {
    pub(crate) async fn follow_orders(self, changes: Vec<OrderChanged>) -> Result<()> {
        let summaries: Vec<_> = OrderChanged::latest(changes).iter().map(summary).collect();
        self.context
            .write(move |tx| async move {
                for order in &summaries {
                    tx.run(
                        "INSERT INTO admin_orders (order_no, member_id, buyer, receiver_name, status, version, units,
                                                   payable, refunded, created_at)
                         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
                         ON CONFLICT (order_no) DO UPDATE SET receiver_name = $4, status = $5, version = $6, refunded = $9
                         WHERE admin_orders.version < $6",
                        params![
                            order.order_no,
                            order.member_id,
                            &order.buyer,
                            &order.receiver_name,
                            order.status().name(),
                            order.version,
                            order.units,
                            order.payable,
                            order.refunded,
                            order.created_at,
                        ],
                    )
                    .await?;
                }
                Ok(())
            })
            .await
    }
}

#[async_trait]
impl OrderSearch for AdminService {
    async fn list_order_summaries(&self, query: OrderSummaryQuery) -> Result<OrderSummaryList> {
        let window = Window::new(query.cursor, query.limit)?;
        let mut select = Select::new(SELECT);
        select.and_maybe("status = $", query.status.map(|_| query.status().name()));
        let rows = select.page(&self.context.store, "order_no", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |order: &OrderSummary| order.order_no);
        Ok(OrderSummaryList { items, next_cursor })
    }
}

#[async_trait]
impl Books for AdminService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        Ok(Findings::default())
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        let sql = format!("{SELECT} WHERE order_no BETWEEN $1 AND $2");
        let rows: Vec<OrderSummary> =
            self.context.store.all(&sql, params![stretch.first_no, stretch.last_no]).await?;
        let booked = rows.into_iter().map(|row| (row.order_no, row.version, Some(row)));
        Ok(stretch.compare("projection", booked, |order| Some(summary(order))))
    }
}
