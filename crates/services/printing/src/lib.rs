//! A printing works' copy of its customers' orders (印染订单同步), kept equal to the sources that they come from.

mod answers;
mod audit;
mod changes;
mod client;
mod difference;
mod failures;
mod image_path;
mod images;
mod mapping;
mod orders;
mod page;
mod poll;
mod reconcile;
mod resync;
mod sources;
mod timetable;
mod turn;

use std::sync::Arc;

use bus::{Context, Handler, Workers};
use contracts::Service;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "printing", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct PrintingService {
    context: Context,
    http: Arc<client::Http>,
}

impl PrintingService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context, http: Arc::default() };
        workers.sweep(
            Service::Printing,
            timetable::DUE_SOURCES,
            Handler::each(&service, Self::begin_due_work),
        );
        workers.prune(failures::SETTLED);
        service
    }
}
