//! Each order's shares against its total, and payments less refunds against orders.

use bus::Rule;
use contracts::*;
use kernel::Result;

use crate::OrderService;

const PENDING: &str = "SELECT (SELECT COUNT(*) FROM order_checkouts WHERE NOT placed)
                            + (SELECT COUNT(*) FROM order_refunds WHERE status = 'pending')";

const RULES: &[Rule] = &[
    Rule {
        kind: "order",
        broken_by: "SELECT 'order ' || o.order_no, 'its lines do not add up to its totals'
                    FROM orders o LEFT JOIN order_lines l ON l.order_no = o.order_no
                    GROUP BY o.order_no
                    HAVING COUNT(l.id) = 0
                        OR SUM(l.quantity * l.unit_price) <> o.goods
                        OR SUM(l.payable) + o.freight <> o.payable
                        OR o.goods - o.discount - o.points + o.freight <> o.payable",
    },
    Rule {
        kind: "order",
        broken_by: "SELECT 'order ' || o.order_no, 'its history does not end at ' || o.status || ', version ' || o.version
                    FROM orders o LEFT JOIN order_history h ON h.order_no = o.order_no AND h.version = o.version
                    WHERE h.status IS NULL OR h.status <> o.status",
    },
    Rule {
        kind: "payment",
        broken_by: "SELECT 'order ' || order_no, 'payments brought ' || received || ', but should have brought ' || owed
                    FROM (SELECT o.order_no, COALESCE(SUM(p.amount), 0) AS received,
                                 CASE WHEN o.paid_at IS NULL THEN 0 ELSE o.payable END AS owed
                          FROM orders o LEFT JOIN order_payments p ON p.order_no = o.order_no AND p.status = 'succeeded'
                          GROUP BY o.order_no) AS takings
                    WHERE received <> owed",
    },
    Rule {
        kind: "refund",
        broken_by: "SELECT 'order ' || p.order_no, 'payment ' || p.payment_no || ' brought a surplus of ' || p.amount
                           || ', but its refunds add up to ' || COALESCE(SUM(r.amount), 0)
                    FROM order_payments p
                    LEFT JOIN order_refunds r ON r.order_no = p.order_no AND r.payment_no = p.payment_no
                    WHERE p.status = 'surplus'
                    GROUP BY p.payment_no HAVING COALESCE(SUM(r.amount), 0) <> p.amount",
    },
];

#[async_trait]
impl Books for OrderService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(RULES, Some(PENDING)).await
    }

    async fn audit_against_orders(&self, _: OrderStretch) -> Result<Findings> {
        Ok(Findings::default())
    }
}
