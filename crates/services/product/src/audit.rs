//! Stock levels against the ledger, the ledger against orders' claims, and claims against orders.

use std::collections::HashMap;

use contracts::*;
use kernel::Result;
use store::{Db, params};

use crate::{ProductService, claim::Claim, ledger, stock::CLAIMS};

/// What the ledger and the claims say of one SKU.
#[derive(Default)]
struct Sums {
    on_hand: i64,
    held: i64,
    sold: i64,
    /// Each row's id cancels out against the row that points to it, which leaves the last.
    loose_end: i64,
    claimed_held: i64,
    claimed_sold: i64,
}

#[async_trait]
impl Books for ProductService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.store.scan(async |db| compare(&db, sums(&db).await?).await).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        Ok(stretch.compare("stock", CLAIMS.within(&self.context.store, &stretch).await?, Claim::of))
    }
}

async fn sums(db: &Db) -> Result<HashMap<i64, Sums>> {
    let mut by_sku = HashMap::<i64, Sums>::new();
    let sql = "SELECT sku_id, id, previous_id, on_hand, held, order_no IS NOT NULL FROM product_stock_ledger";
    db.for_each(sql, params![], |row: (i64, i64, i64, i64, i64, bool)| {
        let (sku_id, id, previous_id, on_hand, held, is_for_an_order) = row;
        let sums = by_sku.entry(sku_id).or_default();
        sums.on_hand += on_hand;
        sums.held += held;
        sums.sold -= if is_for_an_order { on_hand } else { 0 };
        sums.loose_end ^= id ^ previous_id;
    })
    .await?;
    db.for_each("SELECT claim FROM product_stock_claims", params![], |(claim,): (Claim,)| {
        for (sku_id, held, sold) in claim.shares() {
            let sums = by_sku.entry(sku_id).or_default();
            sums.claimed_held += held;
            sums.claimed_sold += sold;
        }
    })
    .await?;
    Ok(by_sku)
}

async fn compare(db: &Db, mut by_sku: HashMap<i64, Sums>) -> Result<Findings> {
    let mut findings = Findings::default();
    let sql = "SELECT id, code, on_hand, held, last_moved, is_low FROM product_skus";
    db.for_each(sql, params![], |row: (i64, String, i64, i64, i64, bool)| {
        let (id, code, on_hand, held, last_moved, is_low) = row;
        let sums = by_sku.remove(&id).unwrap_or_default();
        let Sums { sold, claimed_held, claimed_sold, .. } = sums;
        let mut problem = |detail: String| findings.problem("stock", format!("SKU {code}"), detail);
        if (on_hand, held) != (sums.on_hand, sums.held) {
            problem(format!(
                "has {on_hand} on hand and {held} held, but the ledger adds up to {} and {}",
                sums.on_hand, sums.held
            ));
        } else if is_low != ledger::is_low(on_hand, held) {
            problem("is wrongly marked as low on stock, or as not low".into());
        }
        if (held, sold) != (claimed_held, claimed_sold) {
            problem(format!(
                "has {held} held and {sold} sold, but orders claim {claimed_held} and {claimed_sold}"
            ));
        }
        if last_moved != sums.loose_end {
            problem("has rows in the ledger that do not form one chain".into());
        }
    })
    .await?;
    Ok(findings)
}
