//! The five steps of a price, and holding what they use.

use crate::*;

#[tokio::test]
async fn every_step_applies_in_its_order() {
    let shop = shop().await;
    let teas = shop.create("/categories", json!({"name": "Tea"})).await;
    let green = shop.create("/categories", json!({"name": "Green", "parent_id": teas})).await;
    let skus = json!([{"code": "tea", "price": 10_000, "stock": 9, "weight_grams": 600}]);
    let tea =
        shop.staff.post("/products", json!({"name": "Tea", "category_id": green, "skus": skus})).await.ok();
    let (tea, cup, member) = (tea["skus"][0].text("id"), shop.sku(5_000, 9).await, shop.member().await);
    shop.create("/levels", json!({"name": "Everyone", "growth": 0, "percent_off": 10})).await;
    shop.flash_sale(&cup, 3_000, 5, 2).await;
    let offer = |name, kind, scope, tiers| {
        shop.create("/offers", json!({"name": name, "kind": kind, "scope": scope, "tiers": tiers}))
    };
    offer(
        "Three teas",
        "ladder",
        json!({"category_ids": [teas]}),
        json!([{"from": 2, "off": 5}, {"from": 3, "off": 20}]),
    )
    .await;
    offer("Small", "spend_and_save", json!({}), json!([{"from": 10_000, "off": 500}])).await;
    offer(
        "Big",
        "spend_and_save",
        json!({}),
        json!([{"from": 27_000, "off": 2_760}, {"from": 30_000, "off": 9_000}]),
    )
    .await;
    let by_weight = json!({"regions": ["浙江"], "basis": "weight", "first_size": 1_000, "step_size": 500, "step_fee": 200});
    shop.create("/freight-templates", with(flat_freight(600), by_weight)).await;
    shop.create("/freight-templates", with(flat_freight(9_900), json!({"free_from": 1}))).await;
    shop.staff
        .post("/freight-templates", with(flat_freight(1), json!({"regions": ["浙江省"]})))
        .await
        .refused(409, "already_exists");
    shop.give_points(&member, 1_000).await;
    let more = json!({"coupon_id": member.claim(&shop.coupon(json!({"percent_off": 10})).await).await, "points": 1_000});

    let order = member.read(&member.buy_with(&[(tea, 3), (&cup, 2)], 22_356, more).await).await;

    let figures = |line: &Value| {
        ["unit_price", "offer_discount", "coupon_discount", "points", "payable"].map(|it| line.number(it))
    };
    assert_eq!(figures(&order["lines"][0]), [9_000, 5_400 + 2_160, 1_944, 783, 16_713]);
    assert_eq!(figures(&order["lines"][1]), [3_000, 600, 540, 217, 4_643]);
    assert_eq!(
        (order.number("goods"), order.number("freight"), order.number("points_earned")),
        (33_000, 1_000, 213)
    );
    shop.balanced().await;
    assert_eq!(member.points().await, 213);

    // The member's flash limit is used up, and the cart agrees with the preview.
    member.add_to_cart(&cup, 3).await;
    assert_eq!(member.get("/cart").await.ok()["payable"], 13_000);
    let elsewhere =
        json!({"address_id": member.post("/me/addresses", Member::address("新疆")).await.ok()["id"]});
    assert_eq!(member.preview(&[(&cup, 3)], elsewhere).await.ok()["payable"], 13_000);
}

#[tokio::test]
async fn a_flash_sale_keeps_to_its_quota_in_a_rush_and_gets_it_back() {
    let mut shop = shop().await;
    let (sku, members) = (shop.sku(1_000, 100).await, shop.members(12).await);
    let sale = shop.flash_sale(&sku, 100, 5, 1).await;
    let taken = async |shop: &Shop| shop.api.get("/flash-sales").await.ok().column("taken");

    let twice = members.iter().chain(&members);
    let replies = join_all(twice.map(|member| member.submit(member.basket(&[(&sku, 1)], 100)))).await;

    let mut winners: Vec<_> = replies
        .iter()
        .filter(|reply| reply.is_ok())
        .map(|reply| reply.json()["member_id"].to_string())
        .collect();
    winners.sort();
    winners.dedup();
    let won = winners.len() as i64;
    assert!(
        replies.iter().all(|reply| ["ok", "price_changed", "quantity_exceeded"].contains(&&*reply.code()))
    );
    assert_eq!(
        (won, taken(&shop).await, shop.stock(&sku).await),
        (5, vec![json!(5)], (100, 5)),
        "{}",
        tally(&replies)
    );
    shop.staff.delete(&format!("/flash-sales/{sale}")).await.refused(409, "in_use");

    shop.advance(30 * MINUTE).await;
    eventually("the quota", [0], async || taken(&shop).await).await;
    shop.balanced().await;
    shop.advance(DAY).await;
    assert_eq!(members[0].preview(&[(&sku, 1)], json!({})).await.ok()["payable"], 1_000);
}

