//! The ledger of points (积分) and growth (成长值). It is append-only, and a balance is its sum.

use bus::Change;
use contracts::*;
use kernel::Result;
use store::params;

use crate::MemberService;

pub(crate) struct Posting {
    pub member_id: i64,
    pub cause: PointCause,
    pub points: i64,
    pub growth: i64,
    pub order_no: Option<i64>,
}

/// The only way that a balance changes. Members are locked in the order of their ids.
pub(crate) async fn post(tx: &Change, mut postings: Vec<Posting>) -> Result<()> {
    postings.retain(|posting| (posting.points, posting.growth) != (0, 0));
    postings.sort_by_key(|posting| posting.member_id);
    for Posting { member_id, cause, points, growth, order_no } in postings {
        tx.run(
            "UPDATE members SET points = points + $2, growth = growth + $3 WHERE id = $1",
            params![member_id, points, growth],
        )
        .await?;
        tx.run(
            "INSERT INTO member_ledger (member_id, id, cause, points, growth, order_no, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            params![member_id, tx.next_id(), cause.name(), points, growth, order_no, tx.now],
        )
        .await?;
    }
    Ok(())
}

#[async_trait]
impl Points for MemberService {
    async fn list_point_entries(&self, page: OwnedPage) -> Result<PointEntryList> {
        let window = Window::new(page.cursor, page.limit)?;
        let sql = "SELECT id, cause, points, growth, order_no, created_at FROM member_ledger
                   WHERE member_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let rows = self.context.store.all(sql, params![page.owner_id, window.before, window.rows]).await?;
        let (items, next_cursor) = window.cut(rows, |entry: &PointEntry| entry.id);
        Ok(PointEntryList { items, next_cursor })
    }
}
