//! The ledger of points (积分) and growth (成长值). It is append-only, and a balance is its sum.

use bus::Change;
use contracts::*;
use kernel::{Result, limits, refuse, validate};
use store::params;

use crate::{MemberService, levels};

#[derive(Default)]
pub(crate) struct Posting {
    pub member_id: i64,
    pub cause: PointCause,
    pub points: i64,
    pub growth: i64,
    /// A change of the points on hold, which is no entry in the ledger.
    pub held: i64,
    pub order_no: Option<i64>,
    pub expires_at: Option<i64>,
    pub reason: Option<String>,
}

/// The only way that a balance changes. Members are locked in the order of their ids.
pub(crate) async fn post(tx: &Change, mut postings: Vec<Posting>) -> Result<()> {
    postings.retain(|posting| (posting.points, posting.growth, posting.held) != (0, 0, 0));
    postings.sort_by_key(|posting| posting.member_id);
    for Posting { member_id, cause, points, growth, held, order_no, expires_at, reason } in postings {
        // Points that were past their time while on hold expire once they are released.
        let due_at = if held < 0 && points == 0 { Some(tx.now) } else { expires_at };
        tx.run(
            "UPDATE members SET points = points + $2, growth = growth + $3, points_held = points_held + $4
             WHERE id = $1",
            params![member_id, points, growth, held],
        )
        .await?;
        if let Some(due_at) = due_at {
            let sql = "UPDATE members SET points_due_at = $2
                       WHERE id = $1 AND (points_due_at IS NULL OR points_due_at > $2)";
            tx.run(sql, params![member_id, due_at]).await?;
        }
        if (points, growth) != (0, 0) {
            tx.run(
                "INSERT INTO member_ledger (member_id, id, cause, points, growth, order_no, expires_at,
                                            reason, created_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                params![
                    member_id,
                    tx.next_id(),
                    cause.name(),
                    points,
                    growth,
                    order_no,
                    expires_at,
                    reason,
                    tx.now
                ],
            )
            .await?;
        }
    }
    Ok(())
}

/// Locks the member, and refuses unless that many points are free to spend.
pub(crate) async fn check_available(tx: &Change, member_id: i64, wanted: i64) -> Result<()> {
    let sql = "SELECT points - points_held FROM members WHERE id = $1 FOR UPDATE";
    let available: i64 =
        tx.optional(sql, params![member_id]).await?.ok_or_else(|| crate::accounts::not_found(member_id))?;
    if wanted > available.max(0) { Err(insufficient_points(available)) } else { Ok(()) }
}

#[async_trait]
impl Points for MemberService {
    async fn get_standing(&self, member: MemberRef) -> Result<Standing> {
        let Member { points, points_held, growth, .. } = self.get_member(member).await?;
        let (reached, ahead): (Vec<_>, Vec<_>) =
            levels::all(&self.context.store).await?.into_iter().partition(|level| level.growth <= growth);
        Ok(Standing {
            points,
            points_held,
            growth,
            level: reached.last().cloned(),
            next_level: ahead.first().cloned(),
        })
    }

    async fn list_point_entries(&self, page: OwnedPage) -> Result<PointEntryList> {
        let window = Window::new(page.cursor, page.limit)?;
        let sql =
            "SELECT id, cause, points, growth, order_no, expires_at, reason, created_at FROM member_ledger
                   WHERE member_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let rows = self.context.store.all(sql, params![page.owner_id, window.before, window.rows]).await?;
        let (items, next_cursor) = window.cut(rows, |entry: &PointEntry| entry.id);
        Ok(PointEntryList { items, next_cursor })
    }

    async fn adjust_points(
        &self,
        PointAdjustment { member_id, delta, reason }: PointAdjustment,
    ) -> Result<Standing> {
        let reason = Some(validate::required(("reason", "原因"), &reason, 200)?);
        if validate::within(("delta", "变动积分"), delta, -limits::STOCK..=limits::STOCK)? == 0 {
            refuse!(InvalidInput, "The delta must not be zero.", "变动积分不能为零。");
        }
        let expires_at = (delta > 0).then_some(self.grants_expire_at().await?);
        let posting = Posting {
            member_id,
            cause: PointCause::Adjusted,
            points: delta,
            expires_at,
            reason,
            ..Posting::default()
        };
        self.context
            .write(move |tx| async move {
                check_available(&tx, member_id, -delta).await?;
                post(&tx, vec![posting]).await
            })
            .await?;
        self.get_standing(MemberRef { member_id }).await
    }

    async fn hold_points(&self, hold: PointHold) -> Result<Empty> {
        self.hold(hold).await
    }

    async fn release_points(&self, release: Release) -> Result<Empty> {
        bus::Holder::release(self.clone(), vec![release.order_no]).await.map(|()| Empty {})
    }
}
