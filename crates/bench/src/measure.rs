//! One timed run, and the checks that make it count.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream::FuturesUnordered};
use testkit::{Member, Shop, Value, json};

use crate::workloads::{Fixture, Loop};

/// Consumers must have drained this soon after the last answer.
const DRAIN: Duration = Duration::from_secs(1);

pub struct Driven {
    pub figures: Value,
    done: i64,
}

/// [`drive`], with the checks.
pub async fn run(shop: &Shop, fixture: &Fixture, workload: Loop, duration: Duration) -> Value {
    // Past whatever the warm-up left under way.
    tokio::time::sleep(DRAIN).await;
    let first_no = kernel::Ids::first_at(kernel::Clock::System.now());
    let Driven { figures, done } = drive(shop, fixture, workload, duration).await;
    tokio::time::sleep(DRAIN).await;
    let refunded = if let Loop::Refund = workload { "refunded > 0" } else { "refunded = 0" };
    let settled = format!("admin_orders WHERE order_no >= {first_no} AND status = 'paid' AND {refunded}");
    let wanted = if workload.pays_an_order() { done } else { 0 };
    assert_eq!(shop.database("admin").count(&settled).await, wanted, "paid orders in the staff's list");
    assert_eq!(shop.staff.get("/audit").await.ok(), json!({"ok": true, "pending": 0, "problems": []}));
    figures
}

/// Every shopper repeats the work, each time as soon as the last is answered.
pub async fn drive(shop: &Shop, fixture: &Fixture, workload: Loop, duration: Duration) -> Driven {
    let (cpu_before, started) = (cpu_seconds(shop), Instant::now());
    let shopper = async |member: &Member| {
        let mut latencies = Vec::new();
        while started.elapsed() < duration {
            let began = Instant::now();
            workload.once(shop, fixture, member).await;
            latencies.push(began.elapsed());
        }
        latencies
    };
    let mut latencies = fixture.members.iter().map(shopper).collect::<FuturesUnordered<_>>().concat().await;
    let seconds = started.elapsed().as_secs_f64();

    let (done, cpu) = (latencies.len() as f64, cpu_seconds(shop) - cpu_before);
    latencies.sort();
    let percentile = |share: f64| latencies[(done * share).ceil() as usize - 1].as_secs_f64() * 1e3;
    let figures = json!({
        "workload": format!("{workload:?}").to_lowercase(),
        "shoppers": fixture.members.len(),
        "per_second": (done / seconds).round(),
        "p50_ms": rounded(percentile(0.5)),
        "p99_ms": rounded(percentile(0.99)),
        "server_cpu_ms_each": rounded(cpu * 1e3 / done),
        "peak_mib": memory_mib(shop, "VmHWM:"),
    });
    Driven { figures, done: done as i64 }
}

pub async fn seconds<T>(work: impl Future<Output = T>) -> (f64, T) {
    let started = Instant::now();
    let result = work.await;
    (rounded(started.elapsed().as_secs_f64()), result)
}

pub async fn median_ms(times: usize, mut work: impl AsyncFnMut()) -> f64 {
    let mut durations = Vec::new();
    for _ in 0..times {
        let started = Instant::now();
        work().await;
        durations.push(started.elapsed());
    }
    durations.sort();
    rounded(durations[times / 2].as_secs_f64() * 1e3)
}

/// `field` is one of /proc/PID/status.
pub fn memory_mib(shop: &Shop, field: &str) -> f64 {
    sum_over_processes(shop, "status", |status| field_after(status, field, 0) / 1024.0).round()
}

pub fn rounded(figure: f64) -> f64 {
    (figure * 100.0).round() / 100.0
}

fn cpu_seconds(shop: &Shop) -> f64 {
    // User and system time, in hundredths of a second, are the 12th and 13th fields after the name.
    sum_over_processes(shop, "stat", |stat| (field_after(stat, ")", 11) + field_after(stat, ")", 12)) / 100.0)
}

/// Zero where there is no /proc.
fn sum_over_processes(shop: &Shop, file: &str, read: impl Fn(&str) -> f64) -> f64 {
    let contents = shop
        .processes
        .iter()
        .filter_map(|process| std::fs::read_to_string(format!("/proc/{}/{file}", process.id()?)).ok());
    contents.map(|content| read(&content)).sum()
}

fn field_after(text: &str, marker: &str, position: usize) -> f64 {
    text.split_once(marker)
        .and_then(|(_, rest)| rest.split_whitespace().nth(position)?.parse().ok())
        .unwrap_or(0.0)
}
