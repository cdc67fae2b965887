//! Purchases for a long time, with a line of figures for each minute.

use std::time::Duration;

use testkit::{Shop, Value, json, with};

use crate::{
    measure::{self, memory_mib},
    workloads::{Fixture, Loop},
};

pub async fn run(shop: &Shop, fixture: &Fixture, minutes: u16) -> Value {
    for minute in 1..=minutes {
        let figures = measure::drive(shop, fixture, Loop::Purchase, Duration::from_secs(60)).await.figures;
        let wal =
            std::fs::metadata(shop.folder().join("data/suanpan.db-wal")).map_or(0, |file| file.len() >> 20);
        let waiting = shop.database("order").count("bus_outbox").await
            + shop.database("order").count("bus_parked").await;
        let state = json!({"minute": minute, "mib": memory_mib(shop, "VmRSS:"), "wal_mib": wal, "messages_waiting": waiting});
        println!("{}", with(figures, state));
    }
    // The consumers drain first, since one audit of so many orders can outlast the wait for a clean one.
    tokio::time::sleep(Duration::from_secs(1)).await;
    let started = std::time::Instant::now();
    shop.balanced().await;
    json!({"workload": "soak", "orders": shop.database("order").count("orders").await, "audit_seconds": started.elapsed().as_secs()})
}
