//! What one order has of the stock. Placing holds, paying sells, closing releases; each is only
//! a different claim, and the movements are the difference between two claims.

use std::collections::{BTreeMap, BTreeSet};

use contracts::{Order, OrderStatus, Units};
use serde::{Deserialize, Serialize};

use crate::ledger::Movement;

/// For each SKU id, the units held and the units sold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Claim(BTreeMap<i64, (i64, i64)>);

impl Claim {
    pub fn holding(units: &[Units]) -> Self {
        Self::sum(units.iter().map(|units| (units.sku_id, units.quantity, 0)))
    }

    pub fn of(order: &Order) -> Self {
        Self::sum(order.lines.iter().map(|line| match (order.status(), order.paid_at) {
            (OrderStatus::Unpaid, _) => (line.sku_id, line.quantity, 0),
            (_, Some(_)) => (line.sku_id, 0, line.quantity - line.restocked_quantity),
            (_, None) => (line.sku_id, 0, 0),
        }))
    }

    fn sum(shares: impl Iterator<Item = (i64, i64, i64)>) -> Self {
        let mut claim = Self::default();
        for (sku_id, held, sold) in shares.filter(|(_, held, sold)| (*held, *sold) != (0, 0)) {
            let share = claim.0.entry(sku_id).or_default();
            *share = (share.0 + held, share.1 + sold);
        }
        claim
    }

    pub fn shares(&self) -> impl Iterator<Item = (i64, i64, i64)> {
        self.0.iter().map(|(sku_id, (held, sold))| (*sku_id, *held, *sold))
    }

    pub fn movements_to(&self, next: &Self, order_no: i64) -> Vec<Movement> {
        let sku_ids: BTreeSet<_> = self.0.keys().chain(next.0.keys()).collect();
        let movement = |sku_id: &i64| {
            let [before, after] = [self, next].map(|claim| claim.0.get(sku_id).copied().unwrap_or_default());
            let (held, on_hand) = (after.0 - before.0, before.1 - after.1);
            let reason = match (on_hand, held) {
                (..0, _) => "sold",
                (1.., _) => "restocked",
                (0, 1..) => "held",
                (0, _) => "released",
            };
            Movement {
                sku_id: *sku_id,
                on_hand,
                held,
                reason: reason.into(),
                order_no: Some(order_no),
                staff: None,
            }
        };
        sku_ids.into_iter().map(movement).collect()
    }
}
