//! Coupons and offers, in words.

use kernel::Text;

use crate::prelude::*;

impl Page {
    pub fn coupon_worth(&self, coupon: &Coupon) -> String {
        if coupon.percent_off > 0 { format!("−{}%", coupon.percent_off) } else { self.money(coupon.amount) }
    }

    pub fn coupon_terms(&self, coupon: &Coupon) -> String {
        let (least, most) = (self.money(coupon.min_spend), self.money(coupon.cap));
        let is_scoped = coupon.scope.as_ref().is_some_and(|scope| *scope != Scope::default());
        self.joined(
            [
                Some(if coupon.min_spend > 0 {
                    text!("From {least}", "满 {least} 可用")
                } else {
                    text!("No minimum", "无门槛")
                }),
                (coupon.cap > 0).then(|| text!("At most {most}", "最多减 {most}")),
                is_scoped.then(|| text!("Selected products", "限指定商品")),
                coupon.valid_from.as_ref().map(|day| text!("From {day}", "{day} 起生效")),
                coupon.valid_through.as_ref().map(|day| text!("Through {day}", "有效期至 {day}")),
            ]
            .into_iter()
            .flatten(),
        )
    }

    pub fn tiers(&self, offer: &Offer) -> String {
        self.joined(offer.tiers.iter().map(|&Tier { from, off }| match offer.kind() {
            OfferKind::Ladder => text!("{off}% off from {from} units", "满 {from} 件减 {off}%"),
            OfferKind::SpendAndSave => {
                let (from, off) = (self.money(from), self.money(off));
                text!("{off} off from {from}", "满 {from} 减 {off}")
            }
        }))
    }

    fn joined(&self, parts: impl Iterator<Item = Text>) -> String {
        parts.map(|part| self.say(&part).to_owned()).collect::<Vec<_>>().join(" · ")
    }
}
