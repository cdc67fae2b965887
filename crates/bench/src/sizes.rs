//! How the time of a checkout and of an invoice grows with its lines, and how soon a shop answers after it starts.

use std::time::{Duration, Instant};

use testkit::{Fields, Shop, Signal, Value, json};

use crate::{
    measure::{median_ms, memory_mib},
    workloads::Fixture,
};

pub async fn lines(fixture: &Fixture) -> Value {
    let (member, mut figures) = (&fixture.members[0], Vec::new());
    for count in [1, 10, 100, 1_000] {
        let items = &fixture.items[..count];
        let units: Vec<_> = items.iter().map(|item| (&*item.sku_id, 1)).collect();
        let basket = member.basket(&units, items.iter().map(|item| item.price).sum());
        let preview =
            median_ms(11, async || assert!(member.post("/checkout/preview", basket.clone()).await.is_ok()))
                .await;
        let submit = median_ms(11, async || assert!(member.submit(basket.clone()).await.is_ok())).await;
        for (sku, _) in &units[1..] {
            member.add_to_cart(sku, 1).await;
        }
        let add = median_ms(101, async || drop(member.add_to_cart(units[0].0, 1).await)).await;
        figures
            .push(json!({"lines": count, "preview_ms": preview, "submit_ms": submit, "add_to_cart_ms": add}));
    }
    for line in member.get("/cart").await.ok().list("items") {
        member.delete(&format!("/cart/items/{}", line.text("id"))).await.ok();
    }
    json!({"workload": "lines", "figures": figures})
}

pub async fn invoices(shop: &Shop, fixture: &Fixture) -> Value {
    let (member, mut figures) = (&fixture.members[0], Vec::new());
    for count in [3, 600] {
        let (path, mut bytes) = (invoice_path(shop, fixture, count).await, 0);
        let ms = median_ms(11, async || bytes = member.get(&path).await.body.len()).await;
        figures.push(json!({"lines": count, "ms": ms, "bytes": bytes}));
    }
    json!({"workload": "invoice", "figures": figures})
}

/// Issues an invoice of that many lines to the first member.
pub async fn invoice_path(shop: &Shop, fixture: &Fixture, lines: usize) -> String {
    let (member, items) = (&fixture.members[0], &fixture.items[..lines]);
    let units: Vec<_> = items.iter().map(|item| (&*item.sku_id, 1)).collect();
    let order_no = member.buy(&units, items.iter().map(|item| item.price).sum()).await;
    shop.ship(&order_no).await;
    member.act(&order_no, "confirm-receipt").await.ok();
    let invoice =
        member.post("/invoices", json!({"order_nos": [order_no], "title": "示例贸易有限公司"})).await.ok();
    format!("/invoices/{}/pdf", invoice.text("invoice_no"))
}

pub async fn startup(shop: &mut Shop) -> Value {
    for process in &mut shop.processes {
        process.end(Signal::TERM).await;
    }
    let started = Instant::now();
    shop.processes.iter_mut().for_each(testkit::Process::spawn);
    while !shop.api.get("/products").await.is_ok() {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    let first_answer_ms = started.elapsed().as_millis();
    tokio::time::sleep(Duration::from_secs(3)).await;
    json!({"workload": "startup", "first_answer_ms": first_answer_ms, "idle_mib": memory_mib(shop, "VmRSS:")})
}
