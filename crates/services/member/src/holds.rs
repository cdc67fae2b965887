//! Holding points for a checkout, and following its order afterwards.

use bus::{Change, Context, Holder, Sweep};
use contracts::*;
use kernel::Result;
use serde::Deserialize;
use store::params;

use crate::{
    MemberService,
    ledger::{self, Posting},
    position::Position,
};

/// A row of `member_orders`.
#[derive(Deserialize)]
pub(crate) struct Booked {
    pub order_no: i64,
    pub version: i64,
    member_id: i64,
    expires_at: Option<i64>,
    held: i64,
    spent: i64,
    returned: i64,
    earned: i64,
    reversed: i64,
    growth: i64,
    growth_reversed: i64,
}

impl Booked {
    pub fn position(&self) -> Position {
        let Self { held, spent, returned, earned, reversed, growth, growth_reversed, .. } = *self;
        Position { held, spent, returned, earned, reversed, growth, growth_reversed }
    }
}

struct Target {
    order_no: i64,
    member_id: i64,
    version: i64,
    position: Position,
}

impl Holder for MemberService {
    const HOLDS: Sweep = Sweep {
        name: "point-holds",
        every_seconds: |settings| settings.hold_sweep_seconds,
        due: "SELECT order_no FROM member_orders
              WHERE version = 0 AND order_no > $1 AND order_no < $2 ORDER BY order_no LIMIT $3",
    };

    fn context(&self) -> &Context {
        &self.context
    }

    async fn follow(self, orders: Vec<Order>) -> Result<()> {
        let has_moved =
            |order: &&Order| order.paid_at.is_some() || order.closed_at.is_some() && order.points_spent > 0;
        let target = |order: &Order| {
            let Order { order_no, member_id, version, .. } = *order;
            Target { order_no, member_id, version, position: Position::of(order) }
        };
        self.move_positions(orders.iter().filter(has_moved).map(target).collect()).await
    }

    async fn release(self, order_nos: Vec<i64>) -> Result<()> {
        let target = |order_no| Target {
            order_no,
            member_id: 0,
            version: Release::VERSION,
            position: Position::default(),
        };
        self.move_positions(order_nos.into_iter().map(target).collect()).await
    }
}

impl MemberService {
    pub(crate) async fn hold(&self, PointHold { order_no, member_id, points }: PointHold) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                let sql =
                    "INSERT INTO member_orders (order_no, member_id, version, held) VALUES ($1, $2, 0, $3)
                           ON CONFLICT DO NOTHING";
                if !tx.changed(sql, params![order_no, member_id, points]).await? {
                    let sql = "SELECT version FROM member_orders WHERE order_no = $1";
                    return Release::repeated_hold(tx.one(sql, params![order_no]).await?);
                }
                ledger::check_available(&tx, member_id, points).await?;
                ledger::post(&tx, vec![Posting { member_id, held: points, ..Posting::default() }])
                    .await
                    .map(|()| Empty {})
            })
            .await
    }

    async fn move_positions(&self, targets: Vec<Target>) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let expires_at = self.grants_expire_at().await?;
        self.context.write(move |tx| book(tx, targets, expires_at)).await
    }
}

/// `expires_at` is for the points that are granted now.
async fn book(tx: Change, targets: Vec<Target>, expires_at: i64) -> Result<()> {
    let sql = "INSERT INTO member_orders (order_no, member_id, version) VALUES ($1, $2, $3)
               ON CONFLICT (order_no) DO UPDATE SET version = $3 WHERE member_orders.version < $3
               RETURNING *";
    let versions = targets.iter().map(|target| params![target.order_no, target.member_id, target.version]);
    let booked: Vec<Option<Booked>> = tx.optional_each(sql, versions.collect()).await?;
    let mut postings = Vec::new();
    for (Target { position: next, .. }, booked) in targets.iter().zip(booked) {
        let Some(booked) = booked.filter(|booked| booked.position() != *next) else { continue };
        let Booked { order_no, member_id, .. } = booked;
        let earned_expire_at = booked.expires_at.unwrap_or(expires_at);
        let Position { held, spent, returned, earned, reversed, growth, growth_reversed } = *next;
        tx.run(
            "UPDATE member_orders SET held = $2, spent = $3, returned = $4, earned = $5, reversed = $6,
                                      growth = $7, growth_reversed = $8, expires_at = $9
             WHERE order_no = $1",
            params![
                order_no,
                held,
                spent,
                returned,
                earned,
                reversed,
                growth,
                growth_reversed,
                earned_expire_at
            ],
        )
        .await?;
        let moves = booked.position().postings_to(*next, earned_expire_at, expires_at);
        postings.extend(moves.map(|posting| Posting { member_id, order_no: Some(order_no), ..posting }));
    }
    ledger::post(&tx, postings).await
}
