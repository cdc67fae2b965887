//! Promotions (营销): coupons, offers, flash sales, freight, the home page and post-purchase cards.
//! It keeps the terms and counts their use; `order` does the pricing.

mod audit;
mod cards;
mod claim;
mod conditions;
mod coupons;
mod flash_sales;
mod holds;
mod home;
mod offers;
mod rules;

use bus::{Context, Workers};
use contracts::topics;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "promotion", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct PromotionService {
    context: Context,
}

impl PromotionService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context };
        workers.hold(&service, topics::PROMOTION_ORDER_STATUS, topics::PROMOTION_CHECKOUT_FAILED);
        service
    }
}
