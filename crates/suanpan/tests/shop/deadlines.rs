//! Expiry and auto-receipt, each by delayed message and by sweep.

use crate::*;

const NEVER: i64 = 300 * DAY;

async fn lose_delayed_messages(shop: &Shop) {
    shop.database("order")
        .run("DELETE FROM bus_outbox WHERE topic IN ('order.expiration', 'order.auto-receipt')")
        .await;
}

#[tokio::test]
async fn delayed_messages_alone_close_and_complete_orders_on_time() {
    let mut shop = shop().await;
    shop.settings(json!({"order_sweep_seconds": NEVER, "auto_receipt_sweep_seconds": NEVER})).await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let (unpaid, shipped) = (member.order(&[(&sku, 1)], 100).await, member.buy(&[(&sku, 1)], 100).await);
    shop.ship(&shipped).await;
    // Deadlines were fixed when they started.
    shop.settings(json!({"payment_timeout_seconds": 1, "auto_receipt_seconds": 1})).await;

    shop.advance(28 * MINUTE).await;
    shop.balanced().await;
    assert_eq!(member.status(&unpaid).await, "unpaid");
    shop.advance(2 * MINUTE).await;
    eventually("the unpaid order", "closed", async || member.status(&unpaid).await).await;

    shop.advance(10 * DAY - HOUR).await;
    shop.balanced().await;
    assert_eq!(member.status(&shipped).await, "shipped");
    shop.advance(HOUR).await;
    eventually("the shipped order", "completed", async || member.status(&shipped).await).await;
    assert_eq!(history(&shop, &shipped).await, ["placed", "paid", "shipped", "auto_received"]);
}

#[tokio::test]
async fn sweeps_alone_close_and_complete_orders_however_overdue() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let (unpaid, shipped) = (member.order(&[(&sku, 1)], 100).await, member.buy(&[(&sku, 1)], 100).await);
    shop.ship(&shipped).await;
    lose_delayed_messages(&shop).await;

    shop.advance(25 * DAY).await;
    eventually("the unpaid order", "closed", async || member.status(&unpaid).await).await;
    eventually("the shipped order", "completed", async || member.status(&shipped).await).await;
    shop.balanced().await;
    assert_eq!(shop.stock(&sku).await, (4, 0));
}

#[tokio::test]
async fn a_delayed_message_that_comes_early_is_scheduled_again() {
    let mut shop = shop().await;
    shop.settings(json!({"order_sweep_seconds": NEVER})).await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 100).await;
    shop.database("order").run("UPDATE bus_outbox SET due_at = 1 WHERE topic = 'order.expiration'").await;
    let later = "bus_outbox WHERE topic = 'order.expiration' AND due_at > 1";
    eventually("the new message", 1, async || shop.database("order").count(later).await).await;
    assert_eq!(member.status(&order_no).await, "unpaid");
    shop.advance(30 * MINUTE).await;
    eventually("the order", "closed", async || member.status(&order_no).await).await;
}

#[tokio::test]
async fn an_unpaid_order_frees_its_stock_once_after_an_outage() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 1).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 100).await;
    shop.advance(5 * MINUTE).await;
    let failed = member.prepare(&order_no).await;
    shop.advance(MINUTE).await;
    let abandoned = member.prepare(&order_no).await;
    assert_ne!(failed, abandoned);

    shop.advance(14 * MINUTE).await;
    shop.kill();
    shop.advance(25 * MINUTE).await;
    shop.start().await;
    eventually("the stock", (1, 0), async || shop.stock(&sku).await).await;
    shop.balanced().await;
    assert_eq!(history(&shop, &order_no).await, ["placed", "expired"]);
    assert_eq!(shop.staff.get(&format!("/skus/{sku}/stock")).await.ok().column("held"), [-1, 1, 0]);
    member.pay_at_provider(&abandoned, json!({})).await.refused(409, "invalid_transition");
}

#[tokio::test]
async fn one_bad_order_does_not_stop_the_sweep() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 50).await, shop.member().await);
    let mut orders = Vec::new();
    for _ in 0..50 {
        orders.push(member.order(&[(&sku, 1)], 100).await);
    }
    lose_delayed_messages(&shop).await;
    shop.settings(json!({"order_sweep_seconds": 30 * MINUTE})).await;
    shop.database("order").break_on("UPDATE ON orders", &format!("NEW.order_no = {}", orders[2])).await;

    shop.advance(31 * MINUTE).await;
    let failures = async |shop: &Shop| shop.staff.get("/sweep-failures").await.ok();
    eventually("the stock", (50, 1), async || shop.stock(&sku).await).await;
    eventually("failures", [&*orders[2]], async || failures(&shop).await.column("item_id")).await;
    let failure = failures(&shop).await["items"][0].clone();
    assert_eq!((failure.text("sweep"), failure.number("attempts")), ("unpaid-orders", 1));
    assert!(failure.text("error").contains("planted fault"));

    shop.database("order").mend().await;
    shop.advance(30 * MINUTE).await;
    eventually("the stock", (50, 0), async || shop.stock(&sku).await).await;
    eventually("failures", json!({"items": []}), async || failures(&shop).await).await;
}
