//! Stock levels against the ledger, the ledger against orders' claims, and claims against orders.

use std::collections::HashMap;

use bus::Rule;
use contracts::*;
use kernel::Result;
use store::{Db, params};

use crate::{ProductService, claim::Claim};

const RULES: &[Rule] = &[Rule {
    kind: "stock",
    broken_by: "SELECT 'SKU ' || code, 'has ' || on_hand || ' on hand and ' || held
                       || ' held, but the ledger adds up to ' || ledger_on_hand || ' and ' || ledger_held
                FROM (SELECT s.code, s.on_hand, s.held,
                             COALESCE(SUM(l.on_hand), 0) AS ledger_on_hand, COALESCE(SUM(l.held), 0) AS ledger_held
                      FROM product_skus s LEFT JOIN product_stock_ledger l ON l.sku_id = s.id
                      GROUP BY s.id) AS levels
                WHERE on_hand <> ledger_on_hand OR held <> ledger_held",
}];

#[async_trait]
impl Books for ProductService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        let findings = self.context.audit(RULES, None).await?;
        self.context.store.scan(|db| ledger_against_claims(db, findings)).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        let sql = "SELECT order_no, version, shares FROM product_stock_claims
                   WHERE order_no BETWEEN $1 AND $2 AND version < $3";
        let booked =
            self.context.store.all(sql, params![stretch.first_no, stretch.last_no, Release::VERSION]).await?;
        Ok(stretch.compare("stock", booked, Claim::of))
    }
}

async fn ledger_against_claims(db: Db, mut findings: Findings) -> Result<Findings> {
    let mut claimed = HashMap::<i64, (i64, i64)>::new();
    db.for_each("SELECT shares FROM product_stock_claims", params![], |(claim,): (Claim,)| {
        for (sku_id, held, sold) in claim.shares() {
            let total = claimed.entry(sku_id).or_default();
            *total = (total.0 + held, total.1 + sold);
        }
    })
    .await?;
    let sql = "SELECT s.id, s.code, s.held, CAST(-COALESCE(SUM(l.on_hand), 0) AS BIGINT)
               FROM product_skus s LEFT JOIN product_stock_ledger l ON l.sku_id = s.id AND l.order_no IS NOT NULL
               GROUP BY s.id";
    db.for_each(sql, params![], |(id, code, held, sold): (i64, String, i64, i64)| {
        let (claimed_held, claimed_sold) = claimed.get(&id).copied().unwrap_or_default();
        if (held, sold) != (claimed_held, claimed_sold) {
            let detail = format!(
                "has {held} held and {sold} sold, but orders claim {claimed_held} and {claimed_sold}"
            );
            findings.problem("stock", format!("SKU {code}"), detail);
        }
    })
    .await?;
    Ok(findings)
}
