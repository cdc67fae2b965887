//! The catalogue (商品) and its stock (库存).

mod audit;
mod brands;
mod categories;
mod claim;
mod export;
mod images;
mod import;
mod ledger;
mod listings;
mod products;
mod revision;
mod search;
mod skus;
mod stock;

use std::sync::Arc;

use bus::{Context, Workers};
use contracts::topics;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "product", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct ProductService {
    context: Context,
    index: Arc<search::Index>,
}

impl ProductService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context, index: Arc::default() };
        service.tend_imports(workers);
        workers.hold(&service, topics::PRODUCT_ORDER_STATUS, topics::PRODUCT_CHECKOUT_FAILED);
        service
    }
}
