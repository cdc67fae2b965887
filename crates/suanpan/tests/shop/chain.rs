//! The way that every order travels.

use crate::*;

#[tokio::test]
async fn an_order_travels_from_browsing_to_receipt() {
    let mut shop = Setup::new(SUANPAN).start().await;
    let tea = shop.product("龙井茶", 12_850, 10).await;
    let cup = shop.sku(3_000, 5).await;
    let member = shop.member().await;
    eventually("the daily points", 10, async || member.points().await).await;

    let found = shop.api.get("/products?q=%E8%8C%B6").await.ok();
    assert_eq!(found.column("id"), [tea.text("id")]);
    let product = shop.api.get(&format!("/products/{}", tea.text("id"))).await.ok();
    let tea = product["skus"][0].text("id");
    let tea_line = member.add_to_cart(tea, 1).await;
    assert_eq!(member.add_to_cart(tea, 1).await, tea_line);
    let cup_line = member.add_to_cart(&cup, 1).await;
    let cart = member.get("/cart").await.ok();
    assert_eq!(cart.column("quantity"), [2, 1]);
    assert_eq!(cart["payable"], 28_700);

    let basket = member.cart_basket(&[&tea_line, &cup_line], 28_700);
    assert_eq!(member.post("/checkout/preview", basket.clone()).await.ok()["payable"], 28_700);
    assert_eq!(shop.stock(tea).await, (10, 0));
    let order = member.submit(basket).await.ok();
    let order_no = order.text("order_no");
    assert_eq!((order.text("status"), order.number("payable")), ("unpaid", 28_700));
    assert_eq!(member.get("/cart").await.ok()["items"], json!([]));
    assert_eq!(shop.stock(tea).await, (10, 2));

    let payment_no = member.pay(order_no).await;
    assert_eq!(member.status(order_no).await, "paid");
    assert_eq!(shop.provider_books(&payment_no).await, (28_700, 0));
    shop.balanced().await;
    let me = member.get("/me").await.ok();
    assert_eq!((me.number("points"), me.number("growth")), (297, 287));
    assert_eq!((shop.stock(tea).await, shop.stock(&cup).await), ((8, 0), (4, 0)));
    assert_eq!(shop.staff.get("/orders?status=paid").await.ok().column("order_no"), [order_no]);

    assert_eq!(shop.ship(order_no).await["status"], "shipped");
    shop.advance(10 * MINUTE).await;
    let journey = ["shipped", "collected", "in_transit", "out_for_delivery", "delivered"];
    eventually("tracking", journey, async || {
        member.get(&format!("/orders/{order_no}/tracking")).await.ok().column("state")
    })
    .await;

    assert_eq!(member.act(order_no, "confirm-receipt").await.ok()["status"], "completed");
    assert_eq!(history(&shop, order_no).await, ["placed", "paid", "shipped", "received"]);
    let seen = member.get(&format!("/orders/{order_no}/history")).await.ok();
    assert_eq!(seen.column("actor"), ["buyer", "system", "staff", "buyer"]);
    shop.balanced().await;
    assert_eq!(shop.staff.get("/orders?status=completed").await.ok().column("version"), [4]);
}

#[tokio::test]
async fn an_order_with_nothing_to_pay_is_paid_at_once() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(0, 3).await, shop.member().await);
    assert_eq!(member.submit(member.basket(&[(&sku, 2)], 0)).await.ok()["status"], "paid");
    shop.balanced().await;
    assert_eq!(shop.stock(&sku).await, (1, 0));
}

#[tokio::test]
async fn points_follow_whole_units_of_the_shops_currency() {
    let shop = shop().await;
    shop.settings(json!({"currency": "JPY", "points_per_unit": 2})).await;
    let (sku, member) = (shop.sku(199, 3).await, shop.member().await);
    member.buy(&[(&sku, 1)], 199).await;
    eventually("points", 398, async || member.points().await).await;
    shop.staff.patch("/settings", json!({"currency": "CNY"})).await.refused(409, "in_use");
}
