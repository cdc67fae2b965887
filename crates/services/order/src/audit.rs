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
                        OR SUM(l.offer_discount + l.coupon_discount) <> o.discount
                        OR SUM(l.points) <> o.points OR SUM(l.points_spent) <> o.points_spent
                        OR SUM(l.payable) + o.freight <> o.payable
                        OR o.refunded - SUM(l.refunded) NOT IN (0, o.freight)
                        OR MIN(l.payable - l.refunded) < 0 OR MIN(l.quantity - l.refunded_quantity) < 0
                        OR o.goods - o.discount - o.points + o.freight <> o.payable",
    },
    Rule {
        kind: "order",
        broken_by: "SELECT 'order ' || o.order_no,
                           'its history does not end at ' || o.status || ', version ' || o.version
                    FROM orders o
                    LEFT JOIN order_history h ON h.order_no = o.order_no AND h.version = o.version
                    WHERE h.status IS NULL OR h.status <> o.status",
    },
    Rule {
        kind: "payment",
        broken_by: "SELECT 'order ' || order_no,
                           'payments brought ' || received || ', but should have brought ' || owed
                    FROM (SELECT o.order_no, COALESCE(SUM(p.amount), 0) AS received,
                                 CASE WHEN o.paid_at IS NULL THEN 0 ELSE o.payable END AS owed
                          FROM orders o
                          LEFT JOIN order_payments p ON p.order_no = o.order_no AND p.status = 'succeeded'
                          GROUP BY o.order_no) AS takings
                    WHERE received <> owed",
    },
    Rule {
        kind: "refund",
        broken_by: "SELECT 'order ' || p.order_no,
                           'payment ' || p.payment_no || ' brought a surplus of ' || p.amount
                           || ', but its refunds add up to ' || COALESCE(SUM(r.amount), 0)
                    FROM order_payments p
                    LEFT JOIN order_refunds r ON r.order_no = p.order_no AND r.payment_no = p.payment_no
                    WHERE p.status = 'surplus'
                    GROUP BY p.payment_no HAVING COALESCE(SUM(r.amount), 0) <> p.amount",
    },
    Rule {
        kind: "refund",
        broken_by: "SELECT 'order ' || o.order_no,
                           'counts ' || o.refunded || ' refunded, but its refunds add up to '
                           || COALESCE(r.amount, 0)
                    FROM orders o
                    LEFT JOIN (SELECT order_no, SUM(amount) AS amount FROM order_refunds
                               WHERE after_sale_no IS NOT NULL AND status = 'succeeded'
                               GROUP BY order_no) AS r
                           ON r.order_no = o.order_no
                    WHERE o.refunded <> COALESCE(r.amount, 0)",
    },
    Rule {
        kind: "refund",
        broken_by: "SELECT 'order ' || a.order_no, 'after-sale ' || a.after_sale_no || ' is ' || a.status
                           || ', but its refund is ' || COALESCE(r.status, 'missing')
                    FROM order_after_sales a
                    LEFT JOIN order_refunds r ON r.order_no = a.order_no AND r.after_sale_no = a.after_sale_no
                    WHERE (a.status IN ('refunding', 'completed')) <> (r.id IS NOT NULL)
                       OR (a.status = 'completed') <> (r.status = 'succeeded')",
    },
    Rule {
        kind: "invoice",
        broken_by: "SELECT 'invoice ' || i.invoice_no,
                           'is for ' || i.net || ' + ' || i.tax || ' = ' || i.total
                           || ', but its orders brought ' || COALESCE(SUM(o.payable - o.refunded), 0)
                    FROM order_invoices i
                    LEFT JOIN order_invoiced l ON l.invoice_no = i.invoice_no
                    LEFT JOIN orders o ON o.order_no = l.order_no
                    WHERE i.status = 'issued'
                    GROUP BY i.invoice_no
                    HAVING i.total <> COALESCE(SUM(o.payable - o.refunded), 0) OR i.net + i.tax <> i.total",
    },
    Rule {
        kind: "invoice",
        broken_by: "SELECT 'invoice ' || last_no,
                           'is the last number given, but the numbers before it have a gap'
                    FROM order_invoice_counter
                    WHERE last_no - 1000000000 <> (SELECT COUNT(*) FROM order_invoices)",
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
