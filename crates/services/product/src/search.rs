//! Search by substring, which needs no word breaks and so suits Chinese and SKU codes alike.

use bus::Change;
use contracts::*;
use kernel::{Result, validate};
use store::{Select, Store, dialect, params};

use crate::categories;

const MOST_WORDS: usize = 12;

/// Call after any change to a product's name or SKU codes.
pub(crate) async fn index(tx: &Change, product_id: i64) -> Result<()> {
    let sql = "SELECT name FROM products WHERE id = $1
               UNION ALL SELECT code FROM product_skus WHERE product_id = $1 AND NOT deleted";
    let text = tx.all::<String>(sql, params![product_id]).await?.join(" ").to_lowercase();
    tx.run("UPDATE products SET search_text = $2 WHERE id = $1", params![product_id, text]).await
}

pub(crate) async fn find(store: &Store, query: ProductQuery) -> Result<ProductList> {
    let window = Window::new(query.cursor, query.limit)?;
    let words = validate::paragraphs(("search", "搜索词"), query.q(), 200)?.to_lowercase();
    validate::at_most(("search words", "搜索词"), words.split_whitespace().count(), MOST_WORDS)?;

    let mut select = Select::new(
        "SELECT id, name, image_id, on_sale,
                (SELECT MIN(price) FROM product_skus WHERE product_id = p.id AND NOT deleted) AS price,
                (SELECT CAST(SUM(on_hand - held) AS BIGINT) FROM product_skus
                 WHERE product_id = p.id AND NOT deleted) AS available
         FROM products p",
    );
    select.and_maybe("on_sale = $", (!query.for_staff).then_some(true));
    if let Some(category_id) = query.category_id {
        select.and("category_id = ANY($)", categories::subtree(&categories::all(store).await?, category_id));
    }
    for word in words.split_whitespace() {
        select.and(r"search_text LIKE $ ESCAPE '\'", dialect::containing(word));
    }
    let rows = match words.is_empty() {
        true => select.page(store, "id", window.before, window.rows).await?,
        false => store.scan(async move |db| select.page(&db, "id", window.before, window.rows).await).await?,
    };
    let (items, next_cursor) = window.cut(rows, |product: &ProductSummary| product.id);
    Ok(ProductList { items, next_cursor })
}
