//! An order in its tables.

use bus::Change;
use contracts::*;
use kernel::Result;
use store::{Db, Json, Select, Store, params};

macro_rules! select_orders {
    ($rest:literal) => {
        concat!(
            "SELECT order_no, member_id, buyer, status, version, currency, goods, discount, points, freight, payable,
                    refunded, points_earned, growth_earned, receiver, note, carrier, tracking_no, created_at,
                    updated_at, expires_at, paid_at, shipped_at, auto_receipt_at, completed_at, closed_at,
                    coupon_id, points_spent, points_returned, points_reversed, growth_reversed
             FROM orders ",
            $rest
        )
    };
}

pub(crate) async fn read(store: &Store, order_no: i64) -> Result<Order> {
    find(&store.snapshot().await?, order_no).await?.ok_or_else(|| OrderRef::not_found(order_no))
}

pub(crate) async fn find(db: &Db, order_no: i64) -> Result<Option<Order>> {
    with_lines(db, db.optional(select_orders!("WHERE order_no = $1"), params![order_no]).await?).await
}

/// Every change to an order, its payments or its refunds begins here, so they take turns.
pub(crate) async fn lock(tx: &Change, order_no: i64) -> Result<Order> {
    let order = tx.optional(select_orders!("WHERE order_no = $1 FOR UPDATE"), params![order_no]).await?;
    with_lines(tx, order).await?.ok_or_else(|| OrderRef::not_found(order_no))
}

pub(crate) fn select() -> Select {
    Select::new(select_orders!(""))
}

pub(crate) async fn page(store: &Store, select: Select, window: Window) -> Result<OrderList> {
    let db = store.snapshot().await?;
    let rows = select.page(&db, "order_no", window.before, window.rows).await?;
    let (mut items, next_cursor) = window.cut(rows, |order: &Order| order.order_no);
    let lines =
        futures_util::future::try_join_all(items.iter().map(|order| lines(&db, order.order_no))).await?;
    items.iter_mut().zip(lines).for_each(|(order, lines)| order.lines = lines);
    Ok(OrderList { items, next_cursor })
}

async fn with_lines(db: &Db, order: Option<Order>) -> Result<Option<Order>> {
    let Some(order) = order else { return Ok(None) };
    Ok(Some(Order { lines: lines(db, order.order_no).await?, ..order }))
}

async fn lines(db: &Db, order_no: i64) -> Result<Vec<OrderLine>> {
    let sql =
        "SELECT id, sku_id, product_id, sku_code, name, options, image_id, quantity, unit_price, payable,
                category_id, list_price, flash_sale_id, offer_discount, coupon_discount, points, points_spent,
                refunded_quantity, refunded, restocked_quantity
         FROM order_lines WHERE order_no = $1 ORDER BY id";
    db.all(sql, params![order_no]).await
}

pub(crate) async fn insert(tx: &Change, order: &Order) -> Result<()> {
    tx.run(
        "INSERT INTO orders (order_no, member_id, buyer, status, version, currency, goods, discount, points, freight,
                             payable, receiver, note, created_at, updated_at, expires_at, coupon_id, points_spent)
         VALUES ($1, $2, $3, 'unpaid', 1, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12, $13, $14, $15)",
        params![
            order.order_no,
            order.member_id,
            &order.buyer,
            &order.currency,
            order.goods,
            order.discount,
            order.points,
            order.freight,
            order.payable,
            Json(&order.receiver),
            &order.note,
            order.created_at,
            order.expires_at,
            order.coupon_id,
            order.points_spent,
        ],
    )
    .await?;
    for line in &order.lines {
        tx.run(
            "INSERT INTO order_lines (order_no, id, sku_id, product_id, sku_code, name, options, image_id,
                                      quantity, unit_price, payable, category_id, list_price, flash_sale_id,
                                      offer_discount, coupon_discount, points, points_spent)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)",
            params![
                order.order_no,
                line.id,
                line.sku_id,
                line.product_id,
                &line.sku_code,
                &line.name,
                Json(&line.options),
                line.image_id,
                line.quantity,
                line.unit_price,
                line.payable,
                line.category_id,
                line.list_price,
                line.flash_sale_id,
                line.offer_discount,
                line.coupon_discount,
                line.points,
                line.points_spent,
            ],
        )
        .await?;
    }
    Ok(())
}

/// Writes what can change, if the order is still in the status and at the version before.
pub(crate) async fn update(tx: &Change, order: &Order, from: OrderStatus) -> Result<bool> {
    tx.changed(
        "UPDATE orders
         SET version = $2, status = $4, refunded = $5, points_earned = $6, growth_earned = $7, receiver = $8,
             carrier = $9, tracking_no = $10, updated_at = $11, paid_at = $12, shipped_at = $13,
             auto_receipt_at = $14, completed_at = $15, closed_at = $16,
             points_returned = $17, points_reversed = $18, growth_reversed = $19
         WHERE order_no = $1 AND version + 1 = $2 AND status = $3",
        params![
            order.order_no,
            order.version,
            from.name(),
            order.status().name(),
            order.refunded,
            order.points_earned,
            order.growth_earned,
            Json(&order.receiver),
            order.carrier.as_ref(),
            order.tracking_no.as_ref(),
            order.updated_at,
            order.paid_at,
            order.shipped_at,
            order.auto_receipt_at,
            order.completed_at,
            order.closed_at,
            order.points_returned,
            order.points_reversed,
            order.growth_reversed,
        ],
    )
    .await
}

/// Writes what after-sales have changed in these lines.
pub(crate) async fn update_lines(tx: &Change, order: &Order, changed: &[AfterSaleLine]) -> Result<()> {
    for line in changed.iter().map(|changed| &order.lines[changed.line_id as usize - 1]) {
        tx.run(
            "UPDATE order_lines SET refunded_quantity = $3, refunded = $4, restocked_quantity = $5
             WHERE order_no = $1 AND id = $2",
            params![order.order_no, line.id, line.refunded_quantity, line.refunded, line.restocked_quantity],
        )
        .await?;
    }
    Ok(())
}
