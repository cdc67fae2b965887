//! Edits of the catalogue take turns, and each gets a number. Buying never waits for them.

use bus::Change;
use kernel::{Error, Result, refusal};
use store::params;

/// The first statement of every edit.
pub(crate) async fn next(tx: &Change) -> Result<i64> {
    let sql = "UPDATE product_catalogue SET revision = revision + 1 WHERE run_id IS NULL RETURNING revision";
    tx.optional(sql, params![]).await?.ok_or_else(importing)
}

pub(crate) fn importing() -> Error {
    refusal!(InUse, "Products are being imported. Try again in a moment.", "正在导入商品，请稍后再试。")
}
