//! The first visit of a day earns points, once.

use contracts::*;
use kernel::Result;
use store::params;

use crate::{
    MemberService,
    ledger::{self, Posting},
};

impl MemberService {
    pub(crate) async fn reward_visits(self, mut visits: Vec<FirstAccess>) -> Result<()> {
        let points = self.context.services.settings().await?.daily_points;
        let (cause, expires_at) = (PointCause::DailyVisit, Some(self.grants_expire_at().await?));
        visits.sort_by_key(|visit| (visit.day, visit.member_id));
        self.context
            .write(move |tx| async move {
                let first_time = tx.optional_each(
                    "INSERT INTO member_visits (day, member_id) SELECT $1, id FROM members WHERE id = $2
                     ON CONFLICT DO NOTHING RETURNING member_id",
                    visits.iter().map(|visit| params![visit.day, visit.member_id]).collect(),
                );
                let reward =
                    |member_id| Posting { member_id, cause, points, expires_at, ..Posting::default() };
                ledger::post(&tx, first_time.await?.into_iter().flatten().map(reward).collect()).await
            })
            .await
    }
}
