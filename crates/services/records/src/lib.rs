//! Order records for ERPs (订单记录): books, the keys that read them, their feed and their snapshots.

mod audit;
mod books;
mod draft;
mod feed;
mod import;
mod keys;
mod plan;
mod publish;
mod shop_book;
mod snapshot;

use bus::{Context, Handler, Workers};
use contracts::topics;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "records", steps: &[include_str!("../migrations/1.sql")] };

/// The most rows that are read on a request's own thread, or written in one transaction.
const CHUNK: usize = 1_000;

#[derive(Clone)]
pub struct RecordsService {
    context: Context,
}

impl RecordsService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context };
        workers.consume(topics::RECORDS_ORDER_STATUS, Handler::batch(&service, Self::follow_orders));
        service
    }
}
