//! Levels (会员等级) are thresholds of growth. A member's level is never stored, so it cannot be stale.

use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, validate};
use store::{Db, params};

use crate::MemberService;

const MOST_LEVELS: usize = 50;

#[async_trait]
impl Levels for MemberService {
    async fn save_level(&self, Level { id, name, growth, percent_off }: Level) -> Result<Level> {
        let name = validate::required(("name", "等级名称"), &name, 64)?;
        validate::within(("growth", "成长值门槛"), growth, 0..=limits::AMOUNT)?;
        validate::within(("percent_off", "折扣百分比"), percent_off, 0..=100)?;
        self.context
            .write(move |tx| async move {
                tx.lock("levels", 0).await?;
                let (same, others): (Vec<_>, Vec<_>) =
                    all(&tx).await?.into_iter().partition(|level| level.id == id);
                if id != 0 && same.is_empty() {
                    return Err(not_found(id));
                }
                validate::at_most(("levels", "会员等级"), others.len() + 1, MOST_LEVELS)?;
                if let Some(Level { name, .. }) = others.iter().find(|level| level.growth == growth) {
                    refuse!(
                        AlreadyExists,
                        "“{name}” already begins at {growth}.",
                        "“{name}”的门槛已是 {growth}。"
                    );
                }
                tx.one(
                    "INSERT INTO member_levels (id, name, growth, percent_off) VALUES ($1, $2, $3, $4)
                     ON CONFLICT (id) DO UPDATE SET name = $2, growth = $3, percent_off = $4
                     RETURNING id, name, growth, percent_off",
                    params![if id == 0 { tx.next_id() } else { id }, name, growth, percent_off],
                )
                .await
            })
            .await
    }

    async fn delete_level(&self, Ref { id }: Ref) -> Result<Empty> {
        let sql = "DELETE FROM member_levels WHERE id = $1";
        let deleted = self.context.store.change(sql, params![id]);
        deleted.await?.then_some(Empty {}).ok_or_else(|| not_found(id))
    }

    async fn list_levels(&self, _: Empty) -> Result<LevelList> {
        Ok(LevelList { items: all(&self.context.store).await? })
    }
}

pub(crate) async fn all(db: &Db) -> Result<Vec<Level>> {
    db.all("SELECT id, name, growth, percent_off FROM member_levels ORDER BY growth", params![]).await
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no level {id}.", "会员等级 {id} 不存在。")
}
