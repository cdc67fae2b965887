//! Products. Saving one never writes stock.

use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, validate};
use store::{Db, Json, params};

use crate::{ProductService, brands, categories, images, listings, revision, skus};

/// It may have line breaks, as a spreadsheet's cell may.
pub(crate) fn name(name: &str) -> Result<String> {
    let (field, name) = (("name", "商品名称"), name.replace("\r\n", "\n"));
    validate::required(field, &name.replace(['\n', '\t'], " "), 255).map(|_| name.trim().into())
}

pub(crate) fn description(description: &str) -> Result<String> {
    validate::paragraphs(("description", "商品描述"), &description.replace("\r\n", "\n"), 20_000)
}

#[async_trait]
impl Catalogue for ProductService {
    async fn create_product(&self, new: NewProduct) -> Result<Product> {
        let (name, description) = (name(&new.name)?, description(&new.description)?);
        if new.skus.is_empty() {
            refuse!(InvalidInput, "A product needs at least one SKU.", "商品至少需要一个 SKU。");
        }
        validate::at_most(("SKUs", "SKU"), new.skus.len(), limits::LINES)?;
        self.context
            .write(move |tx| async move {
                let (id, revision) = (tx.next_id(), revision::next(&tx).await?);
                categories::check(&tx, new.category_id).await?;
                brands::check(&tx, new.brand_id).await?;
                images::check(&tx, &new.image_ids).await?;
                let (image_id, on_sale) = (new.image_ids.first().copied(), new.on_sale.unwrap_or(true));
                tx.run(
                    "INSERT INTO products (id, name, category_id, brand_id, image_id, on_sale)
                     VALUES ($1, $2, $3, $4, $5, $6)",
                    params![id, name, new.category_id, new.brand_id, image_id, on_sale],
                )
                .await?;
                tx.run(
                    "INSERT INTO product_details (product_id, description, image_ids) VALUES ($1, $2, $3)",
                    params![id, description, Json(&new.image_ids)],
                )
                .await?;
                for sku in new.skus {
                    skus::insert(&tx, NewSku { product_id: id, ..sku }).await?;
                }
                listings::rewrite(&tx, revision, &[id]).await?;
                load(&tx, id).await
            })
            .await
    }

    async fn update_product(&self, change: ProductChange) -> Result<Product> {
        let name = change.name.as_deref().map(name).transpose()?;
        let description = change.description.as_deref().map(description).transpose()?;
        self.context
            .write(move |tx| async move {
                let revision = revision::next(&tx).await?;
                let old = load(&tx, change.id).await?;
                let category_id = change.category_id.or(old.category_id).filter(|id| *id != 0);
                let brand_id = change.brand_id.or(old.brand_id).filter(|id| *id != 0);
let keeps_images = change.image_ids.is_empty() && !change.remove_images;
                let image_ids = if keeps_images { old.image_ids } else { change.image_ids };
                categories::check(&tx, category_id).await?;
brands::check(&tx, brand_id).await?;
                images::check(&tx, &image_ids).await?;
                tx.run(
                    "UPDATE products
                     SET name = COALESCE($2, name), category_id = $3, image_id = $4, on_sale = COALESCE($5, on_sale),
                         brand_id = $6
                     WHERE id = $1",
                    params![old.id, name, category_id, image_ids.first().copied(), change.on_sale, brand_id],
                )
                .await?;
                tx.run(
                    "UPDATE product_details SET description = COALESCE($2, description), image_ids = $3
                     WHERE product_id = $1",
                    params![old.id, description, Json(&image_ids)],
                )
                .await?;
                listings::rewrite(&tx, revision, &[old.id]).await?;
                load(&tx, old.id).await
            })
            .await
    }

    async fn delete_product(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                let revision = revision::next(&tx).await?;
                if !tx.changed("DELETE FROM products WHERE id = $1", params![id]).await? {
                    return Err(not_found(id));
                }
                listings::remove(&tx, revision, id).await?;
                tx.run("DELETE FROM product_details WHERE product_id = $1", params![id]).await?;
                tx.run(
                    "UPDATE product_skus SET deleted = TRUE WHERE id IN (
                         SELECT id FROM product_skus WHERE product_id = $1 AND NOT deleted ORDER BY id FOR UPDATE)",
                    params![id],
                )
                .await?;
                Ok(Empty {})
            })
            .await
    }

    async fn get_product(&self, ProductRef { id, for_staff }: ProductRef) -> Result<Product> {
        let product = load(&self.context.store, id).await?;
        if product.on_sale || for_staff { Ok(product) } else { Err(not_found(id)) }
    }

    async fn list_products(&self, query: ProductQuery) -> Result<ProductList> {
        let (ids, next_cursor) = self.index.find(&self.context.store, query).await?;
        Ok(ProductList { items: summaries(&self.context.store, &ids).await?, next_cursor })
    }

    async fn get_product_summaries(&self, ProductIds { product_ids }: ProductIds) -> Result<ProductList> {
        validate::at_most(("products", "商品"), product_ids.len(), limits::PAGE_ITEMS as usize)?;
        let mut items = summaries(&self.context.store, &product_ids).await?;
        items.retain(|product| product.on_sale);
        Ok(ProductList { items, next_cursor: None })
    }
}

async fn summaries(db: &Db, ids: &[i64]) -> Result<Vec<ProductSummary>> {
    let sql = "SELECT p.id, p.name, p.image_id, p.on_sale, p.category_id, p.brand_id,
                      MIN(s.price) AS price, CAST(SUM(s.on_hand - s.held) AS BIGINT) AS available
               FROM products p JOIN product_skus s ON s.product_id = p.id AND NOT s.deleted
               WHERE p.id = ANY($1) GROUP BY p.id";
    let mut found: Vec<ProductSummary> = db.all(sql, params![ids]).await?;
    found.sort_by_cached_key(|product| ids.iter().position(|id| *id == product.id));
    Ok(found)
}

async fn load(db: &Db, id: i64) -> Result<Product> {
    let sql = "SELECT p.name, d.description, p.category_id, p.brand_id, d.image_ids, p.on_sale
               FROM products p JOIN product_details d ON d.product_id = p.id WHERE p.id = $1";
    let (name, description, category_id, brand_id, image_ids, on_sale) =
        db.optional(sql, params![id]).await?.ok_or_else(|| not_found(id))?;
    let sql = "SELECT id, code, options, price, weight_grams, order_limit, on_hand - held AS available
               FROM product_skus WHERE product_id = $1 AND NOT deleted ORDER BY id";
    Ok(Product {
        id,
        name,
        description,
        category_id,
        brand_id,
        image_ids,
        on_sale,
        skus: db.all(sql, params![id]).await?,
    })
}

pub(crate) fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no product {id}.", "商品 {id} 不存在。")
}
