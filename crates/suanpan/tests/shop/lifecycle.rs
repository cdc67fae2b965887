//! Every pair of order status and event, through the running shop.

use crate::*;

const STATUSES: [&str; 5] = ["unpaid", "paid", "shipped", "completed", "closed"];

async fn order_in(status: &str, shop: &Shop, member: &Member, sku: &str) -> (String, String) {
    let order_no = member.order(&[(sku, 1)], 100).await;
    let spare_attempt = member.prepare(&order_no).await;
    if status == "closed" {
        member.act(&order_no, "cancel").await.ok();
    } else if status != "unpaid" {
        member.pay(&order_no).await;
    }
    if matches!(status, "shipped" | "completed") {
        shop.ship(&order_no).await;
    }
    if status == "completed" {
        member.act(&order_no, "confirm-receipt").await.ok();
    }
    (order_no, spare_attempt)
}

#[tokio::test]
async fn every_request_in_every_status() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 100).await, shop.member().await);
    // The status afterwards, from each of STATUSES. A dash leaves the order exactly as it was.
    for (request, outcomes) in [
        ("money arrives", ["paid", "-", "-", "-", "-"]),
        ("cancel", ["closed", "-", "-", "-", "-"]),
        ("close", ["closed", "-", "-", "-", "-"]),
        ("ship", ["-", "shipped", "-", "-", "-"]),
        ("confirm-receipt", ["-", "-", "completed", "-", "-"]),
        ("address", ["unpaid", "paid", "-", "-", "-"]),
    ] {
        for (status, outcome) in STATUSES.into_iter().zip(outcomes) {
            let (order_no, attempt) = order_in(status, &shop, &member, &sku).await;
            let (before, path) = (member.read(&order_no).await, format!("/orders/{order_no}/{request}"));
            let reply = match request {
                "money arrives" => member.pay_at_provider(&attempt, json!({"late": true})).await,
                "close" => shop.staff.post(&path, json!({})).await,
                "ship" => shop.staff.post(&path, json!({"carrier": "local"})).await,
                "address" => shop.staff.put(&path, Member::address("江苏省")).await,
                _ => member.act(&order_no, request).await,
            };
            let after = member.read(&order_no).await;
            let refused = outcome == "-" && request != "money arrives";
            assert_eq!(
                reply.code(),
                if refused { "invalid_transition" } else { "ok" },
                "{request} when {status}"
            );
            match outcome {
                "-" => assert_eq!(after, before, "{request} when {status}"),
                _ => assert_eq!(
                    (after.text("status"), after.number("version")),
                    (outcome, before.number("version") + 1)
                ),
            }
        }
    }
    shop.balanced().await;
}

#[tokio::test]
async fn every_deadline_in_every_status() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 100).await, shop.member().await);
    let orders = join_all(STATUSES.map(|status| order_in(status, &shop, &member, &sku))).await;
    for (wait, expected) in [
        (30 * MINUTE, ["closed", "paid", "shipped", "completed", "closed"]),
        (10 * DAY, ["closed", "paid", "completed", "completed", "closed"]),
    ] {
        shop.advance(wait).await;
        let statuses = async || join_all(orders.iter().map(|(order_no, _)| member.status(order_no))).await;
        eventually("the statuses", expected, statuses).await;
        shop.balanced().await;
        assert_eq!(statuses().await, expected);
    }
}

#[tokio::test]
async fn paying_against_cancelling_ends_paid_or_closed_with_the_money_right() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 100).await, shop.member().await);
    let mut sold = 0;
    for _ in 0..25 {
        let order_no = member.order(&[(&sku, 1)], 100).await;
        let attempt = member.prepare(&order_no).await;
        let (cancelled, _, _) = tokio::join!(
            member.act(&order_no, "cancel"),
            member.pay_at_provider(&attempt, json!({"late": true})),
            member.act(&order_no, "payments/sync"),
        );
        let (status, refunded) = if cancelled.is_ok() { ("closed", 100) } else { ("paid", 0) };
        assert_eq!(member.status(&order_no).await, status);
        eventually("the provider's books", (100, refunded), async || shop.provider_books(&attempt).await)
            .await;
        sold += i64::from(status == "paid");
    }
    shop.balanced().await;
    assert_eq!((shop.stock(&sku).await, member.points().await), ((100 - sold, 0), sold));
}
