//! A large book: how fast its feed and snapshots are served, and how fast another shop first syncs it.

use std::{ops::Range, time::Instant};

use rand::RngExt;
use serde::{Deserialize, de::IgnoredAny};
use testkit::{Book, Fields, Setup, Shop, Value, json, record};

use crate::measure::{median_ms, memory_mib, rounded};

const IN_AN_ORDER: i64 = 10;
const IN_A_FILE: i64 = 50_000;
const SNAPSHOTS: usize = 5_000;

/// Parsed no further than counting needs, since the driver shares the cores with the shop.
#[derive(Deserialize)]
struct Page {
    records: Vec<IgnoredAny>,
    next_cursor: String,
    has_more: bool,
}

/// One order has a twentieth of the records, up to the limit of 50,000, and the others have ten each.
pub async fn run(setup: impl Fn() -> Setup, records: i64) -> Value {
    let shop = setup().start().await;
    let book = shop.book("works").await;
    let in_the_largest = (records / 20).min(kernel::limits::BOOK_ORDER_RECORDS as i64);
    let in_small_orders = records - in_the_largest;
    let started = Instant::now();
    for first in (0..in_small_orders).step_by(IN_A_FILE as usize) {
        let file = file(first..in_small_orders.min(first + IN_A_FILE));
        shop.staff.send("POST", "/books/works/import", file).await.ok();
    }
    let import_per_second = per_second(in_small_orders, started);
    book.write("LARGEST", in_small_orders..records).await;

    let feed_per_second = feed(&book, records).await;
    let (p50_ms, p99_ms) = small_snapshots(&book, in_small_orders / IN_AN_ORDER).await;
    assert_eq!(book.snapshot("LARGEST").await.ok().list("records").len() as i64, in_the_largest);
    let largest_ms = median_ms(5, async || assert!(book.snapshot("LARGEST").await.is_ok())).await;
    json!({
        "workload": "records",
        "records": records,
        "import_per_second": import_per_second,
        "feed_per_second": feed_per_second,
        "snapshot": {"records": IN_AN_ORDER, "p50_ms": p50_ms, "p99_ms": p99_ms},
        "largest_snapshot": {"records": in_the_largest, "median_ms": largest_ms},
        "first_sync": first_sync(&setup().start().await, &book, records).await,
    })
}

fn number(order: i64) -> String {
    format!("KD{order:08}")
}

fn file(ids: Range<i64>) -> String {
    let row = |id: i64| {
        contracts::Record(serde_json::from_value(record(id, &number(id / IN_AN_ORDER))).unwrap()).texts()
    };
    let header = Vec::from_iter(row(0).into_keys());
    let rows = ids.map(|id| Vec::from_iter(row(id).into_values()));
    [header].into_iter().chain(rows).map(|cells| cells.join(",") + "\n").collect()
}

fn per_second(count: i64, since: Instant) -> f64 {
    (count as f64 / since.elapsed().as_secs_f64()).round()
}

/// One reader, which confirms each page.
async fn feed(book: &Book, records: i64) -> f64 {
    let (started, mut read) = (Instant::now(), 0);
    let mut page = Page { records: Vec::new(), next_cursor: "0".into(), has_more: true };
    while page.has_more {
        page =
            serde_json::from_slice(&book.get(&format!("?limit=1000&cursor={}", page.next_cursor)).await.body)
                .unwrap();
        read += page.records.len() as i64;
    }
    assert_eq!(read, records);
    per_second(records, started)
}

/// The median and the 99th percentile, in milliseconds, of random orders asked for one at a time.
async fn small_snapshots(book: &Book, orders: i64) -> (f64, f64) {
    let mut latencies = Vec::new();
    for _ in 0..SNAPSHOTS {
        let (number, began) = (number(rand::rng().random_range(0..orders)), Instant::now());
        let reply = book.snapshot(&number).await;
        latencies.push(began.elapsed());
        assert_eq!(reply.ok().list("records").len() as i64, IN_AN_ORDER);
    }
    latencies.sort();
    let percentile = |percent: usize| rounded(latencies[SNAPSHOTS * percent / 100 - 1].as_secs_f64() * 1e3);
    (percentile(50), percentile(99))
}

async fn first_sync(works: &Shop, book: &Book, records: i64) -> Value {
    let url = format!("http://127.0.0.1:{}", book.port);
    let source =
        json!({"name": "works", "url": url, "key": book.key, "poll_seconds": 0, "reconcile_seconds": 0});
    let sync = format!("/printing/sources/{}/sync", works.create("/printing/sources", source).await);
    let (peak_mib_before, started) = (memory_mib(works, "VmHWM:"), Instant::now());
    assert_eq!(works.staff.post(&sync, json!({})).await.ok()["added"], records);
    let figures = json!({
        "per_second": per_second(records, started),
        "peak_mib_before": peak_mib_before,
        "peak_mib": memory_mib(works, "VmHWM:"),
    });
    assert_eq!(works.database("printing").count("printing_jobs").await, records);
    works.balanced().await;
    figures
}
