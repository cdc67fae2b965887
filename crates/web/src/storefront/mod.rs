//! What buyers see.

mod account;
mod cart;
mod cashier;
mod catalogue;
mod checkout;
mod orders;

use crate::Routes;

pub(crate) fn routes(sandbox: bool) -> Routes {
    let routes = catalogue::routes()
        .merge(account::routes())
        .merge(cart::routes())
        .merge(checkout::routes())
        .merge(orders::routes());
    if sandbox { routes.merge(cashier::routes()) } else { routes }
}
