//! The terms that staff write and that are read whole, stored as documents.

use bus::Change;
use contracts::{Empty, Ref};
use kernel::{Error, Result, refusal, refuse, validate};
use serde::{Serialize, de::DeserializeOwned};
use store::{Db, Json, params};

use crate::PromotionService;

/// Of one kind, ended ones included. Checkout reads all that are in force.
const MOST: usize = 500;

pub(crate) trait Rule: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &str;

    fn id(&mut self) -> &mut i64;

    fn window(&self) -> (Option<i64>, Option<i64>) {
        (None, None)
    }

    /// Refuses a rule that cannot stand beside another of its kind.
    fn check_beside(&self, _other: &Self) -> Result<()> {
        Ok(())
    }
}

impl PromotionService {
    pub(crate) async fn save<R: Rule>(&self, mut rule: R) -> Result<R> {
        self.context
            .write(move |tx| async move {
                tx.lock(R::KIND, 0).await?;
                let (id, mut others) = (*rule.id(), all::<R>(&tx).await?);
                let replaced = others.extract_if(.., |other| *other.id() == id).count();
                match (id, replaced) {
                    (0, _) => *rule.id() = tx.next_id(),
                    (_, 0) => return Err(not_found::<R>(id)),
                    _ => {}
                }
                validate::at_most(("of this kind", "此类规则"), others.len() + 1, MOST)?;
                others.iter().try_for_each(|other| rule.check_beside(other))?;
                let (id, window) = (*rule.id(), rule.window());
                put(&tx, id, R::KIND, window, &rule).await.map(|()| rule)
            })
            .await
    }

    pub(crate) async fn delete<R: Rule>(&self, Ref { id }: Ref) -> Result<Empty> {
        let sql = "DELETE FROM promotion_rules WHERE id = $1 AND kind = $2";
        let deleted = self.context.store.change(sql, params![id, R::KIND]);
        deleted.await?.then_some(Empty {}).ok_or_else(|| not_found::<R>(id))
    }
}

pub(crate) async fn put(
    tx: &Change,
    id: i64,
    kind: &str,
    (starts_at, ends_at): (Option<i64>, Option<i64>),
    content: &impl Serialize,
) -> Result<()> {
    let (starts_at, ends_at) = (starts_at.unwrap_or(0), ends_at.unwrap_or(i64::MAX));
    check_window(starts_at, ends_at)?;
    tx.run(
        "INSERT INTO promotion_rules (id, kind, starts_at, ends_at, content) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET starts_at = $3, ends_at = $4, content = $5",
        params![id, kind, starts_at, ends_at, Json(content)],
    )
    .await
}

/// Newest first.
pub(crate) async fn all<R: Rule>(db: &Db) -> Result<Vec<R>> {
    let sql = "SELECT content FROM promotion_rules WHERE kind = $1 ORDER BY id DESC";
    Ok(db.all(sql, params![R::KIND]).await?.into_iter().map(|(rule,)| rule).collect())
}

/// The rules of two kinds that are in force, oldest first, in one round trip.
pub(crate) async fn both_in_force<A: Rule, B: Rule>(db: &Db, now: i64) -> Result<(Vec<A>, Vec<B>)> {
    let sql = "SELECT id, CASE WHEN kind = $1 THEN content END, CASE WHEN kind <> $1 THEN content END
               FROM promotion_rules WHERE kind IN ($1, $2) AND ends_at > $3 AND starts_at <= $3";
    let mut rows: Vec<(i64, Option<A>, Option<B>)> = db.all(sql, params![A::KIND, B::KIND, now]).await?;
    rows.sort_by_key(|row| row.0);
    let (first, second): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|(_, first, second)| (first, second)).unzip();
    Ok((first.into_iter().flatten().collect(), second.into_iter().flatten().collect()))
}

pub(crate) async fn in_force<R: Rule>(db: &Db, now: i64) -> Result<Vec<R>> {
    Ok(both_in_force::<R, R>(db, now).await?.0)
}

pub(crate) fn check_window(starts_at: i64, ends_at: i64) -> Result<()> {
    if ends_at <= starts_at {
        refuse!(InvalidInput, "The end must come after the start.", "结束时间必须晚于开始时间。");
    }
    Ok(())
}

pub(crate) fn name(name: &str) -> Result<String> {
    validate::required(("name", "名称"), name, 64)
}

pub(crate) fn regions(regions: &[String]) -> Result<Vec<String>> {
    validate::at_most(("regions", "地区"), regions.len(), 300)?;
    regions.iter().map(|region| validate::required(("region", "地区"), region, 64)).collect()
}

fn not_found<R: Rule>(id: i64) -> Error {
    let kind = R::KIND;
    refusal!(NotFound, "There is no {kind} {id}.", "规则 {id} 不存在。")
}
