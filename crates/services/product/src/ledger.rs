//! The stock ledger. Every change of `on_hand` or `held` is a row in it.

use std::borrow::Cow;

use bus::Change;
use kernel::Result;
use store::params;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Movement {
    pub sku_id: i64,
    pub on_hand: i64,
    pub held: i64,
    pub reason: Cow<'static, str>,
    pub order_no: Option<i64>,
    pub staff: Option<String>,
}

/// The only way that stock changes. SKUs are locked in the order of their ids.
/// It refuses, and the transaction is undone, if any SKU would have less than nothing available.
pub(crate) async fn post(tx: &Change, mut movements: Vec<Movement>) -> Result<()> {
    movements.retain(|movement| (movement.on_hand, movement.held) != (0, 0));
    movements.sort_by_key(|movement| movement.sku_id);
    for Movement { sku_id, on_hand, held, reason, order_no, staff } in &movements {
        tx.run(
            "INSERT INTO product_stock_ledger (sku_id, id, on_hand, held, reason, order_no, staff)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            params![*sku_id, tx.next_id(), *on_hand, *held, &**reason, *order_no, staff.as_ref()],
        )
        .await?;
    }
    let applied = tx.changed_each(
        "UPDATE product_skus SET on_hand = on_hand + $2, held = held + $3
         WHERE id = $1 AND on_hand + $2 >= held + $3",
        movements.iter().map(|movement| params![movement.sku_id, movement.on_hand, movement.held]).collect(),
    );
    let Some(short) = applied.await?.iter().position(|applied| !applied) else { return Ok(()) };
    let sku_id = movements[short].sku_id;
    let (code, available): (String, i64) =
        tx.one("SELECT code, on_hand - held FROM product_skus WHERE id = $1", params![sku_id]).await?;
    Err(contracts::out_of_stock(sku_id, &code, available))
}
