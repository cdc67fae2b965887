//! Points and levels.

use crate::*;

async fn entries(member: &Member) -> Vec<i64> {
    member.items("/me/points").await.iter().rev().map(|entry| entry.number("points")).collect()
}

#[tokio::test]
async fn refunds_take_back_earned_points_even_into_debt() {
    let shop = shop().await;
    let (sku, small, member) = (shop.sku(10_000, 20).await, shop.sku(300, 2).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 4)], 40_000).await;
    shop.refund(&member, &order_no, &[(1, 1)]).await;
    eventually("points", 300, async || member.points().await).await;
    member.buy_with(&[(&small, 1)], 0, json!({"points": 300})).await;

    assert_eq!(shop.refund(&member, &order_no, &[(1, 3)]).await["amount"], 30_000);
    shop.balanced().await;
    let me = member.get("/me").await.ok();
    assert_eq!((me.number("points"), me.number("growth")), (-300, 0));
    member.preview(&[(&small, 1)], json!({"points": 1})).await.refused(409, "insufficient_points");
    member.buy(&[(&sku, 5)], 50_000).await;
    eventually("points", 200, async || member.points().await).await;
}

#[tokio::test]
async fn a_refund_returns_spent_points_once_however_its_event_arrives() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(5_000, 5).await, shop.member().await);
    shop.give_points(&member, 500).await;
    // While rows cannot be deleted, the outbox delivers them again and again.
    shop.database("order").break_on("DELETE ON bus_outbox", "OLD.topic = 'order.status.changed'").await;
    let order_no = member.buy_with(&[(&sku, 1)], 4_500, json!({"points": 500})).await;
    let refund = shop.refund(&member, &order_no, &[(1, 1)]).await;
    assert_eq!((refund.number("amount"), refund.number("points")), (4_500, 500));
    shop.advance(5).await;
    eventually("entries", 5, async || entries(&member).await.len()).await;
    shop.database("order").mend().await;
    shop.advance(5).await;
    shop.balanced().await;
    assert_eq!((entries(&member).await, member.points().await), (vec![500, -500, 45, -45, 500], 500));
}

#[tokio::test]
async fn points_expire_oldest_first_and_never_while_held() {
    let mut shop = shop().await;
    shop.settings(json!({"points_life_seconds": 4 * DAY, "payment_timeout_seconds": 7 * DAY})).await;
    shop.settings(json!({"points_per_unit": 0, "growth_per_unit": 0})).await;
    let (sku, member) = (shop.sku(1_000, 5).await, shop.member().await);
    shop.give_points(&member, 100).await;
    shop.advance(2 * DAY).await;
    shop.give_points(&member, 50).await;
    member.buy_with(&[(&sku, 1)], 970, json!({"points": 30})).await;
    let unpaid = member.submit(with(member.basket(&[(&sku, 1)], 980), json!({"points": 20}))).await.ok();
    shop.balanced().await;

    // Of the first 100, 30 were spent and 20 are held.
    shop.advance(2 * DAY + HOUR).await;
    eventually("points", 70, async || member.points().await).await;
    member.act(unpaid.text("order_no"), "cancel").await.ok();
    shop.balanced().await;
    shop.advance(2 * MINUTE).await;
    eventually("points", 50, async || member.points().await).await;
    shop.advance(2 * DAY).await;
    eventually("entries", [100, 50, -30, -50, -20, -50], async || entries(&member).await).await;
    shop.balanced().await;
}

#[tokio::test]
async fn growth_gives_a_level_and_a_refund_takes_it_away() {
    let shop = shop().await;
    shop.create("/levels", json!({"name": "Gold", "growth": 100, "percent_off": 5})).await;
    let (sku, member) = (shop.sku(10_000, 5).await, shop.member().await);
    let price = async || member.preview(&[(&sku, 1)], json!({})).await.ok().number("payable");
    assert_eq!(member.get("/me/standing").await.ok()["next_level"]["name"], "Gold");
    let order_no = member.buy(&[(&sku, 1)], 10_000).await;
    eventually("the price", 9_500, price).await;
    shop.refund(&member, &order_no, &[(1, 1)]).await;
    eventually("the price", 10_000, price).await;
}

#[tokio::test]
async fn points_pay_at_the_shops_rate_and_staff_take_only_free_ones() {
    let shop = shop().await;
    shop.settings(json!({"redeem_points": 10, "redeem_value": 3})).await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    shop.give_points(&member, 1_000).await;
    let order = member.submit(with(member.basket(&[(&sku, 1)], 1), json!({"points": 999}))).await.ok();
    assert_eq!((order.number("points"), order.number("points_spent")), (99, 330));

    let path = format!("/members/{}/points", member.id);
    shop.staff
        .post(&path, json!({"delta": -671, "reason": "a mistake"}))
        .await
        .refused(409, "insufficient_points");
    assert_eq!(
        shop.staff.post(&path, json!({"delta": -670, "reason": "a mistake"})).await.ok()["points"],
        330
    );
    shop.balanced().await;
}
