//! The back office (管理端): staff, settings, the order projection and the audit.

mod audit;
mod export;
mod log;
mod projection;
mod roles;
mod sales;
mod search;
mod settings;
mod staff;

use bus::{Context, Handler, Workers};
use contracts::topics;
pub use staff::FIRST_LOGIN;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "admin", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct AdminService {
    context: Context,
}

impl AdminService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context };
        workers.consume(topics::ADMIN_ORDER_STATUS, Handler::batch(&service, Self::follow_orders));
        service
    }
}
