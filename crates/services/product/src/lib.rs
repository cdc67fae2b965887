//! The catalogue (商品) and its stock (库存).

mod audit;
mod categories;
mod claim;
mod images;
mod ledger;
mod products;
mod search;
mod skus;
mod stock;

use bus::{Context, Workers};
use contracts::topics;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "product", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct ProductService {
    context: Context,
}

impl ProductService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context };
        workers.hold(&service, topics::PRODUCT_ORDER_STATUS, topics::PRODUCT_CHECKOUT_FAILED);
        service
    }
}
