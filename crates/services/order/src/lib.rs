//! Orders (订单), from the price of a basket to the last refund. No other service changes one.

mod after_sale;
mod audit;
mod basket;
mod checkout;
mod closing;
mod dispatch;
mod holds;
mod invoices;
mod lifecycle;
mod orders;
mod payment;
mod pricing;
mod refunds;
mod rows;
mod transition;

use std::{ops::Deref, sync::Arc};

use bus::{Context, Handler, Workers};
use contracts::{Service, topics};
use payments::{Provider, sandbox::Sandbox};
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "order", steps: &[include_str!("../migrations/1.sql")] };

pub struct Options {
    pub providers: Vec<Arc<dyn Provider>>,
    /// Present in a sandbox shop, and then also among the providers.
    pub sandbox: Option<Arc<Sandbox>>,
    /// Without a trailing slash. Empty if unknown, which makes return addresses relative.
    pub public_url: String,
    pub fonts: pdf::Fonts,
}

#[derive(Clone)]
pub struct OrderService(Arc<Parts>);

pub struct Parts {
    context: Context,
    options: Options,
}

impl OrderService {
    pub fn new(context: Context, options: Options, workers: &mut Workers) -> Self {
        let service = Self(Arc::new(Parts { context, options }));
        workers
            .consume(topics::ORDER_EXPIRER, Handler::each(&service, |this, due| this.expire(due.order_no)));
        workers.consume(
            topics::ORDER_AUTO_RECEIVER,
            Handler::each(&service, |this, due| this.auto_receive(due.order_no)),
        );
        workers.consume(
            topics::ORDER_REFUNDER,
            Handler::each(&service, |this, due| this.settle_refund(due.refund_id)),
        );
        workers.consume(topics::ORDER_AFTER_SALE_COMMAND, Handler::each(&service, Self::carry_out));
        for (sweep, handler) in [
            (checkout::ABANDONED, Handler::each(&service, Self::abandon_checkout)),
            (closing::EXPIRED, Handler::each(&service, Self::expire)),
            (payment::PENDING, Handler::each(&service, Self::follow_up_payment)),
            (dispatch::DUE_FOR_RECEIPT, Handler::each(&service, Self::auto_receive)),
            (refunds::UNSETTLED, Handler::each(&service, Self::settle_refund)),
            (after_sale::RETURNS_OVERDUE, Handler::each(&service, Self::cancel_overdue_return)),
        ] {
            workers.sweep(Service::Order, sweep, handler);
        }
        workers.prune(checkout::OLD_KEYS);
        service
    }
}

impl Deref for OrderService {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}