#[tokio::test]
async fn one_coupon_or_one_balance_serves_one_of_many_checkouts() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 100).await, shop.member().await);
    shop.give_points(&member, 150).await;
    let coupon_id = member.claim(&shop.coupon(json!({"amount": 100})).await).await;

    for (more, outcome) in [
        (json!({"coupon_id": coupon_id}), "7 coupon_unavailable, 1 ok"),
        (json!({"points": 100}), "7 insufficient_points, 1 ok"),
    ] {
        let basket = with(member.basket(&[(&sku, 1)], 900), more);
        assert_eq!(tally(&join_all((0..8).map(|_| member.submit(basket.clone()))).await), outcome);
    }
    assert_eq!((shop.stock(&sku).await, member.get("/me").await.ok().number("points_held")), ((100, 2), 100));
    shop.balanced().await;
}

#[tokio::test]
async fn a_checkout_refused_at_any_one_hold_leaves_nothing_held() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 5).await, shop.member().await);
    shop.give_points(&member, 100).await;
    shop.flash_sale(&sku, 500, 1, 1).await;
    let more =
        json!({"coupon_id": member.claim(&shop.coupon(json!({"amount": 100})).await).await, "points": 100});
    let basket = with(member.cart_basket(&[&member.add_to_cart(&sku, 1).await], 300), more);

    for (service, change, condition) in [
        ("member", "UPDATE ON members", "NEW.points_held > 0"),
        ("promotion", "UPDATE ON promotion_flash_sales", "NEW.taken > 0"),
        ("product", "UPDATE ON product_skus", "NEW.held > 0"),
        ("order", "INSERT ON orders", "TRUE"),
    ] {
        shop.database(service).break_on(change, condition).await;
        member.submit(basket.clone()).await.refused(500, "internal");
        assert_eq!(
            (shop.stock(&sku).await, member.get("/me").await.ok().number("points_held")),
            ((5, 0), 0),
            "{service}"
        );
        assert_eq!(member.get("/me/coupons").await.ok().column("status"), ["usable"], "{service}");
        assert_eq!(shop.api.get("/flash-sales").await.ok().column("taken"), [0], "{service}");
        shop.database(service).mend().await;
    }
    member.submit(basket).await.ok();
    shop.balanced().await;
}

#[tokio::test]
async fn old_holds_follow_the_orders_word_when_its_events_are_lost() {
    let mut shop = shop().await;
    shop.settings(json!({"payment_timeout_seconds": DAY})).await;
    let (sku, member) = (shop.sku(1_000, 5).await, shop.member().await);
    shop.give_points(&member, 200).await;
    let (coupon, mut orders) = (shop.coupon(json!({"amount": 100})).await, Vec::new());
    for _ in 0..2 {
        let more = json!({"coupon_id": member.claim(&coupon).await, "points": 100});
        orders.push(member.submit(with(member.basket(&[(&sku, 1)], 800), more)).await.ok());
    }
    shop.balanced().await;
    let close = format!(
        "UPDATE orders SET status = 'closed', closed_at = 1, version = 2 WHERE order_no = {}",
        orders[0].text("order_no")
    );
    shop.database("order").run(&close).await;

    shop.advance(HOUR).await;
    eventually("the stock", (5, 1), async || shop.stock(&sku).await).await;
    eventually("the points", 100, async || member.get("/me").await.ok().number("points_held")).await;
    eventually("the coupons", ["held", "usable"], async || {
        member.get("/me/coupons").await.ok().column("status")
    })
    .await;
}
