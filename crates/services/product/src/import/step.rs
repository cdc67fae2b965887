//! A part of an import, small enough for one short transaction. No rule can refuse it: the plan was checked
//! against a catalogue that nobody else has edited since.

use std::collections::{HashMap, HashSet};

use bus::Change;
use contracts::{Brand, Category, NewSku};
use kernel::Result;
use serde::{Deserialize, Serialize};
use store::{Json, params};

use crate::{
    ledger::{self, Movement},
    listings,
};

const SKUS_IN_A_STEP: usize = 500;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Step {
    pub staff: String,
    categories: Vec<Category>,
    brands: Vec<Brand>,
    products: Vec<ProductEdit>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ProductEdit {
    pub id: i64,
    /// `None` if only its SKUs change.
    pub head: Option<Head>,
    pub skus: Vec<SkuEdit>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub name: String,
    pub description: String,
    pub category_id: Option<i64>,
    pub brand_id: Option<i64>,
    pub on_sale: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SkuEdit {
    pub id: i64,
    pub is_new: bool,
    pub sku: NewSku,
    /// The stock on hand to set.
    pub stock: Option<i64>,
}

impl Step {
    /// A product is never split over two steps.
    pub fn cut(mut categories: Vec<Category>, mut brands: Vec<Brand>, edits: Vec<ProductEdit>) -> Vec<Self> {
        // A row that was refused may have named some that no product ends up with.
        let heads = edits.iter().filter_map(|edit| edit.head.as_ref());
        let mut used: HashSet<_> =
            heads.flat_map(|head| [head.category_id, head.brand_id]).flatten().collect();
        for category in categories.iter().rev() {
            if used.contains(&category.id) {
                used.extend(category.parent_id);
            }
        }
        categories.retain(|category| used.contains(&category.id));
        brands.retain(|brand| used.contains(&brand.id));

        let (mut steps, mut step, mut size) = (Vec::new(), Self { categories, brands, ..Self::default() }, 0);
        for edit in edits {
            if size >= SKUS_IN_A_STEP {
                steps.push(std::mem::take(&mut step));
                size = 0;
            }
            size += edit.skus.len().max(1);
            step.products.push(edit);
        }
        steps.push(step);
        steps
    }

    pub async fn apply(self, tx: &Change, revision: i64) -> Result<()> {
        for Category { id, name, parent_id } in self.categories {
            let sql = "INSERT INTO product_categories (id, name, parent_id) VALUES ($1, $2, $3)";
            tx.run(sql, params![id, name, parent_id]).await?;
        }
        for Brand { id, name } in self.brands {
            tx.run("INSERT INTO product_brands (id, name) VALUES ($1, $2)", params![id, name]).await?;
        }
        let skus = self.products.iter().flat_map(|product| &product.skus);
        let old_ids: Vec<_> = skus.filter(|sku| !sku.is_new).map(|sku| sku.id).collect();
        let sql = "SELECT id, on_hand, held FROM product_skus WHERE id = ANY($1) ORDER BY id FOR UPDATE";
        let levels = tx.all::<(i64, i64, i64)>(sql, params![old_ids]).await?;
        let levels: HashMap<_, _> =
            levels.into_iter().map(|(id, on_hand, held)| (id, (on_hand, held))).collect();

        let mut movements = Vec::new();
        for product in &self.products {
            if let Some(head) = &product.head {
                save_head(tx, product.id, head).await?;
            }
            for SkuEdit { id, is_new, sku, stock } in &product.skus {
                tx.run(
                    "INSERT INTO product_skus (id, product_id, code, options, price, weight_grams, order_limit)
                     VALUES ($1, $2, $3, $4, $5, $6, $7)
                     ON CONFLICT (id) DO UPDATE SET options = $4, price = $5, weight_grams = $6, order_limit = $7",
                    params![*id, product.id, &sku.code, Json(&sku.options), sku.price, sku.weight_grams, sku.order_limit],
                )
                .await?;
                let (on_hand, held) = levels.get(id).copied().unwrap_or_default();
                movements.extend(stock.map(|count| Movement {
                    sku_id: *id,
                    // Orders placed since the plan was made keep their units.
                    on_hand: count.max(held) - on_hand,
                    reason: if *is_new { "opening" } else { "stocktake" }.into(),
                    staff: Some(self.staff.clone()),
                    ..Movement::default()
                }));
            }
        }
        ledger::post(tx, movements).await?;
        listings::rewrite(tx, revision, &self.products.iter().map(|product| product.id).collect::<Vec<_>>())
            .await
    }
}

async fn save_head(tx: &Change, id: i64, head: &Head) -> Result<()> {
    tx.run(
        "INSERT INTO products (id, name, category_id, brand_id, on_sale) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET name = $2, category_id = $3, brand_id = $4, on_sale = $5",
        params![id, &head.name, head.category_id, head.brand_id, head.on_sale],
    )
    .await?;
    tx.run(
        "INSERT INTO product_details (product_id, description, image_ids) VALUES ($1, $2, '[]')
         ON CONFLICT (product_id) DO UPDATE SET description = $2",
        params![id, &head.description],
    )
    .await
}
