//! A service that holds something for a checkout, and lets go only on the order's word.

use contracts::{topics::Subscription, *};
use kernel::{Ids, Result, time::MINUTE};

use crate::{Context, Handler, Sweep, Workers};

/// Younger holds are left to their events.
const OLD_AFTER: i64 = 5 * MINUTE;

pub trait Holder: Clone + Send + Sync + 'static {
    /// Finds the numbers of the orders that have something held. Its `$2` is an order number to stay below.
    const HOLDS: Sweep;

    fn context(&self) -> &Context;

    /// Moves the books to what each order says, unless they are at its version already. Orders come by number.
    fn follow(self, orders: Vec<Order>) -> impl Future<Output = Result<()>> + Send;

    /// For checkouts that failed, by number. It leaves a mark, so that a late hold is refused.
    fn release(self, order_nos: Vec<i64>) -> impl Future<Output = Result<()>> + Send;
}

impl Workers {
    pub fn hold<H: Holder>(
        &mut self,
        holder: &H,
        changes: Subscription<OrderChanged>,
        failures: Subscription<Release>,
    ) {
        self.sweeps.push((
            changes.0.service,
            H::HOLDS,
            |now| Ids::first_at(now - OLD_AFTER),
            Handler::each(holder, ask_the_order),
        ));
        self.consume(
            changes,
            Handler::batch(holder, |holder, batch| holder.follow(OrderChanged::latest(batch))),
        );
        self.consume(failures, Handler::batch(holder, release_all));
    }
}

async fn release_all(holder: impl Holder, releases: Vec<Release>) -> Result<()> {
    let mut order_nos: Vec<_> = releases.iter().map(|release| release.order_no).collect();
    order_nos.sort_unstable();
    holder.release(order_nos).await
}

async fn ask_the_order(holder: impl Holder, order_no: i64) -> Result<()> {
    match holder.context().services.checkout().get_checkout_outcome(Ref { id: order_no }).await? {
        CheckoutOutcome { order: Some(order), .. } => holder.follow(vec![order]).await,
        CheckoutOutcome { failed: true, .. } => holder.release(vec![order_no]).await,
        _ => Ok(()),
    }
}
