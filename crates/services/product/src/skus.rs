//! SKUs: the variants that are priced, stocked and bought. A code is exact text.

use bus::Change;
use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, validate};
use store::{Db, Json, Select, params};

use crate::{
    ProductService,
    ledger::{self, Movement},
    listings, products, revision,
};

#[async_trait]
impl Skus for ProductService {
    async fn add_sku(&self, new: NewSku) -> Result<StockedSku> {
        self.context
            .write(move |tx| async move {
                let (product_id, revision) = (new.product_id, revision::next(&tx).await?);
                match count(&tx, product_id).await? {
                    0 => return Err(products::not_found(product_id)),
                    count => validate::at_most(("SKUs", "SKU"), count + 1, limits::LINES)?,
                }
                let id = insert(&tx, new).await?;
                listings::rewrite(&tx, revision, &[product_id]).await?;
                load(&tx, id).await
            })
            .await
    }

    async fn update_sku(&self, change: SkuChange) -> Result<StockedSku> {
        self.context
            .write(move |tx| async move {
                let revision = revision::next(&tx).await?;

                let old = load(&tx, change.id).await?;
                let keeps_options = change.options.is_empty() && !change.remove_options;
                let sku = validated(NewSku {
                    code: change.code.unwrap_or(old.code),
                    options: if keeps_options { old.options } else { change.options },
                    price: change.price.unwrap_or(old.price),
                    weight_grams: change.weight_grams.unwrap_or(old.weight_grams),
                    order_limit: change.order_limit.unwrap_or(old.order_limit),
                    ..NewSku::default()
                })?;
                let updated = tx.changed(
                    "UPDATE product_skus SET code = $2, options = $3, price = $4, weight_grams = $5, order_limit = $6
                     WHERE id = $1
                       AND NOT EXISTS (SELECT 1 FROM product_skus WHERE code = $2 AND id <> $1 AND NOT deleted)",
                    params![old.id, &sku.code, Json(&sku.options), sku.price, sku.weight_grams, sku.order_limit],
                );
                if !updated.await? {
                    return Err(code_taken(&sku.code));
                }
                listings::rewrite(&tx, revision, &[old.product_id]).await?;
                load(&tx, old.id).await
            })
            .await
    }

    async fn delete_sku(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                let revision = revision::next(&tx).await?;
                let product_id = load(&tx, id).await?.product_id;
                if count(&tx, product_id).await? == 1 {
                    refuse!(
                        InUse,
                        "This is the product's last SKU. Delete the product instead.",
                        "这是该商品的最后一个 SKU，请直接删除商品。"
                    );
                }
                tx.run("UPDATE product_skus SET deleted = TRUE WHERE id = $1", params![id]).await?;
                listings::rewrite(&tx, revision, &[product_id]).await.map(|()| Empty {})
            })
            .await
    }

    async fn get_sku(&self, sku: Ref) -> Result<StockedSku> {
        load(&self.context.store, sku.id).await
    }

    async fn get_goods(&self, SkuIds { sku_ids }: SkuIds) -> Result<GoodsList> {
        let sql = "SELECT s.id AS sku_id, s.product_id, p.category_id, p.name, s.code AS sku_code, s.options,
                          p.image_id, s.price, s.weight_grams, s.order_limit, s.on_hand - s.held AS available
                   FROM product_skus s JOIN products p ON p.id = s.product_id
                   WHERE s.id = ANY($1) AND NOT s.deleted AND p.on_sale";
        Ok(GoodsList { items: self.context.store.all(sql, params![sku_ids]).await? })
    }

    async fn list_stock_levels(&self, query: StockLevelQuery) -> Result<StockLevelList> {
        let window = Window::new(query.cursor, query.limit)?;
        let low = if query.low() { "AND is_low AND p.on_sale" } else { "" };
        let mut select = Select::new(format!(
            "SELECT s.id AS sku_id, product_id, name, code, options, on_hand, held, on_hand - held AS available
             FROM product_skus s JOIN products p ON p.id = s.product_id AND NOT deleted {low}"
        ));
        select.and_maybe("code = $", query.code.map(|code| code.trim().to_owned()));
        let rows = select.page(&self.context.store, "s.id", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |level: &StockLevel| level.sku_id);
        Ok(StockLevelList { items, next_cursor })
    }
}

pub(crate) async fn insert(tx: &Change, new: NewSku) -> Result<i64> {
    let (id, sku) = (tx.next_id(), validated(new)?);
    let inserted = tx.changed(
        "INSERT INTO product_skus (id, product_id, code, options, price, weight_grams, order_limit)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
        params![
            id,
            sku.product_id,
            &sku.code,
            Json(&sku.options),
            sku.price,
            sku.weight_grams,
            sku.order_limit
        ],
    );
    if !inserted.await? {
        return Err(code_taken(&sku.code));
    }
    let opening =
        Movement { sku_id: id, on_hand: sku.stock, reason: "opening".into(), ..Movement::default() };
    ledger::post(tx, vec![opening]).await.map(|()| id)
}

pub(crate) fn validated(sku: NewSku) -> Result<NewSku> {
    validate::at_most(("options", "规格"), sku.options.len(), 10)?;
    let option = |option: &SkuOption| {
        let name = validate::required(("option name", "规格名"), &option.name, 64)?;
        Ok(SkuOption { name, value: validate::required(("option value", "规格值"), &option.value, 128)? })
    };
    Ok(NewSku {
        product_id: sku.product_id,
        code: validate::required(("SKU code", "SKU 编码"), &sku.code, 128)?,
        options: sku.options.iter().map(option).collect::<Result<_>>()?,
        price: validate::amount(("price", "价格"), sku.price)?,
        stock: validate::within(("stock", "库存"), sku.stock, 0..=limits::STOCK)?,
        weight_grams: validate::within(("weight", "重量"), sku.weight_grams, 0..=100_000_000)?,
        order_limit: validate::within(("order limit", "每单限购"), sku.order_limit, 0..=limits::QUANTITY)?,
    })
}

pub(crate) async fn load(db: &Db, id: i64) -> Result<StockedSku> {
    let sql = "SELECT id, product_id, code, options, price, weight_grams, order_limit,
                      on_hand, held, on_hand - held AS available
               FROM product_skus WHERE id = $1 AND NOT deleted";
    db.optional(sql, params![id])
        .await?
        .ok_or_else(|| refusal!(NotFound, "There is no SKU {id}.", "SKU {id} 不存在。"))
}

async fn count(db: &Db, product_id: i64) -> Result<usize> {
    db.one("SELECT COUNT(*) FROM product_skus WHERE product_id = $1 AND NOT deleted", params![product_id])
        .await
}

fn code_taken(code: &str) -> Error {
    refusal!(AlreadyExists, "Another SKU has the code {code:?}.", "SKU 编码 {code:?} 已存在。")
}
