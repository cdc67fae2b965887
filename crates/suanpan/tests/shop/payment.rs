//! Money that is lost, late, short, repeated or surplus.

use crate::*;

async fn attempts(shop: &Shop, order_no: &str) -> Vec<Value> {
    shop.staff.get(&format!("/orders/{order_no}/payments")).await.ok().column("status")
}

async fn notify_again(shop: &Shop, payment_no: &str) {
    shop.http.post(&format!("/sandbox/payments/{payment_no}/notify"), json!({})).await.ok();
}

#[tokio::test]
async fn goods_added_after_a_payment_began_do_not_join_its_order() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(6_000, 10).await, shop.member().await);
    let order = member.submit(member.cart_basket(&[&member.add_to_cart(&sku, 1).await], 6_000)).await.ok();
    let payment_no = member.prepare(order.text("order_no")).await;
    member.add_to_cart(&sku, 2).await;
    member.pay_at_provider(&payment_no, json!({})).await.ok();

    let paid = member.read(order.text("order_no")).await;
    assert_eq!(
        (paid.text("status"), paid.number("payable"), &paid["lines"]),
        ("paid", 6_000, &order["lines"])
    );
    assert_eq!(member.get("/cart").await.ok()["payable"], 12_000);
}

#[tokio::test]
async fn a_small_payment_does_not_settle_a_bigger_order() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(6_000, 10).await, shop.member().await);
    let order_no = member.order(&[(&sku, 3)], 18_000).await;
    let payment_no = member.prepare(&order_no).await;
    member.pay_at_provider(&payment_no, json!({"amount": 6_000})).await.ok();
    notify_again(&shop, &payment_no).await;
    assert_eq!(member.act(&order_no, "payments/sync").await.ok()["status"], "unpaid");

    assert_eq!(attempts(&shop, &order_no).await, ["mismatched"]);
    let mismatches = shop.staff.items("/payment-mismatches").await;
    let [mismatch] = &mismatches[..] else { panic!("{mismatches:?}") };
    assert_eq!((mismatch.text("order_no"), mismatch.text("reason")), (&*order_no, "other_amount"));
    assert_eq!((mismatch.number("expected_amount"), mismatch.number("reported_amount")), (18_000, 6_000));
    shop.balanced().await;
}

#[tokio::test]
async fn nothing_that_a_client_says_pays_an_order() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 10).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 100).await;
    let forged =
        json!({"merchant": "sandbox-merchant", "payment_no": member.prepare(&order_no).await, "amount": 100});
    for sender in [shop.api.clone(), shop.api.with_header("sandbox-signature", &"ab".repeat(32))] {
        let reply = sender.post("/payments/notify/sandbox", forged.clone()).await;
        assert_eq!((reply.status, &*reply.text()), (400, "fail"));
    }
    assert_eq!(member.act(&order_no, "payments/sync").await.ok()["status"], "unpaid");
}

#[tokio::test]
async fn a_lost_notification_is_made_good_by_the_buyer_or_by_the_sweep() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 10).await, shop.member().await);
    let orders = [member.order(&[(&sku, 1)], 100).await, member.order(&[(&sku, 1)], 100).await];
    for order_no in &orders {
        member.pay_at_provider(&member.prepare(order_no).await, json!({"notify": false})).await.ok();
        assert_eq!(member.status(order_no).await, "unpaid");
    }
    assert_eq!(member.act(&orders[0], "payments/sync").await.ok()["status"], "paid");
    shop.advance(MINUTE).await;
    eventually("the other order", "paid", async || member.status(&orders[1]).await).await;
}

#[tokio::test]
async fn closing_asks_the_provider_first() {
    let mut shop = shop().await;
    shop.settings(json!({"order_sweep_seconds": DAY})).await;
    let (sku, member) = (shop.sku(9_900, 5).await, shop.member().await);
    let (expiring, cancelled) =
        (member.order(&[(&sku, 1)], 9_900).await, member.order(&[(&sku, 1)], 9_900).await);
    shop.advance(12 * MINUTE).await;
    let payment_no = member.prepare(&expiring).await;
    for payment_no in [&payment_no, &member.prepare(&cancelled).await] {
        member.pay_at_provider(payment_no, json!({"notify": false})).await.ok();
    }
    assert_eq!(
        member.act(&cancelled, "cancel").await.refused(409, "invalid_transition")["order_status"],
        "paid"
    );

    shop.advance(18 * MINUTE).await;
    eventually("the expiring order", "paid", async || member.status(&expiring).await).await;
    notify_again(&shop, &payment_no).await;
    shop.balanced().await;
    assert_eq!((shop.stock(&sku).await, member.points().await), ((3, 0), 198));
    assert_eq!(shop.provider_books(&payment_no).await, (9_900, 0));
}

