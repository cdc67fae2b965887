//! Balances against the ledger, and the ledger against orders.

use bus::Rule;
use contracts::*;
use kernel::Result;
use store::params;

use crate::{MemberService, holds::Booked, position::Position};

const RULES: &[Rule] = &[
    Rule {
        kind: "points",
        broken_by: "SELECT 'member ' || login, 'has ' || points || ' points and ' || growth
                           || ' growth, but the ledger adds up to ' || ledger_points || ' and ' || ledger_growth
                    FROM (SELECT m.login, m.points, m.growth,
                                 COALESCE(SUM(l.points), 0) AS ledger_points,
                                 COALESCE(SUM(l.growth), 0) AS ledger_growth
                          FROM members m LEFT JOIN member_ledger l ON l.member_id = m.id
                          GROUP BY m.id) AS balances
                    WHERE points <> ledger_points OR growth <> ledger_growth",
    },
    Rule {
        kind: "points",
        broken_by: "SELECT 'order ' || order_no, 'the ledger is off by ' || SUM(points) || ' points and '
                           || SUM(growth) || ' growth'
                    FROM (SELECT order_no, points, growth FROM member_ledger WHERE order_no IS NOT NULL
                          UNION ALL
                          SELECT order_no, spent - returned - earned + reversed, growth_reversed - growth
                          FROM member_orders) AS entries
                    GROUP BY order_no HAVING SUM(points) <> 0 OR SUM(growth) <> 0",
    },
    Rule {
        kind: "points",
        broken_by: "SELECT 'member ' || m.login,
                           'has ' || m.points_held || ' points held, but orders hold ' || COALESCE(o.held, 0)
                    FROM members m
                    LEFT JOIN (SELECT member_id, SUM(held) AS held FROM member_orders
                               WHERE held <> 0 GROUP BY member_id) AS o
                           ON o.member_id = m.id
                    WHERE m.points_held <> COALESCE(o.held, 0)",
    },
];

#[async_trait]
impl Books for MemberService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(RULES, None).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        let sql = "SELECT * FROM member_orders WHERE order_no BETWEEN $1 AND $2 AND version < $3";
        let rows: Vec<Booked> =
            self.context.store.all(sql, params![stretch.first_no, stretch.last_no, Release::VERSION]).await?;
        let booked = rows.iter().map(|row| (row.order_no, row.version, row.position()));
        Ok(stretch.compare("points", booked, Position::of))
    }
}
