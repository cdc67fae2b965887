//! The catalogue as CSV, a row for each SKU, in the columns that an import reads.

use contracts::*;
use kernel::{Currency, Result};
use serde::Deserialize;
use sheets::Writer;
use store::{Db, params};

use crate::{
    categories,
    import::columns::{Column, option_names},
};

const PRODUCTS_AT_ONCE: i64 = 200;

#[derive(Deserialize)]
struct Row {
    product_id: i64,
    name: String,
    description: String,
    category_id: Option<i64>,
    brand: Option<String>,
    on_sale: bool,
    code: String,
    options: Vec<SkuOption>,
    price: i64,
    on_hand: i64,
    weight_grams: i64,
    order_limit: i64,
}

pub(crate) async fn piece(db: Db, at: ExportCursor, currency: Currency) -> Result<CsvPiece> {
    let sql = "SELECT s.product_id, p.name, d.description, p.category_id, b.name AS brand, p.on_sale,
                      s.code, s.options, s.price, s.on_hand, s.weight_grams, s.order_limit
               FROM products p
               JOIN product_details d ON d.product_id = p.id
               JOIN product_skus s ON s.product_id = p.id AND NOT s.deleted
               LEFT JOIN product_brands b ON b.id = p.brand_id
               WHERE p.id IN (SELECT id FROM products WHERE id > $1 ORDER BY id LIMIT $2)
               ORDER BY p.id, s.id";
    let rows: Vec<Row> = db.all(sql, params![at.cursor(), PRODUCTS_AT_ONCE]).await?;
    let paths = Category::paths(&categories::all(&db).await?);
    let mut file = if at.cursor.is_none() { header(&db, at.chinese).await? } else { Writer::default() };
    let mut previous_id = None;
    for row in &rows {
        file.text(&row.product_id.to_string()).text(&row.name).text(&row.code);
        file.value(currency.decimal(row.price))
            .value(row.on_hand)
            .value(row.weight_grams)
            .value(row.order_limit);
        // Said once for a product, so that there is one cell to edit.
        if previous_id.replace(row.product_id) == Some(row.product_id) {
            file.text("").text("").text("").text("");
        } else {
            file.text(row.category_id.and_then(|id| paths.get(&id)).map_or("", String::as_str));
            file.text(row.brand.as_deref().unwrap_or_default());
            file.text(if at.chinese { ["否", "是"] } else { ["no", "yes"] }[usize::from(row.on_sale)]);
            file.text(&row.description);
        }
        for option in &row.options {
            file.text(&option.name).text(&option.value);
        }
        file.end_row();
    }
    Ok(CsvPiece { content: file.finish(), next_cursor: previous_id })
}

async fn header(db: &Db, chinese: bool) -> Result<Writer> {
    // Each option adds `"name":` to the JSON, and no text in it can, since its quotes are escaped.
    let sql = r#"SELECT CAST(COALESCE(MAX(LENGTH(options) - LENGTH(REPLACE(options, '"name":', ''))), 0) / 7 AS BIGINT)
                 FROM product_skus WHERE NOT deleted"#;
    let (most_options, language) = (db.one::<usize>(sql, params![]).await?, usize::from(chinese));
    let options = (1..=most_options.max(3)).flat_map(option_names).map(|names| names[language].clone());
    Ok(Writer::with_header(
        Column::OURS.iter().map(|column| column.names()[language].to_owned()).chain(options),
    ))
}
