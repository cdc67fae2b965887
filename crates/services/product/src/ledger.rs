//! The stock ledger. Every change of `on_hand` or `held` is a row in it.

use std::borrow::Cow;

use bus::Change;
use contracts::{OwnedPage, StockMovement, StockMovementList, Window};
use kernel::{Error, Ids, Result};
use serde::Deserialize;
use store::{Db, params};

/// With no more than this available, a SKU is low on stock.
const LOW: i64 = 10;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Movement {
    pub sku_id: i64,
    pub on_hand: i64,
    pub held: i64,
    pub reason: Cow<'static, str>,
    pub order_no: Option<i64>,
    pub staff: Option<String>,
}

#[derive(Deserialize)]
struct Level {
    id: i64,
    code: String,
    on_hand: i64,
    held: i64,
    last_moved: i64,
}

pub(crate) fn is_low(on_hand: i64, held: i64) -> bool {
    on_hand - held <= LOW
}

/// The only way that stock changes. SKUs are locked in the order of their ids.
/// It refuses, and the transaction is undone, if any SKU would have less than nothing available.
pub(crate) async fn post(tx: &Change, mut movements: Vec<Movement>) -> Result<()> {
    movements.retain(|movement| (movement.on_hand, movement.held) != (0, 0));
    movements.sort_by_key(|movement| movement.sku_id);
    let by_sku: Vec<_> = movements.chunk_by(|one, next| one.sku_id == next.sku_id).collect();
    let sku_ids: Vec<_> = by_sku.iter().map(|movements| movements[0].sku_id).collect();
    let sql = "SELECT id, code, on_hand, held, last_moved FROM product_skus WHERE id = ANY($1) ORDER BY id FOR UPDATE";
    let levels: Vec<Level> = tx.all(sql, params![&sku_ids]).await?;
    if levels.len() != sku_ids.len() {
        return Err(Error::internal(format!("stock moves for a SKU that is not stored, among {sku_ids:?}")));
    }
    for (level, movements) in levels.into_iter().zip(by_sku) {
        post_to(tx, level, movements).await?;
    }
    Ok(())
}

async fn post_to(tx: &Change, mut level: Level, movements: &[Movement]) -> Result<()> {
    for Movement { sku_id, on_hand, held, reason, order_no, staff } in movements {
        let available = level.on_hand - level.held;
        if available + on_hand - held < 0 {
            return Err(contracts::out_of_stock(*sku_id, &level.code, available));
        }
        let id = tx.next_id();
        tx.run(
            "INSERT INTO product_stock_ledger (id, previous_id, sku_id, on_hand, held, reason, order_no, staff)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            params![id, level.last_moved, *sku_id, *on_hand, *held, &**reason, *order_no, staff.as_ref()],
        )
        .await?;
        level = Level { on_hand: level.on_hand + on_hand, held: level.held + held, last_moved: id, ..level };
    }
    let Level { id, on_hand, held, last_moved, .. } = level;
    let sql = "UPDATE product_skus SET on_hand = $2, held = $3, last_moved = $4, is_low = $5 WHERE id = $1";
    tx.run(sql, params![id, on_hand, held, last_moved, is_low(on_hand, held)]).await
}

/// A SKU's movements, latest first.
pub(crate) async fn page(db: &Db, page: OwnedPage) -> Result<StockMovementList> {
    let window = Window::new(page.cursor, page.limit)?;
    let first = match page.cursor {
        None => db.optional("SELECT last_moved FROM product_skus WHERE id = $1", params![page.owner_id]),
        Some(cursor) => db.optional(
            "SELECT previous_id FROM product_stock_ledger WHERE id = $1 AND sku_id = $2",
            params![cursor, page.owner_id],
        ),
    };
    let first: Option<i64> = first.await?;
    let sql = "WITH RECURSIVE chain AS (
                   SELECT 1 AS place, l.* FROM product_stock_ledger l WHERE l.id = $1
                   UNION ALL
                   SELECT place + 1, l.* FROM chain JOIN product_stock_ledger l ON l.id = chain.previous_id
                   WHERE place < CAST($2 AS BIGINT))
               SELECT id, on_hand, held, reason, order_no, staff, 0 AS created_at FROM chain ORDER BY place";
    let rows = db.all(sql, params![first, window.rows]).await?;
    let (mut items, next_cursor) = window.cut(rows, |movement: &StockMovement| movement.id);
    items.iter_mut().for_each(|movement| movement.created_at = Ids::made_at(movement.id));
    Ok(StockMovementList { items, next_cursor })
}
