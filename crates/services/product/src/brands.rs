//! Brands (品牌).

use contracts::*;
use kernel::{Result, refusal, refuse, validate};
use store::{Db, params};

use crate::{ProductService, revision};

pub(crate) const MOST_BRANDS: usize = 5_000;

#[async_trait]
impl Brands for ProductService {
    async fn save_brand(&self, brand: Brand) -> Result<Brand> {
        let (name, old_id) = (name(&brand.name)?, Some(brand.id).filter(|id| *id != 0));
        self.context
            .write(move |tx| async move {
                revision::next(&tx).await?;
                check(&tx, old_id).await?;
                let mut others = all(&tx).await?;
                others.retain(|other| other.id != brand.id);
                validate::at_most(("brands", "品牌"), others.len() + 1, MOST_BRANDS)?;
                if others.iter().any(|other| other.name == name) {
                    refuse!(AlreadyExists, "There is a brand named “{name}”.", "品牌“{name}”已存在。");
                }
                tx.one(
                    "INSERT INTO product_brands (id, name) VALUES ($1, $2)
                     ON CONFLICT (id) DO UPDATE SET name = $2 RETURNING id, name",
                    params![old_id.unwrap_or_else(|| tx.next_id()), name],
                )
                .await
            })
            .await
    }

    async fn delete_brand(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                revision::next(&tx).await?;
                check(&tx, Some(id)).await?;
                let sql = "DELETE FROM product_brands
                           WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM products WHERE brand_id = $1)";
                if !tx.changed(sql, params![id]).await? {
                    refuse!(InUse, "The brand still has products.", "该品牌下仍有商品。");
                }
                Ok(Empty {})
            })
            .await
    }

    async fn list_brands(&self, _: Empty) -> Result<BrandList> {
        Ok(BrandList { items: all(&self.context.store).await? })
    }
}

pub(crate) fn name(name: &str) -> Result<String> {
    validate::required(("brand name", "品牌名称"), name, 64)
}

pub(crate) async fn all(db: &Db) -> Result<Vec<Brand>> {
    db.all("SELECT id, name FROM product_brands ORDER BY name", params![]).await
}

pub(crate) async fn check(db: &Db, id: Option<i64>) -> Result<()> {
    let Some(id) = id else { return Ok(()) };
    let found = db.optional::<i64>("SELECT id FROM product_brands WHERE id = $1", params![id]).await?;
    found.map(drop).ok_or_else(|| refusal!(NotFound, "There is no brand {id}.", "品牌 {id} 不存在。"))
}
