//! The end-to-end suite. It drives real processes over HTTP, in the shape that `SUANPAN_TEST_SHAPE` names.

mod after_sales;
mod api;
mod audit;
mod boundaries;
mod cards;
mod catalogue;
mod chain;
mod checkout;
mod cluster;
mod command_line;
mod coupons;
mod deadlines;
mod imports;
mod invoices;
mod lifecycle;
mod loyalty;
mod mail;
mod manual;
mod members;
mod messages;
mod pages;
mod payment;
mod pricing;
mod printing;
mod providers;
mod records;
mod reports;
mod shipping;
mod staff;

use std::collections::BTreeMap;

pub use futures_util::future::join_all;
pub use testkit::*;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const SUANPAN: &str = env!("CARGO_BIN_EXE_suanpan");

/// A sandbox shop without daily points, so that balances show only what a test did.
pub async fn shop() -> Shop {
    let shop = Setup::new(SUANPAN).start().await;
    shop.settings(json!({"daily_points": 0})).await;
    shop
}

/// How many replies had each code, such as `5 ok, 95 out_of_stock`.
pub fn tally(replies: &[Reply]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    replies.iter().for_each(|reply| *counts.entry(reply.code()).or_default() += 1);
    counts.iter().map(|(code, count)| format!("{count} {code}")).collect::<Vec<_>>().join(", ")
}

/// The events in an order's history.
pub async fn history(shop: &Shop, order_no: &str) -> Vec<Value> {
    shop.staff.get(&format!("/orders/{order_no}/history")).await.ok().column("event")
}

/// The exit code of a command, and everything printed.
pub fn run(args: &[impl AsRef<std::ffi::OsStr>]) -> (i32, String) {
    run_program(SUANPAN, args)
}

/// A freight template with one fee for any parcel.
pub fn flat_freight(fee: i64) -> Value {
    json!({"name": "Freight", "basis": "piece", "first_size": 1, "first_fee": fee, "step_size": 1, "step_fee": 0})
}
