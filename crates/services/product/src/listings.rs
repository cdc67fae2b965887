//! What search knows of each product, stored in the transaction that edits it.

use bus::Change;
use kernel::Result;
use store::params;
use unicode_normalization::UnicodeNormalization;

/// Text as it is compared: letter case and full-width forms do not count.
pub(crate) fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}

/// Call after any change to the products or their SKUs, except of stock.
pub(crate) async fn rewrite(tx: &Change, revision: i64, product_ids: &[i64]) -> Result<()> {
    type Row = (i64, bool, Option<i64>, Option<i64>, i64, String);
    let sql = "SELECT p.id, p.on_sale, p.category_id, p.brand_id, MIN(s.price), p.name || ' ' || string_agg(s.code, ' ')
               FROM products p JOIN product_skus s ON s.product_id = p.id AND NOT s.deleted
               WHERE p.id = ANY($1) GROUP BY p.id";
    for (id, on_sale, category_id, brand_id, price, words) in tx.all::<Row>(sql, params![product_ids]).await?
    {
        tx.run(
            "INSERT INTO product_listings (id, revision, deleted, on_sale, category_id, brand_id, price, words)
             VALUES ($1, $2, FALSE, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE
             SET revision = $2, on_sale = $3, category_id = $4, brand_id = $5, price = $6, words = $7",
            params![id, revision, on_sale, category_id, brand_id, price, fold(&words)],
        )
        .await?;
    }
    Ok(())
}

pub(crate) async fn remove(tx: &Change, revision: i64, product_id: i64) -> Result<()> {
    let sql = "UPDATE product_listings SET revision = $2, deleted = TRUE, words = '' WHERE id = $1";
    tx.run(sql, params![product_id, revision]).await
}
