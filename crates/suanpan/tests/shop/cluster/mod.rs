//! Tests that choose their own shape, since they are about processes and servers. They run once.

mod backups;
mod broker;
mod copies;
mod limits;
mod observing;
mod outages;
mod overload;
mod security;
mod stored;

use crate::*;

pub fn shaped(shape: Shape) -> Setup {
    Setup { shape, ..Setup::new(SUANPAN) }
}

pub async fn without_daily_points(setup: Setup) -> Shop {
    let shop = setup.start().await;
    shop.settings(json!({"daily_points": 0})).await;
    shop
}
