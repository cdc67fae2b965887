//! After any mix of upstream edits, polls, failed polls, resyncs and restarts, a last poll leaves the copy equal
//! to its source. `SUANPAN_TEST_SEEDS=100..200` tries other mixes.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
};

use axum::{
    Router,
    http::{StatusCode, Uri},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

const NUMBERS: [&str; 4] = ["A", "B", "C", "D"];
const IDS: i64 = 14;
const STEPS: usize = 60;

/// Passes calls on to a book. Once its allowance is used up, each answer breaks off halfway.
async fn unreliable_way_to(book: Book, allowance: Arc<AtomicI64>) -> String {
    serve(Router::new().fallback(async move |uri: Uri| {
        let reply = book.get(uri.to_string().trim_start_matches("/api/v1/records")).await;
        let length = reply.body.len() / if allowance.fetch_sub(1, Relaxed) > 0 { 1 } else { 2 };
        (StatusCode::from_u16(reply.status).unwrap(), reply.body.slice(..length))
    }))
    .await
}

/// Records are added, changed, dropped and taken over from other orders, and customers change.
async fn edit(book: &Book, orders: &mut BTreeMap<&str, Value>, number: &'static str, chance: &mut StdRng) {
    let taken: Vec<_> = orders
        .iter()
        .filter(|(other, _)| **other != number)
        .flat_map(|(_, order)| order.list("records").iter().map(|record| record.number("ID")))
        .collect();
    let customer = if chance.random_bool(0.8) { "K1" } else { "K2" };
    let mut records = Vec::new();
    for id in (1..=IDS).filter(|id| !taken.contains(id)) {
        if chance.random_bool(0.4) {
            let quantity = ["1.00", "2.00"].choose(chance).unwrap();
            records.push(with(with_quantity(id, number, quantity), json!({"KhID": customer})));
        }
    }
    let order = match records.is_empty() || chance.random_bool(0.2) {
        true => json!({"status": if chance.random() { "cancelled" } else { "deleted" }, "records": []}),
        false => json!({"status": "active", "records": records}),
    };
    book.replace(number, order.clone()).await.ok();
    orders.insert(number, order);
}

async fn converges(upstream: &Shop, works: &mut Shop, seed: u64) {
    let (book, allowance) = (upstream.book(&format!("book {seed}")).await, Arc::new(AtomicI64::new(0)));
    let url = unreliable_way_to(book.clone(), allowance.clone()).await;
    let (mut chance, mut orders) = (StdRng::seed_from_u64(seed), BTreeMap::new());
    let settings = json!({"url": url, "key": book.key, "page_size": chance.random_range(1..=6)});
    let mut source = Source::add(works, settings).await;
    let restart_at = chance.random_range(0..STEPS);

    for step in 0..STEPS {
        let number = *NUMBERS.choose(&mut chance).unwrap();
        allowance.store(if chance.random_bool(0.5) { i64::MAX } else { chance.random_range(0..4) }, Relaxed);
        match chance.random_range(0..10) {
            _ if step == restart_at => {
                let calls_left = i64::MAX - chance.random_range(1..=3);
                allowance.store(i64::MAX, Relaxed);
                let well_begun = eventually("the poll", true, async || allowance.load(Relaxed) <= calls_left);
                tokio::select! {
                    _ = source.post("/sync", json!({"start_over": true})) => {}
                    () = well_begun => {}
                }
                let name = if Shape::from_env() == Shape::Split { "printing" } else { "shop" };
                works.process(name).kill();
                works.start().await;
                // Past the lease of the poll that was cut short.
                works.advance(11).await;
                source.staff = works.staff.at(works.http.port);
            }
            0..5 => edit(&book, &mut orders, number, &mut chance).await,
            5..8 => assert_ne!(source.sync().await.status, 500, "seed {seed}"),
            8 => assert_ne!(source.resync(number).await.status, 500, "seed {seed}"),
            _ => drop(tokio::join!(
                source.sync(),
                source.resync(number),
                edit(&book, &mut orders, number, &mut chance)
            )),
        }
    }

    allowance.store(i64::MAX, Relaxed);
    source.sync().await.ok();
    for (number, order) in orders {
        let seen = json!({"status": source.order(number).await["status"], "records": source.jobs(number, "raw").await});
        assert_eq!(seen, order, "seed {seed}, order {number}");
    }
    assert_eq!(source.failures().await, [] as [Value; 0], "seed {seed}");
}

#[tokio::test]
async fn a_last_poll_leaves_the_copy_equal_to_its_source() {
    let upstream = Setup { shape: Shape::Sqlite, ..Setup::new(SUANPAN) }.start().await;
    let mut works = shop().await;
    let seeds = std::env::var("SUANPAN_TEST_SEEDS").unwrap_or("10..14".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        converges(&upstream, &mut works, seed).await;
    }
    works.balanced().await;
}
