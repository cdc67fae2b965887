//! The `shop` book follows the shop: an order enters when it is paid, with a record for each line that is not refunded.

use contracts::*;
use kernel::{Result, time};
use serde_json::json;
use store::params;

use crate::{RecordsService, draft::Draft};

pub(crate) const SHOP_BOOK_ID: i64 = 1;

impl RecordsService {
    pub(crate) async fn follow_orders(self, changes: Vec<OrderChanged>) -> Result<()> {
        let mut orders = OrderChanged::latest(changes);
        orders.retain(|order| order.paid_at.is_some());
        if orders.is_empty() {
            return Ok(());
        }
        let first_ids = self.first_ids(&orders).await?;
        let drafts = orders.iter().zip(first_ids).map(|(order, first_id)| draft(order, first_id));
        self.publish(SHOP_BOOK_ID, drafts.collect::<Result<_>>()?).await.map(drop)
    }

    /// The `ID` of each order's first line. An order is given its run of them once.
    async fn first_ids(&self, orders: &[Order]) -> Result<Vec<i64>> {
        let runs: Vec<_> = orders.iter().map(|order| (order.order_no, order.lines.len() as i64)).collect();
        self.context
            .write(move |tx| async move {
                tx.lock("shop book ids", 0).await?;
                let first_ids = tx.optional_each(
                    "INSERT INTO records_shop_ids (order_no, first_id, last_id)
                     SELECT $1, COALESCE(MAX(last_id), 0) + 1, COALESCE(MAX(last_id), 0) + $2 FROM records_shop_ids WHERE TRUE
                     ON CONFLICT (order_no) DO UPDATE SET first_id = records_shop_ids.first_id
                     RETURNING first_id",
                    runs.into_iter().map(|(order_no, lines)| params![order_no, lines]).collect(),
                );
                Ok(first_ids.await?.into_iter().flatten().collect())
            })
            .await
    }
}

/// The lines with units that are not refunded, and their places in the order.
pub(crate) fn remaining_lines(order: &Order) -> impl Iterator<Item = (i64, &OrderLine)> {
    (0..)
        .zip(&order.lines)
        .filter(|(_, line)| order.status() != OrderStatus::Closed && line.quantity > line.refunded_quantity)
}

pub(crate) fn status(order: &Order) -> RecordStatus {
    if remaining_lines(order).next().is_some() { RecordStatus::Active } else { RecordStatus::Cancelled }
}

fn draft(order: &Order, first_id: i64) -> Result<Draft> {
    let (number, customer) = (order.order_no.to_string(), order.member_id.to_string());
    let (receiver, placed) =
        (order.receiver.clone().unwrap_or_default(), time::rfc3339(order.created_at)?.to_string());
    let record = |(place, line): (i64, &OrderLine)| {
        let record = json!({
            "ID": first_id + place,
            "BianHaoID": number,
            "KhID": customer,
            "customer": {"KhID": customer, "KhName": order.buyer},
            "HpName": line.name,
            "YanSe": SkuOption::joined(&line.options),
            "ShuLiang": format!("{}.00", line.quantity - line.refunded_quantity),
            "JiJiaDW": "/件",
            "BeiZhu": order.note,
            "KdRiQi": placed,
            "area": receiver.province,
            "sku_code": line.sku_code,
            "unit_price": line.unit_price,
            "payable": line.payable,
            "refunded": line.refunded,
            "currency": order.currency,
            "order_status": order.status(),
            "order_version": order.version,
            "order_refunded": order.refunded,
            "receiver": receiver,
        });
        (first_id + place, record.to_string().into())
    };
    Ok(Draft {
        records: remaining_lines(order).map(record).collect(),
        status: status(order),
        shop_version: order.version,
        number,
        customer,
        ..Draft::default()
    })
}
