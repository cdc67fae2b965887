//! What one order has done to a member's points. The ledger's entries are the difference between two positions,
//! so they are the same whichever versions of the order were seen on the way.

use contracts::{Order, OrderStatus, PointCause};

use crate::ledger::Posting;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Position {
    pub held: i64,
    pub spent: i64,
    pub returned: i64,
    pub earned: i64,
    pub reversed: i64,
    pub growth: i64,
    pub growth_reversed: i64,
}

impl Position {
    pub fn of(order: &Order) -> Self {
        match (order.status(), order.paid_at) {
            (OrderStatus::Unpaid, _) => Self { held: order.points_spent, ..Self::default() },
            (_, None) => Self::default(),
            (_, Some(_)) => Self {
                held: 0,
                spent: order.points_spent,
                returned: order.points_returned,
                earned: order.points_earned,
                reversed: order.points_reversed,
                growth: order.growth_earned,
                growth_reversed: order.growth_reversed,
            },
        }
    }

    /// A reversal expires with the grant that it reverses. Returned points are a new grant.
    pub fn postings_to(self, next: Self, earned_expire_at: i64, returned_expire_at: i64) -> [Posting; 4] {
        let posting = |cause, points, growth, expires_at| Posting {
            cause,
            points,
            growth,
            expires_at,
            ..Posting::default()
        };
        let (with_the_grant, lost_growth) =
            (Some(earned_expire_at), self.growth_reversed - next.growth_reversed);
        [
            Posting {
                held: next.held - self.held,
                ..posting(PointCause::Spent, self.spent - next.spent, 0, None)
            },
            posting(PointCause::Earned, next.earned - self.earned, next.growth - self.growth, with_the_grant),
            posting(PointCause::Reversed, self.reversed - next.reversed, lost_growth, with_the_grant),
            posting(PointCause::Returned, next.returned - self.returned, 0, Some(returned_expire_at)),
        ]
    }
}
