//! Points expire oldest first.
//!
//! Since the oldest are always spent first, a balance consists of the newest grants. So whatever it has above
//! the grants that are still young is past its time, and no grant needs a count of what is left of it.

use bus::Sweep;
use contracts::PointCause;
use kernel::{Result, time::SECOND};
use store::params;

use crate::{
    MemberService,
    ledger::{self, Posting},
};

/// The `+ 0` keeps the planner on the few members who are due.
pub(crate) const DUE: Sweep = Sweep {
    name: "expired-points",
    every_seconds: |settings| settings.hold_sweep_seconds,
    due: "SELECT id FROM members WHERE points_due_at <= $2 AND id + 0 > $1 ORDER BY id + 0 LIMIT $3",
};

impl MemberService {
    pub(crate) async fn grants_expire_at(&self) -> Result<i64> {
        Ok(self.context.clock.now() + self.context.services.settings().await?.points_life_seconds * SECOND)
    }

    pub(crate) async fn expire_points(self, member_id: i64) -> Result<()> {
        self.context
            .write(move |tx| async move {
                let sql = "SELECT points - points_held FROM members WHERE id = $1 FOR UPDATE";
                let free: i64 = tx.one(sql, params![member_id]).await?;
                let sql =
                    "SELECT CAST(COALESCE(SUM(points), 0) AS BIGINT), MIN(expires_at) FROM member_ledger
                           WHERE member_id = $1 AND expires_at > $2";
                let (young, next_due_at): (i64, Option<i64>) =
                    tx.one(sql, params![member_id, tx.now]).await?;
                tx.run(
                    "UPDATE members SET points_due_at = $2 WHERE id = $1",
                    params![member_id, next_due_at],
                )
                .await?;
                let points = (young - free).min(0);
                ledger::post(
                    &tx,
                    vec![Posting { member_id, cause: PointCause::Expired, points, ..Posting::default() }],
                )
                .await
            })
            .await
    }
}
