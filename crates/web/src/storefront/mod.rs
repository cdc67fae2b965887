//! What buyers see.

mod account;
mod after_sales;
mod cart;
mod catalogue;
mod checkout;
pub(crate) mod guest;
mod joining;
mod orders;
mod paying;
mod promotions;
mod sitemap;

pub(crate) use catalogue::clean_path;

use crate::Routes;

pub(crate) fn routes(sandbox: bool) -> Routes {
    let areas = [
        account::routes,
        after_sales::routes,
        cart::routes,
        catalogue::routes,
        checkout::routes,
        joining::routes,
        orders::routes,
        promotions::routes,
        sitemap::routes,
    ];
    areas.iter().fold(paying::routes(sandbox), |all, area| all.merge(area()))
}
