//! Pictures live in the database, so every process has them and a backup includes them.
//! They never change and are never deleted, since orders refer to them.

use contracts::*;
use kernel::{Error, Result, refusal, validate};
use store::{Bytes, Db, params};

use crate::ProductService;

#[async_trait]
impl Images for ProductService {
    async fn add_image(&self, image: Image) -> Result<Ref> {
        self.context
            .write(move |tx| async move {
                let sql =
                    "INSERT INTO product_images (id, content_type, content) VALUES ($1, $2, $3) RETURNING id";
                tx.one(sql, params![tx.next_id(), image.content_type, image.content]).await
            })
            .await
    }

    async fn get_image(&self, Ref { id }: Ref) -> Result<Image> {
        let sql = "SELECT content_type, content FROM product_images WHERE id = $1";
        let (content_type, Bytes(content)) =
            self.context.store.optional(sql, params![id]).await?.ok_or_else(|| not_found(id))?;
        Ok(Image { content_type, content })
    }
}

pub(crate) async fn check(db: &Db, ids: &[i64]) -> Result<()> {
    validate::at_most(("pictures", "图片"), ids.len(), 20)?;
    let known: Vec<i64> = db.all("SELECT id FROM product_images WHERE id = ANY($1)", params![ids]).await?;
    ids.iter().find(|id| !known.contains(id)).map_or(Ok(()), |id| Err(not_found(*id)))
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no picture {id}.", "图片 {id} 不存在。")
}
