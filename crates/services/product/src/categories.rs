//! The category tree (分类).

use contracts::*;
use kernel::{Error, Result, refusal, refuse, validate};
use store::{Db, params};

use crate::{ProductService, revision};

pub(crate) const MOST_CATEGORIES: usize = 1_000;

#[async_trait]
impl Categories for ProductService {
    async fn save_category(&self, form: CategoryForm) -> Result<Category> {
        let name = name(&form.name)?;
        self.context
            .write(move |tx| async move {
                revision::next(&tx).await?;
                check(&tx, form.id).await?;
                check(&tx, form.parent_id).await?;
                let (tree, id) = (all(&tx).await?, form.id.unwrap_or_else(|| tx.next_id()));
                validate::at_most(
                    ("categories", "分类"),
                    tree.len() + usize::from(form.id.is_none()),
                    MOST_CATEGORIES,
                )?;
                if form.parent_id.is_some_and(|parent_id| subtree(&tree, id).contains(&parent_id)) {
                    refuse!(
                        InvalidInput,
                        "A category cannot be moved under itself.",
                        "分类不能移动到自身之下。"
                    );
                }
                tx.one(
                    "INSERT INTO product_categories (id, name, parent_id) VALUES ($1, $2, $3)
                     ON CONFLICT (id) DO UPDATE SET name = $2, parent_id = $3
                     RETURNING id, name, parent_id",
                    params![id, name, form.parent_id],
                )
                .await
            })
            .await
    }

    async fn delete_category(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                revision::next(&tx).await?;
                check(&tx, Some(id)).await?;
                let deleted = tx.changed(
                    "DELETE FROM product_categories WHERE id = $1
                       AND NOT EXISTS (SELECT 1 FROM products WHERE category_id = $1)
                       AND NOT EXISTS (SELECT 1 FROM product_categories WHERE parent_id = $1)",
                    params![id],
                );
                if !deleted.await? {
                    refuse!(
                        InUse,
                        "The category still has products or categories.",
                        "该分类下仍有商品或子分类。"
                    );
                }
                Ok(Empty {})
            })
            .await
    }

    async fn list_categories(&self, _: Empty) -> Result<CategoryList> {
        Ok(CategoryList { items: all(&self.context.store).await?, next_cursor: None })
    }
}

pub(crate) async fn all(db: &Db) -> Result<Vec<Category>> {
    db.all("SELECT id, name, parent_id FROM product_categories ORDER BY id", params![]).await
}

pub(crate) fn name(name: &str) -> Result<String> {
    validate::required(("category name", "分类名称"), name, 64)
}

pub(crate) async fn check(db: &Db, id: Option<i64>) -> Result<()> {
    let Some(id) = id else { return Ok(()) };
    let found = db.optional::<i64>("SELECT id FROM product_categories WHERE id = $1", params![id]).await?;
    found.map(drop).ok_or_else(|| not_found(id))
}

/// A category and all those below it.
pub(crate) fn subtree(tree: &[Category], root_id: i64) -> Vec<i64> {
    let mut ids = vec![root_id];
    let mut visited = 0;
    while let Some(&parent_id) = ids.get(visited) {
        ids.extend(tree.iter().filter(|child| child.parent_id == Some(parent_id)).map(|child| child.id));
        visited += 1;
    }
    ids
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no category {id}.", "分类 {id} 不存在。")
}
