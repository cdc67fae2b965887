//! Placing an order: everything is held, or nothing is.

use crate::*;

#[tokio::test]
async fn a_rush_never_oversells() {
    let shop = shop().await;
    let (sku, members) = (shop.sku(1_000, 5).await, shop.members(100).await);
    let coupon = shop.coupon(json!({"amount": 100})).await;
    let baskets = join_all(members.iter().map(async |member| {
        shop.give_points(member, 50).await;
        with(
            member.basket(&[(&sku, 1)], 850),
            json!({"coupon_id": member.claim(&coupon).await, "points": 50}),
        )
    }))
    .await;

    let replies = join_all(members.iter().zip(baskets).map(|(member, basket)| member.submit(basket))).await;

    assert_eq!(tally(&replies), "5 ok, 95 out_of_stock");
    assert_eq!(shop.stock(&sku).await, (5, 5));
    assert_eq!(shop.staff.get(&format!("/skus/{sku}")).await.ok()["available"], 0);
    for (member, reply) in members.iter().zip(&replies) {
        let (me, coupons) = (member.get("/me").await.ok(), member.get("/me/coupons").await.ok());
        let has = (me.number("points"), me.number("points_held"), coupons["items"][0].text("status"));
        assert_eq!(has, if reply.is_ok() { (50, 50, "held") } else { (50, 0, "usable") });
    }
    shop.balanced().await;
}

#[tokio::test]
async fn buyers_refused_in_a_rush_keep_their_carts_and_hold_nothing() {
    let shop = shop().await;
    let (plenty, scarce, members) =
        (shop.sku(100, 100).await, shop.sku(1_000, 2).await, shop.members(12).await);
    let mut baskets = Vec::new();
    for (position, member) in members.iter().enumerate() {
        let mut lines = [member.add_to_cart(&plenty, 1).await, member.add_to_cart(&scarce, 1).await];
        // Opposite orders of lines would deadlock, were SKUs not locked in a fixed order.
        lines.rotate_left(position % 2);
        baskets.push(member.cart_basket(&[&lines[0], &lines[1]], 1_100));
    }
    let replies =
        join_all(members.iter().zip(&baskets).map(|(member, basket)| member.submit(basket.clone()))).await;
    assert_eq!(tally(&replies), "2 ok, 10 out_of_stock");
    assert_eq!((shop.stock(&plenty).await, shop.stock(&scarce).await), ((100, 2), (2, 2)));
    for (member, reply) in members.iter().zip(&replies) {
        assert_eq!(member.get("/cart").await.ok().list("items").len(), if reply.is_ok() { 0 } else { 2 });
    }
    shop.balanced().await;
}

#[tokio::test]
async fn a_repeated_submit_is_one_order_and_other_content_is_a_conflict() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(6_000, 10).await, shop.member().await);
    shop.give_points(&member, 1_000).await;
    let more =
        json!({"coupon_id": member.claim(&shop.coupon(json!({"amount": 1_500})).await).await, "points": 500});
    let basket = with(member.cart_basket(&[&member.add_to_cart(&sku, 2).await], 10_000), more);
    let mut replies = join_all((0..3).map(|_| member.submit_as("key", basket.clone()))).await;
    for _ in 0..2 {
        replies.push(member.submit_as("key", basket.clone()).await);
    }
    let order_no = replies[0].ok()["order_no"].clone();
    assert!(replies.iter().all(|reply| reply.ok()["order_no"] == order_no));
    assert_eq!(member.get("/orders").await.ok().column("order_no"), [order_no]);
    assert_eq!(shop.stock(&sku).await, (10, 2));

    assert_eq!(shop.staff.get("/coupons").await.ok().column("used"), [1]);
    assert_eq!(member.get("/me").await.ok()["points_held"], 500);

    let mut altered = basket;
    altered["address_id"] = member.post("/me/addresses", Member::address("江苏省")).await.ok()["id"].clone();
    member.submit_as("key", altered).await.refused(409, "idempotency_conflict");

    let other = shop.member().await;
    other.submit_as("key", other.basket(&[(&sku, 1)], 6_000)).await.ok();
    shop.balanced().await;
}

#[tokio::test]
async fn a_cart_line_is_ordered_once_whatever_the_key() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(500, 100).await, shop.member().await);
    let basket = member.cart_basket(&[&member.add_to_cart(&sku, 2).await], 1_000);
    let replies = join_all((0..8).map(|_| member.submit(basket.clone()))).await;
    assert_eq!(tally(&replies), "7 cart_changed, 1 ok");
    assert_eq!(shop.stock(&sku).await, (100, 2));
    shop.balanced().await;
    assert_eq!(member.get("/cart").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn units_added_during_a_checkout_are_never_lost() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(0, 1_000).await, shop.member().await);
    for _ in 0..20 {
        let basket = member.cart_basket(&[&member.add_to_cart(&sku, 2).await], 0);
        let (order, _) = tokio::join!(member.submit(basket), member.add_to_cart(&sku, 3));
        order.ok();
    }
    shop.balanced().await;
    let in_cart: i64 =
        member.get("/cart").await.ok().list("items").iter().map(|line| line.number("quantity")).sum();
    assert_eq!(1_000 - shop.stock(&sku).await.0 + in_cart, 100);
}

