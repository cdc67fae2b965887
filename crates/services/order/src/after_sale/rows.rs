//! A case in its tables.

use bus::Change;
use contracts::*;
use kernel::{Error, Result, refusal, refuse};
use store::{Db, Json, Select, params};

macro_rules! select_cases {
    ($rest:literal) => {
        concat!(
            "SELECT after_sale_no, order_no, member_id, kind, status, reason, lines, refund, return_carrier,
                    return_tracking_no, return_due_at, created_at, updated_at
             FROM order_after_sales ",
            $rest
        )
    };
}

pub(super) fn select() -> Select {
    Select::new(select_cases!(""))
}

pub(super) async fn read(db: &Db, after_sale_no: i64) -> Result<AfterSale> {
    db.optional(select_cases!("WHERE after_sale_no = $1"), params![after_sale_no])
        .await?
        .ok_or_else(|| not_found(after_sale_no))
}

pub(super) async fn of_order(db: &Db, order_no: i64) -> Result<Vec<AfterSale>> {
    db.all(select_cases!("WHERE order_no = $1"), params![order_no]).await
}

pub(super) async fn save(tx: &Change, case: &AfterSale) -> Result<()> {
    tx.run(
        "INSERT INTO order_after_sales (after_sale_no, order_no, member_id, kind, status, reason, lines,
                                        refund, return_carrier, return_tracking_no, return_due_at,
                                        created_at, updated_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
         ON CONFLICT (after_sale_no) DO UPDATE
         SET status = $5, lines = $7, refund = $8, return_carrier = $9, return_tracking_no = $10,
             return_due_at = $11, updated_at = $13",
        params![
            case.after_sale_no,
            case.order_no,
            case.member_id,
            case.kind().name(),
            case.status().name(),
            &case.reason,
            Json(&case.lines),
            Json(&case.refund),
            case.return_carrier.as_ref(),
            case.return_tracking_no.as_ref(),
            case.return_due_at,
            case.created_at,
            case.updated_at,
        ],
    )
    .await
}

/// Whether the locked order has a case that is undecided or refunding.
pub(crate) async fn has_open(tx: &Change, order_no: i64) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM order_after_sales
                              WHERE order_no = $1 AND status NOT IN ('completed', 'rejected', 'cancelled'))";
    tx.one(sql, params![order_no]).await
}

pub(crate) async fn check_none_open(tx: &Change, order_no: i64) -> Result<()> {
    if has_open(tx, order_no).await? {
        refuse!(
            InvalidTransition,
            "Order {order_no} has an after-sale that is still open.",
            "订单 {order_no} 有未完结的售后单。"
        );
    }
    Ok(())
}

pub(super) fn not_found(after_sale_no: i64) -> Error {
    refusal!(NotFound, "There is no after-sale {after_sale_no}.", "售后单 {after_sale_no} 不存在。")
}