#[tokio::test]
async fn money_for_a_closed_order_goes_back_once() {
    let mut shop = shop().await;
    let (sku, member, next_buyer) = (shop.sku(15_000, 1).await, shop.member().await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 15_000).await;
    let payment_no = member.prepare(&order_no).await;
    shop.advance(30 * MINUTE).await;
    eventually("the stock", (1, 0), async || shop.stock(&sku).await).await;
    next_buyer.buy(&[(&sku, 1)], 15_000).await;

    member.pay_at_provider(&payment_no, json!({"late": true})).await.ok();
    notify_again(&shop, &payment_no).await;
    shop.balanced().await;
    assert_eq!(member.status(&order_no).await, "closed");
    assert_eq!(attempts(&shop, &order_no).await, ["surplus"]);
    let refunds = shop.staff.get("/refunds").await.ok();
    assert_eq!(
        (refunds.column("amount"), refunds.column("status")),
        (vec![json!(15_000)], vec![json!("succeeded")])
    );
    assert_eq!(shop.provider_books(&payment_no).await, (15_000, 15_000));
    assert_eq!((member.points().await, shop.stock(&sku).await), (0, (0, 0)));
}

#[tokio::test]
async fn an_old_attempt_changes_only_itself() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(7_500, 5).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 7_500).await;
    let first = member.prepare(&order_no).await;
    let second = member.pay(&order_no).await;
    let paid = member.read(&order_no).await;

    shop.advance(31 * MINUTE).await;
    eventually("the attempts", ["closed", "succeeded"], async || attempts(&shop, &order_no).await).await;
    assert_eq!(member.read(&order_no).await, paid);

    member.pay_at_provider(&first, json!({"late": true})).await.ok();
    notify_again(&shop, &first).await;
    shop.balanced().await;
    assert_eq!(attempts(&shop, &order_no).await, ["surplus", "succeeded"]);
    assert_eq!(
        (shop.provider_books(&first).await, shop.provider_books(&second).await),
        ((7_500, 7_500), (7_500, 0))
    );
    assert_eq!((member.read(&order_no).await, member.points().await), (paid, 75));
}

#[tokio::test]
async fn attempts_paid_at_the_same_moment_pay_the_order_once() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 100).await;
    let payments = join_all((0..6).map(|_| member.prepare(&order_no))).await;
    join_all(payments.iter().map(|payment_no| member.pay_at_provider(payment_no, json!({})))).await;
    shop.balanced().await;
    let mut books = join_all(payments.iter().map(|payment_no| shop.provider_books(payment_no))).await;
    books.sort();
    assert_eq!(books, [(100, 0), (100, 100), (100, 100), (100, 100), (100, 100), (100, 100)]);
    assert_eq!(history(&shop, &order_no).await, ["placed", "paid"]);
}

#[tokio::test]
async fn a_silent_provider_delays_closing_by_ten_minutes_and_its_money_still_goes_back() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 1).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 100).await;
    let payment_no = member.prepare(&order_no).await;
    member.pay_at_provider(&payment_no, json!({"notify": false})).await.ok();
    shop.database("order").run("ALTER TABLE sandbox_trades RENAME TO silent").await;

    shop.advance(30 * MINUTE).await;
    member.act(&order_no, "cancel").await.refused(503, "unavailable");
    shop.advance(8 * MINUTE).await;
    member.act(&order_no, "cancel").await.refused(503, "unavailable");
    shop.advance(2 * MINUTE).await;
    eventually("the order", "closed", async || member.status(&order_no).await).await;
    assert_eq!(attempts(&shop, &order_no).await, ["pending"]);

    shop.database("order").run("ALTER TABLE silent RENAME TO sandbox_trades").await;
    shop.advance(5 * MINUTE).await;
    eventually("the provider's books", (100, 100), async || shop.provider_books(&payment_no).await).await;
    shop.advance(5 * MINUTE).await;
    shop.balanced().await;
}

#[tokio::test]
async fn a_refund_whose_answer_was_lost_is_not_made_twice() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 1).await, shop.member().await);
    let order_no = member.order(&[(&sku, 1)], 100).await;
    let payment_no = member.prepare(&order_no).await;
    member.act(&order_no, "cancel").await.ok();
    shop.database("order").break_on("UPDATE ON order_refunds", "TRUE").await;
    member.pay_at_provider(&payment_no, json!({"late": true})).await.ok();
    eventually("the provider's books", (100, 100), async || shop.provider_books(&payment_no).await).await;
    assert_eq!(shop.staff.get("/refunds").await.ok().column("status"), ["pending"]);

    shop.database("order").mend().await;
    shop.advance(5 * MINUTE).await;
    shop.balanced().await;
    assert_eq!(shop.staff.get("/refunds").await.ok().column("status"), ["succeeded"]);
    assert_eq!(shop.database("order").count("sandbox_refunds").await, 1);
}