#[tokio::test]
async fn a_changed_price_places_nothing_and_returns_the_new_quote() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(4_000, 10).await, shop.member().await);
    let line = member.add_to_cart(&sku, 2).await;
    assert_eq!(
        member.post("/checkout/preview", member.cart_basket(&[&line], 0)).await.ok()["payable"],
        8_000
    );
    shop.staff.patch(&format!("/skus/{sku}"), json!({"price": 4_600})).await.ok();

    let problem =
        member.submit_as("key", member.cart_basket(&[&line], 8_000)).await.refused(409, "price_changed");
    assert_eq!(problem["quote"]["payable"], 9_200);
    assert_eq!(shop.stock(&sku).await, (10, 0));
    assert_eq!(member.get("/orders").await.ok()["items"], json!([]));
    // The refusal has freed the key.
    assert_eq!(member.submit_as("key", member.cart_basket(&[&line], 9_200)).await.ok()["payable"], 9_200);
}

#[tokio::test]
async fn a_failure_at_the_last_step_gives_everything_back() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(500, 3).await, shop.member().await);
    let basket = member.cart_basket(&[&member.add_to_cart(&sku, 3).await], 1_500);
    shop.database("order").break_on("INSERT ON orders", "TRUE").await;
    let failed = member.submit_as("key", basket.clone()).await;
    assert!(
        !failed.refused(500, "internal").to_string().contains("planted"),
        "a cause must not reach the buyer"
    );
    assert_eq!(shop.stock(&sku).await, (3, 0));

    shop.database("order").mend().await;
    member.submit_as("key", basket).await.ok();
    shop.balanced().await;
}

#[tokio::test]
async fn a_checkout_cut_off_after_its_holds_is_undone_with_no_ones_help() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(500, 3).await, shop.member().await);
    let line = member.add_to_cart(&sku, 3).await;
    // With the table gone, the saga can neither commit nor give up, as if its process had died.
    shop.database("order").run("ALTER TABLE orders RENAME TO hidden_orders").await;
    member.submit(member.cart_basket(&[&line], 1_500)).await.refused(500, "internal");
    assert_eq!(shop.stock(&sku).await, (3, 3));
    shop.kill();
    shop.database("order").run("ALTER TABLE hidden_orders RENAME TO orders").await;
    shop.advance(15).await;
    shop.start().await;

    shop.balanced().await;
    assert_eq!(shop.stock(&sku).await, (3, 0));
    assert_eq!(member.get("/cart").await.ok().column("id"), [line]);
}

#[tokio::test]
async fn a_live_shop_limits_unpaid_orders_even_when_they_come_together() {
    let shop = Setup::new(SUANPAN).live().start().await;
    let (sku, member) = (shop.sku(100, 100).await, shop.member().await);
    let replies = join_all((0..12).map(|_| member.submit(member.basket(&[(&sku, 1)], 100)))).await;
    assert_eq!(tally(&replies), "5 ok, 7 too_many_unpaid_orders");

    let placed = replies.iter().find(|reply| reply.is_ok()).unwrap().json();
    member.act(placed.text("order_no"), "cancel").await.ok();
    member.order(&[(&sku, 1)], 100).await;
}

#[tokio::test]
async fn a_basket_that_cannot_be_ordered_is_refused_with_its_cause() {
    let shop = shop().await;
    let (sku, member, stranger) = (shop.sku(100, 10_000_000).await, shop.member().await, shop.member().await);
    let dear = shop.sku(999_999_999_999_999, 5).await;
    shop.staff.patch(&format!("/skus/{sku}"), json!({"order_limit": 3})).await.ok();
    let strangers_line = stranger.add_to_cart(&sku, 1).await;
    let mut no_amount = member.basket(&[(&sku, 1)], 0);
    no_amount.as_object_mut().unwrap().remove("expected_payable");
    for (basket, status, code) in [
        (member.basket(&[], 0), 422, "invalid_input"),
        (member.basket(&[(&sku, 0)], 0), 422, "invalid_input"),
        (member.basket(&[(&sku, -1)], -100), 422, "invalid_input"),
        (member.basket(&[(&sku, 1_000_001)], 100_000_100), 422, "invalid_input"),
        (member.basket(&vec![(&*sku, 1); 2_001], 0), 422, "invalid_input"),
        (member.basket(&[(&dear, 2)], 0), 422, "invalid_input"),
        (no_amount, 422, "invalid_input"),
        (member.basket(&[(&sku, 2), (&sku, 2)], 400), 409, "quantity_exceeded"),
        (member.basket(&[("1", 1)], 100), 404, "not_found"),
        (stranger.basket(&[(&sku, 1)], 100), 404, "not_found"),
        (member.cart_basket(&[&strangers_line], 100), 409, "cart_changed"),
    ] {
        member.submit(basket).await.refused(status, code);
    }
    member.post("/orders", member.basket(&[(&sku, 1)], 100)).await.refused(422, "invalid_input");
    assert_eq!(shop.stock(&sku).await.1, 0);
    shop.balanced().await;
}

#[tokio::test]
async fn an_order_may_have_two_thousand_lines() {
    let shop = shop().await;
    let skus: Vec<_> =
        (0..2_000).map(|number| json!({"code": format!("c{number}"), "price": 7, "stock": 2})).collect();
    let product = shop.staff.post("/products", json!({"name": "Beads", "skus": skus})).await.ok();
    let units: Vec<_> = product.list("skus").iter().map(|sku| (sku.text("id"), 2)).collect();
    let member = shop.member().await;
    let order_no = member.buy(&units, 28_000).await;
    assert_eq!(member.read(&order_no).await.list("lines").len(), 2_000);
    shop.balanced().await;
    assert_eq!(shop.stock(units[1_999].0).await, (0, 0));
}
