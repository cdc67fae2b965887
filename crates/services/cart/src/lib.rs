//! Carts (购物车). A cart stores SKUs and quantities, never a price.

mod holds;
mod items;
mod merge;

use bus::{Context, Handler, Prune, Rule, Workers};
use contracts::*;
use kernel::{Result, time::DAY};
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "cart", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct CartService {
    context: Context,
}

impl CartService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context };
        workers.consume(topics::CART_CHECKOUT_FAILED, Handler::each(&service, Self::put_back));
        workers.prune(Prune {
            name: "cart-merges",
            keep_for: 90 * DAY,
            delete: "DELETE FROM cart_merges WHERE id IN (SELECT id FROM cart_merges WHERE id < $1 LIMIT $2)",
        });
        workers.prune(Prune {
            name: "cart-holds",
            keep_for: 7 * DAY,
            delete: "DELETE FROM cart_holds
                     WHERE order_no IN (SELECT order_no FROM cart_holds WHERE order_no < $1 LIMIT $2)",
        });
        service
    }
}

const RULES: &[Rule] = &[Rule {
    kind: "cart",
    broken_by:
        "SELECT 'member ' || c.member_id, 'the cart counts ' || c.lines || ' lines, but has ' || COUNT(i.id)
                FROM carts c LEFT JOIN cart_items i ON i.member_id = c.member_id
                GROUP BY c.member_id HAVING c.lines <> COUNT(i.id)",
}];

#[async_trait]
impl Books for CartService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(RULES, None).await
    }

    async fn audit_against_orders(&self, _: OrderStretch) -> Result<Findings> {
        Ok(Findings::default())
    }
}
