//! Shipping (发货): waybills and tracking. It asks `order` to move; it never changes an order itself.

mod audit;
mod shipments;
mod tracking;

use std::sync::Arc;

use bus::{Context, Handler, Workers};
use carriers::Carrier;
use contracts::Service;
use kernel::{Result, refusal};
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "shipping", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct ShippingService {
    context: Context,
    carriers: Arc<[Box<dyn Carrier>]>,
}

impl ShippingService {
    pub fn new(context: Context, carriers: Vec<Box<dyn Carrier>>, workers: &mut Workers) -> Self {
        let service = Self { context, carriers: carriers.into() };
        workers.sweep(Service::Shipping, shipments::ABANDONED, Handler::each(&service, Self::give_up));
        workers.sweep(Service::Shipping, tracking::UNDER_WAY, Handler::batch(&service, Self::sync_tracking));
        service
    }

    fn carrier(&self, code: &str) -> Result<&dyn Carrier> {
        let carrier = self.carriers.iter().find(|carrier| carrier.code() == code).map(|carrier| &**carrier);
        carrier.ok_or_else(|| {
            refusal!(InvalidInput, "This shop has no carrier {code:?}.", "本店未启用承运商 {code:?}。")
        })
    }
}
