//! Products. Saving one never writes stock.

use bus::Change;
use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, validate};
use store::{Db, Json, params};

use crate::{ProductService, categories, images, search, skus};

fn name(name: &str) -> Result<String> {
    validate::required(("name", "商品名称"), name, 255)
}

fn description(description: &str) -> Result<String> {
    validate::paragraphs(("description", "商品描述"), description, 20_000)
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
                let id = tx.next_id();
                categories::keep(&tx, new.category_id).await?;
                images::check(&tx, &new.image_ids).await?;
                tx.run(
                    "INSERT INTO products (id, name, category_id, image_id, on_sale) VALUES ($1, $2, $3, $4, $5)",
                    params![id, name, new.category_id, new.image_ids.first().copied(), new.on_sale.unwrap_or(true)],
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
                search::index(&tx, id).await?;
                load(&tx, id).await
            })
            .await
    }

    async fn update_product(&self, change: ProductChange) -> Result<Product> {
        let name = change.name.as_deref().map(name).transpose()?;
        let description = change.description.as_deref().map(description).transpose()?;
        self.context
            .write(move |tx| async move {
                lock(&tx, change.id).await?;
                let old = load(&tx, change.id).await?;
                let category_id = change.category_id.or(old.category_id).filter(|id| *id != 0);
                let keeps_images = change.image_ids.is_empty() && !change.remove_images;
                let image_ids = if keeps_images { old.image_ids } else { change.image_ids };
                categories::keep(&tx, category_id).await?;
                images::check(&tx, &image_ids).await?;
                tx.run(
                    "UPDATE products
                     SET name = COALESCE($2, name), category_id = $3, image_id = $4, on_sale = COALESCE($5, on_sale)
                     WHERE id = $1",
                    params![old.id, name, category_id, image_ids.first().copied(), change.on_sale],
                )
                .await?;
                tx.run(
                    "UPDATE product_details SET description = COALESCE($2, description), image_ids = $3
                     WHERE product_id = $1",
                    params![old.id, description, Json(&image_ids)],
                )
                .await?;
                search::index(&tx, old.id).await?;
                load(&tx, old.id).await
            })
            .await
    }

    async fn delete_product(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                lock(&tx, id).await?;
                tx.run("DELETE FROM products WHERE id = $1", params![id]).await?;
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
        search::find(&self.context.store, query).await
    }
}

/// Changes to a product and to its list of SKUs take turns.
pub(crate) async fn lock(tx: &Change, id: i64) -> Result<()> {
    let locked = tx.optional::<i64>("SELECT id FROM products WHERE id = $1 FOR UPDATE", params![id]).await?;
    locked.map(drop).ok_or_else(|| not_found(id))
}

async fn load(db: &Db, id: i64) -> Result<Product> {
    let sql = "SELECT p.name, d.description, p.category_id, d.image_ids, p.on_sale
               FROM products p JOIN product_details d ON d.product_id = p.id WHERE p.id = $1";
    let (name, description, category_id, image_ids, on_sale) =
        db.optional(sql, params![id]).await?.ok_or_else(|| not_found(id))?;
    let sql = "SELECT id, code, options, price, weight_grams, order_limit, on_hand - held AS available
               FROM product_skus WHERE product_id = $1 AND NOT deleted ORDER BY id";
    Ok(Product {
        id,
        name,
        description,
        category_id,
        image_ids,
        on_sale,
        skus: db.all(sql, params![id]).await?,
    })
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no product {id}.", "商品 {id} 不存在。")
}
