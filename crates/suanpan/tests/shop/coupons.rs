//! Coupons: limits, shares, days, and coming back.

use crate::*;

async fn statuses(member: &Member) -> Vec<Value> {
    member.get("/me/coupons").await.ok().column("status")
}

/// The shop's day, that many days from now. Its clock starts at noon, when UTC has the same date.
fn day(shop: &Shop, days: i64) -> String {
    shop.time(days * DAY)[..10].into()
}

#[tokio::test]
async fn a_coupon_limited_to_three_discounts_three_orders() {
    let shop = shop().await;
    let (sku, members) = (shop.sku(5_000, 100).await, shop.members(20).await);
    let coupon = shop.coupon(json!({"amount": 1_000, "total": 3, "per_member": 1})).await;

    let replies = join_all(members.iter().map(async |member| {
        let claim = member.post(&format!("/coupons/{coupon}/claim"), json!({})).await;
        if !claim.is_ok() {
            return claim;
        }
        let basket = with(member.basket(&[(&sku, 1)], 4_000), json!({"coupon_id": claim.json()["id"]}));
        let (first, repeat) =
            tokio::join!(member.submit_as("key", basket.clone()), member.submit_as("key", basket));
        assert_eq!(first.ok()["order_no"], repeat.ok()["order_no"]);
        first
    }))
    .await;

    assert_eq!(tally(&replies), "17 coupon_unavailable, 3 ok");
    assert_eq!(shop.staff.get("/coupons").await.ok().column("used"), [3]);
    assert_eq!(shop.stock(&sku).await, (100, 3));
    shop.balanced().await;
}

#[tokio::test]
async fn claims_that_come_together_keep_to_a_members_limit() {
    let shop = shop().await;
    let (coupon, member) = (shop.coupon(json!({"amount": 1, "per_member": 2})).await, shop.member().await);
    let path = format!("/coupons/{coupon}/claim");
    assert_eq!(
        tally(&join_all((0..8).map(|_| member.post(&path, json!({})))).await),
        "6 coupon_unavailable, 2 ok"
    );
    shop.staff.patch(&format!("/coupons/{coupon}"), json!({"total": 1})).await.refused(422, "invalid_input");
    shop.balanced().await;
}

#[tokio::test]
async fn a_cancelled_orders_coupon_comes_back_usable_or_expired() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(8_000, 10).await, shop.member().await);
    let coupon = shop.coupon(json!({"amount": 1_000, "valid_through": day(&shop, 0)})).await;
    let basket = with(member.basket(&[(&sku, 1)], 7_000), json!({"coupon_id": member.claim(&coupon).await}));
    shop.advance(12 * HOUR - 10 * MINUTE).await;

    for (wait, status) in [(0, "usable"), (20 * MINUTE, "expired")] {
        let order = member.submit(basket.clone()).await.ok();
        assert_eq!(statuses(&member).await, ["held"]);
        shop.advance(wait).await;
        member.act(order.text("order_no"), "cancel").await.ok();
        eventually("the coupon", [status], async || statuses(&member).await).await;
    }
    assert_eq!(member.submit(basket).await.refused(409, "coupon_unavailable")["obstacle"], "expired");
    shop.balanced().await;
}

#[tokio::test]
async fn a_coupon_lasts_through_the_shops_day_however_often_it_is_renamed() {
    let mut shop = shop().await;
    let (sku, member, last_day) = (shop.sku(8_000, 10).await, shop.member().await, day(&shop, 2));
    let coupon =
        shop.coupon(json!({"amount": 1_000, "valid_from": day(&shop, 1), "valid_through": last_day})).await;
    let chosen = json!({"coupon_id": member.claim(&coupon).await});
    assert_eq!(member.preview(&[(&sku, 1)], chosen.clone()).await.json()["obstacle"], "not_started");
    for name in ["One", "Two", "Three"] {
        assert_eq!(
            shop.staff.patch(&format!("/coupons/{coupon}"), json!({"name": name})).await.ok()["valid_through"],
            last_day
        );
    }

    // To 15:59:00Z, and then past 16:00:00Z. The second itself is a unit test of the day's boundary.
    let until_midnight = (16 * HOUR - shop.now()).rem_euclid(DAY) + 2 * DAY;
    shop.advance(until_midnight - MINUTE).await;
    assert_eq!(member.preview(&[(&sku, 1)], chosen.clone()).await.ok()["payable"], 7_000);
    shop.advance(MINUTE).await;
    assert_eq!(member.preview(&[(&sku, 1)], chosen).await.json()["obstacle"], "expired");
    member.post(&format!("/coupons/{coupon}/claim"), json!({})).await.refused(409, "coupon_unavailable");
}

#[tokio::test]
async fn shares_add_up_and_a_coupon_never_pays_freight() {
    let shop = shop().await;
    let (skus, member) = (join_all((0..3).map(|_| shop.sku(2_500, 9))).await, shop.member().await);
    let chosen = async |amount| json!({"coupon_id": member.claim(&shop.coupon(json!({"amount": amount})).await).await});

    let units: Vec<_> = skus.iter().map(|sku| (&**sku, 1)).collect();
    let order = member.read(&member.buy_with(&units, 5_500, chosen(2_000).await).await).await;
    assert_eq!(
        order.list("lines").iter().map(|line| line.number("coupon_discount")).collect::<Vec<_>>(),
        [667, 667, 666]
    );

    shop.create("/freight-templates", flat_freight(800)).await;
    let quote = member.preview(&[(&shop.sku(3_000, 1).await, 1)], chosen(5_000).await).await.ok();
    assert_eq!(
        (quote.number("discount"), quote.number("freight"), quote.number("payable")),
        (3_000, 800, 800)
    );
    shop.balanced().await;
}

#[tokio::test]
async fn the_preview_says_why_a_coupon_cannot_be_used() {
    let shop = shop().await;
    let (sku, member, stranger) = (shop.sku(10_000, 10).await, shop.member().await, shop.member().await);
    for terms in [
        json!({"amount": 100, "min_spend": 10_001}),
        json!({"percent_off": 50, "cap": 3_000}),
        json!({"amount": 100, "scope": {"product_ids": ["1"]}}),
        json!({"percent_off": 10, "min_spend": 10_000}),
    ] {
        member.claim(&shop.coupon(terms).await).await;
    }

    let choices = json!({"items": member.preview(&[(&sku, 1)], json!({})).await.ok()["coupons"]});
    assert_eq!(choices.column("saving"), [3_000, 1_000, 0, 0]);
    assert_eq!(
        choices.column("obstacle"),
        [Value::Null, Value::Null, json!("out_of_scope"), json!("below_min_spend")]
    );
    assert_eq!(statuses(&member).await, ["usable"; 4]);
    stranger
        .preview(&[(&sku, 1)], json!({"coupon_id": choices["items"][0]["id"]}))
        .await
        .refused(404, "not_found");
}
