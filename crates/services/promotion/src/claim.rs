//! What one order has of coupons and quota.

use std::collections::BTreeMap;

use contracts::{Order, OrderStatus, PromotionHold};
use serde::{Deserialize, Serialize};

/// The default is a claim on nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Claim {
    pub member_id: i64,
    pub coupon_id: Option<i64>,
    pub paid: bool,
    /// Units, by sale.
    pub quota: BTreeMap<i64, i64>,
}

impl Claim {
    pub fn holding(hold: &PromotionHold) -> Self {
        let quota = hold.quota.iter().map(|units| (units.sale_id, units.quantity)).collect();
        Self { member_id: hold.member_id, coupon_id: hold.coupon_id, paid: false, quota }
    }

    /// Everything comes back when an order closes without having shipped, whether unpaid or refunded.
    pub fn of(order: &Order) -> Self {
        if !concerns(order) || order.status() == OrderStatus::Closed && order.shipped_at.is_none() {
            return Self::default();
        }
        let quota =
            order.lines.iter().filter_map(|line| Some((line.flash_sale_id?, line.quantity))).collect();
        Self { member_id: order.member_id, coupon_id: order.coupon_id, paid: order.paid_at.is_some(), quota }
    }
}

pub(crate) fn concerns(order: &Order) -> bool {
    order.coupon_id.is_some() || order.lines.iter().any(|line| line.flash_sale_id.is_some())
}
