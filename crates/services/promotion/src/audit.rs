//! Coupon and quota counts against what members and orders have.

use std::collections::HashMap;

use bus::Rule;
use contracts::*;
use kernel::Result;
use store::{Db, params};

use crate::{PromotionService, claim::Claim};

const RULES: &[Rule] = &[
    Rule {
        kind: "coupon",
        broken_by: "SELECT 'coupon ' || c.id,
                           'counts ' || c.claimed || ' of ' || c.total || ' claimed and ' || c.used
                           || ' used, but members have ' || COALESCE(m.claimed, 0) || ' and '
                           || COALESCE(m.used, 0)
                    FROM promotion_coupons c
                    LEFT JOIN (SELECT coupon_id, COUNT(*) AS claimed, COUNT(order_no) AS used
                               FROM promotion_member_coupons GROUP BY coupon_id) AS m ON m.coupon_id = c.id
                    WHERE c.claimed <> COALESCE(m.claimed, 0) OR c.used <> COALESCE(m.used, 0)
                      OR c.claimed > c.total",
    },
    Rule {
        kind: "quota",
        broken_by: "SELECT 'flash sale ' || s.id,
                           'counts ' || s.taken || ' taken, but members have ' || COALESCE(SUM(m.taken), 0)
                    FROM promotion_flash_sales s LEFT JOIN promotion_flash_members m ON m.sale_id = s.id
                    GROUP BY s.id HAVING s.taken <> COALESCE(SUM(m.taken), 0)",
    },
];

#[async_trait]
impl Books for PromotionService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        let findings = self.context.audit(RULES, None).await?;
        self.context.store.scan(|db| counts_against_claims(db, findings)).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        let booked = crate::holds::CLAIMS.within(&self.context.store, &stretch).await?;
        Ok(stretch.compare("promotion", booked, Claim::of))
    }
}

async fn counts_against_claims(db: Db, mut findings: Findings) -> Result<Findings> {
    let (mut coupons, mut quota) = (HashMap::new(), HashMap::<i64, i64>::new());
    db.for_each(
        "SELECT order_no, claim FROM promotion_claims",
        params![],
        |(order_no, claim): (i64, Claim)| {
            coupons.extend(claim.coupon_id.map(|id| (order_no, (id, claim.paid))));
            claim.quota.into_iter().for_each(|(sale_id, units)| *quota.entry(sale_id).or_default() += units);
        },
    )
    .await?;
    let sql = "SELECT order_no, id, paid FROM promotion_member_coupons WHERE order_no IS NOT NULL";
    db.for_each(sql, params![], |(order_no, id, paid): (i64, i64, bool)| {
        if coupons.remove(&order_no) != Some((id, paid)) {
            findings.problem(
                "coupon",
                format!("order {order_no}"),
                format!("has coupon {id}, against its claim"),
            );
        }
    })
    .await?;
    for (order_no, (id, _)) in coupons {
        findings.problem(
            "coupon",
            format!("order {order_no}"),
            format!("claims coupon {id}, but does not have it"),
        );
    }
    db.for_each("SELECT id, taken FROM promotion_flash_sales", params![], |(id, taken): (i64, i64)| {
        let claimed = quota.get(&id).copied().unwrap_or(0);
        if taken != claimed {
            findings.problem(
                "quota",
                format!("flash sale {id}"),
                format!("counts {taken} taken, but orders claim {claimed}"),
            );
        }
    })
    .await?;
    Ok(findings)
}
