//! What earns points: the first visit of a day, and paying for an order.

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
        visits.sort_by_key(|visit| (visit.day, visit.member_id));
        self.context
            .write(move |tx| async move {
                let first_time = tx.optional_each(
                    "INSERT INTO member_visits (day, member_id) SELECT $1, id FROM members WHERE id = $2
                     ON CONFLICT DO NOTHING RETURNING member_id",
                    visits.iter().map(|visit| params![visit.day, visit.member_id]).collect(),
                );
                let reward = |member_id| Posting {
                    member_id,
                    cause: PointCause::DailyVisit,
                    points,
                    growth: 0,
                    order_no: None,
                };
                ledger::post(&tx, first_time.await?.into_iter().flatten().map(reward).collect()).await
            })
            .await
    }

    /// Moves the ledger to what each order's highest version says, whatever came before.
    pub(crate) async fn follow_orders(self, changes: Vec<OrderChanged>) -> Result<()> {
        let mut orders = OrderChanged::latest(changes);
        orders.retain(|order| order.paid_at.is_some());
        if orders.is_empty() {
            return Ok(());
        }
        self.context
            .write(move |tx| async move {
                let booked: Vec<Option<(i64, i64)>> = tx
                    .optional_each(
                        "INSERT INTO member_orders (order_no, member_id, version) VALUES ($1, $2, $3)
                         ON CONFLICT (order_no) DO UPDATE SET version = $3 WHERE member_orders.version < $3
                         RETURNING earned, growth",
                        orders
                            .iter()
                            .map(|order| params![order.order_no, order.member_id, order.version])
                            .collect(),
                    )
                    .await?;
                let mut postings = Vec::new();
                for (order, booked) in orders.iter().zip(booked) {
                    let Some((earned, growth)) = booked else { continue };
                    tx.run(
                        "UPDATE member_orders SET earned = $2, growth = $3 WHERE order_no = $1",
                        params![order.order_no, order.points_earned, order.growth_earned],
                    )
                    .await?;
                    postings.push(Posting {
                        member_id: order.member_id,
                        cause: PointCause::Earned,
                        points: order.points_earned - earned,
                        growth: order.growth_earned - growth,
                        order_no: Some(order.order_no),
                    });
                }
                ledger::post(&tx, postings).await
            })
            .await
    }
}
