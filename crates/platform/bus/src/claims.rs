//! What each order has of a [`crate::Holder`]'s goods, as of the highest version seen.

use contracts::{OrderStretch, Release};
use kernel::Result;
use serde::{Serialize, de::DeserializeOwned};
use store::{Db, Json, params};

use crate::Change;

/// Names a table of `order_no`, `version` and `claim`, which is JSON. A hold is version 0.
#[derive(Clone, Copy)]
pub struct Claims(pub &'static str);

pub struct Moved<C> {
    pub order_no: i64,
    pub from: C,
    pub to: C,
}

impl Claims {
    /// Says whether the hold is new. One that comes after its release is refused.
    pub async fn hold(self, tx: &Change, order_no: i64, claim: &impl Serialize) -> Result<bool> {
        let Self(table) = self;
        let sql = format!(
            "INSERT INTO {table} (order_no, version, claim) VALUES ($1, 0, $2) ON CONFLICT DO NOTHING"
        );
        if tx.changed(&sql, params![order_no, Json(claim)]).await? {
            return Ok(true);
        }
        let sql = format!("SELECT version FROM {table} WHERE order_no = $1");
        Release::repeated_hold(tx.one(&sql, params![order_no]).await?).map(|_| false)
    }

    /// Moves each order to the given version and claim, unless it is there or beyond already.
    /// Returns the claims that changed.
    pub async fn advance<C>(self, tx: &Change, targets: Vec<(i64, i64, C)>) -> Result<Vec<Moved<C>>>
    where
        C: Serialize + DeserializeOwned + PartialEq + Send + Sync,
    {
        let Self(table) = self;
        let sql = format!(
            "INSERT INTO {table} (order_no, version, claim) VALUES ($1, $2, '{{}}')
             ON CONFLICT (order_no) DO UPDATE SET version = $2 WHERE {table}.version < $2
             RETURNING claim"
        );
        let versions = targets.iter().map(|(order_no, version, _)| params![*order_no, *version]).collect();
        let current: Vec<Option<(C,)>> = tx.optional_each(&sql, versions).await?;

        let (sql, mut moved) = (format!("UPDATE {table} SET claim = $2 WHERE order_no = $1"), Vec::new());
        for ((order_no, _, to), current) in targets.into_iter().zip(current) {
            if let Some((from,)) = current.filter(|(from,)| *from != to) {
                tx.run(&sql, params![order_no, Json(&to)]).await?;
                moved.push(Moved { order_no, from, to });
            }
        }
        Ok(moved)
    }

    /// The number, version and claim of each order in the stretch. Failed checkouts are left out.
    pub async fn within<C>(self, db: &Db, stretch: &OrderStretch) -> Result<Vec<(i64, i64, C)>>
    where
        C: DeserializeOwned + Send,
    {
        let Self(table) = self;
        let sql = format!(
            "SELECT order_no, version, claim FROM {table} WHERE order_no BETWEEN $1 AND $2 AND version < $3"
        );
        db.all(&sql, params![stretch.first_no, stretch.last_no, Release::VERSION]).await
    }
}
