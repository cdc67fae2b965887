//! What a checkout asks of the other services: only those that the basket needs.

use contracts::*;
use futures_util::future::{OptionFuture, join_all};
use kernel::Result;

use crate::basket::Priced;

pub(crate) struct Holds {
    stock: StockHold,
    cart: Option<CartHold>,
    promotions: Option<PromotionHold>,
    points: Option<PointHold>,
}

impl Holds {
    pub fn of(order_no: i64, &Basket { member_id, coupon_id, .. }: &Basket, priced: &Priced) -> Self {
        let (lines, points, items) =
            (&priced.quote.lines, priced.quote.points_spent, priced.cart_items.clone());
        let units = lines.iter().map(|line| Units { sku_id: line.sku_id, quantity: line.quantity }).collect();
        let quota =
            |line: &OrderLine| Some(QuotaUnits { sale_id: line.flash_sale_id?, quantity: line.quantity });
        let quota: Vec<_> = lines.iter().filter_map(quota).collect();
        Self {
            stock: StockHold { order_no, units },
            cart: (!items.is_empty()).then_some(CartHold { order_no, member_id, items }),
            promotions: (coupon_id.is_some() || !quota.is_empty()).then_some(PromotionHold {
                order_no,
                member_id,
                coupon_id,
                quota,
            }),
            points: (points > 0).then_some(PointHold { order_no, member_id, points }),
        }
    }

    /// Asks all at once, and waits for every answer even after a refusal.
    pub async fn take(&self, services: &Directory) -> Result<()> {
        let asked = [
            self.cart.clone().map(|hold| services.cart_holds().hold_cart_items(hold)),
            Some(services.stock().hold_stock(self.stock.clone())),
            self.promotions.clone().map(|hold| services.price_terms().hold_promotions(hold)),
            self.points.map(|hold| services.points().hold_points(hold)),
        ];
        join_all(asked.into_iter().flatten()).await.into_iter().try_for_each(|answer| answer.map(drop))
    }

    /// The outbox will see to it anyway; asking now lets the buyer try again at once.
    pub async fn release(&self, services: &Directory) {
        let release = Release { order_no: self.stock.order_no };
        let asked = [
            self.cart.as_ref().map(|_| services.cart_holds().release_cart_items(release)),
            Some(services.stock().release_stock(release)),
            self.promotions.as_ref().map(|_| services.price_terms().release_promotions(release)),
            self.points.map(|_| services.points().release_points(release)),
        ];
        join_all(asked.map(OptionFuture::from)).await;
    }
}
