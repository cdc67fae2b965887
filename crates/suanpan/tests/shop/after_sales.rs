//! Refunds and returns, exact to the cent.

use crate::*;

async fn log(member: &Member, case: &Value) -> Vec<Value> {
    member.get(&format!("/after-sales/{}/log", case.text("after_sale_no"))).await.ok().column("event")
}

async fn payment_of(shop: &Shop, order_no: &str) -> String {
    shop.staff.get(&format!("/orders/{order_no}/payments")).await.ok()["items"][0].text("payment_no").into()
}

async fn give_back(
    shop: &Shop,
    member: &Member,
    order_no: &str,
    units: &[(i64, i64)],
    damaged: Value,
) -> Value {
    let case = member.after_sale(order_no, "return_refund", units).await.ok();
    shop.decide(&case, "APPROVE", "awaiting_return").await;
    assert_eq!(member.send_back(&case).await.ok()["status"], "awaiting_receipt");
    shop.send_command(&case, json!({"command": "CONFIRM_RECEIVE", "damaged": damaged})).await;
    eventually("the case", "completed", async || shop.case(&case).await["status"].clone()).await;
    shop.case(&case).await
}

#[tokio::test]
async fn returns_give_back_each_lines_share_of_a_discount() {
    let shop = shop().await;
    let (a, b, member) = (shop.sku(7_000, 5).await, shop.sku(3_000, 5).await, shop.member().await);
    let coupon = json!({"coupon_id": member.claim(&shop.coupon(json!({"amount": 2_000})).await).await});
    let order_no = member.buy_with(&[(&a, 1), (&b, 1)], 8_000, coupon).await;
    member.after_sale(&order_no, "return_refund", &[(2, 1)]).await.refused(409, "invalid_transition");
    shop.ship(&order_no).await;

    let first = give_back(&shop, &member, &order_no, &[(2, 1)], json!([])).await;
    assert_eq!((&first["refund"]["amount"], &*member.status(&order_no).await), (&json!(2_400), "shipped"));
    assert_eq!(
        log(&member, &first).await,
        ["created", "approved", "return_sent", "return_received", "refunded"]
    );
    let second = give_back(&shop, &member, &order_no, &[(1, 1)], json!([])).await;
    assert_eq!((&second["refund"]["amount"], &*member.status(&order_no).await), (&json!(5_600), "closed"));

    shop.balanced().await;
    assert_eq!(shop.provider_books(&payment_of(&shop, &order_no).await).await, (8_000, 8_000));
    assert_eq!((shop.stock(&a).await, member.points().await), ((5, 0), 0));
    assert_eq!(member.get("/me/coupons").await.ok().column("status"), ["used"], "the order had shipped");
}

#[tokio::test]
async fn units_are_refunded_and_restocked_once() {
    let shop = shop().await;
    let (dear, cheap, member) = (shop.sku(30_000, 5).await, shop.sku(500, 5).await, shop.member().await);
    let order_no = member.buy(&[(&dear, 1), (&cheap, 2)], 31_000).await;
    shop.ship(&order_no).await;
    let pending = member.after_sale(&order_no, "return_refund", &[(2, 2)]).await.ok();
    member.after_sale(&order_no, "refund_only", &[(2, 1)]).await.refused(409, "quantity_exceeded");
    member.post(&format!("/after-sales/{}/cancel", pending.text("after_sale_no")), json!({})).await.ok();

    let case =
        give_back(&shop, &member, &order_no, &[(2, 1), (2, 1)], json!([{"line_id": "2", "quantity": 1}]))
            .await;
    assert_eq!(case["refund"]["amount"], 1_000);
    member.after_sale(&order_no, "refund_only", &[(2, 1)]).await.refused(409, "quantity_exceeded");
    shop.staff.patch(&format!("/orders/{order_no}/tracking"), json!({"tracking_no": "edited"})).await.ok();
    shop.send_command(&case, json!({"command": "CONFIRM_RECEIVE"})).await;
    eventually("the log", "command_ignored", async || log(&member, &case).await.pop().unwrap()).await;

    shop.balanced().await;
    assert_eq!((shop.stock(&cheap).await, member.read(&order_no).await.number("refunded")), ((4, 0), 1_000));
}

#[tokio::test]
async fn the_last_unit_of_an_unshipped_order_brings_back_freight_coupon_and_quota() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(5_000, 5).await, shop.member().await);
    shop.flash_sale(&sku, 1_000, 3, 3).await;
    shop.create("/freight-templates", flat_freight(800)).await;
    let coupon = json!({"coupon_id": member.claim(&shop.coupon(json!({"amount": 200})).await).await});
    let order_no = member.buy_with(&[(&sku, 3)], 3_600, coupon).await;

    assert_eq!(shop.refund(&member, &order_no, &[(1, 1)]).await["amount"], 934);
    eventually("the stock", (3, 0), async || shop.stock(&sku).await).await;
    let rest = json!({"order_no": order_no, "kind": "refund_only", "reason": "Out of tea"});
    let case = shop.staff.post("/after-sales", rest).await.ok();
    assert_eq!((&case["refund"]["amount"], &case["refund"]["freight"]), (&json!(2_666), &json!(800)));

    shop.balanced().await;
    assert_eq!((&*member.status(&order_no).await, shop.stock(&sku).await), ("closed", (5, 0)));
    assert_eq!(member.get("/me/coupons").await.ok().column("status"), ["usable"]);
    assert_eq!(shop.api.get("/flash-sales").await.ok().column("taken"), [0]);
}

#[tokio::test]
async fn a_refund_that_succeeded_unheard_is_booked_once_under_one_number() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(5_000, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 2)], 10_000).await;
    let payment_no = payment_of(&shop, &order_no).await;
    shop.database("order").break_on("UPDATE ON order_refunds", "TRUE").await;
    let case = member.after_sale(&order_no, "refund_only", &[(1, 1)]).await.ok();
    shop.decide(&case, "APPROVE", "refunding").await;
    eventually("the provider's books", (10_000, 5_000), async || shop.provider_books(&payment_no).await)
        .await;

    shop.http.post(&format!("/sandbox/payments/{payment_no}/notify"), json!({})).await.ok();
    shop.send_command(&case, json!({"command": "RETRY_REFUND"})).await;
    eventually("the log", "command_ignored", async || log(&member, &case).await.pop().unwrap()).await;
    shop.database("order").mend().await;
    shop.advance(5 * MINUTE).await;
    shop.balanced().await;

    let refunds = shop.staff.get("/refunds").await.ok();
    assert_eq!(
        (refunds.column("refund_no"), refunds.column("status")),
        (refunds.column("id"), vec![json!("succeeded")])
    );
    assert_eq!(shop.provider_books(&payment_no).await, (10_000, 5_000));
    assert_eq!(shop.refund(&member, &order_no, &[(1, 1)]).await["amount"], 5_000);
}

#[tokio::test]
async fn a_refused_refund_is_retried_under_a_new_number_or_settled_offline() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(5_000, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 2)], 10_000).await;
    shop.database("order").run("UPDATE sandbox_trades SET refunded = paid").await;
    let mut cases = Vec::new();
    for _ in 0..2 {
        let case = member.after_sale(&order_no, "refund_only", &[(1, 1)]).await.ok();
        shop.send_command(&case, json!({"command": "APPROVE"})).await;
        eventually("the refund", "failed", async || shop.case(&case).await["refund"]["status"].clone()).await;
        cases.push(shop.case(&case).await);
    }
    assert_eq!(shop.staff.items("/refunds?status=failed").await.len(), 2);
    shop.database("order").run("UPDATE sandbox_trades SET refunded = 0").await;

    shop.decide(&cases[0], "RETRY_REFUND", "completed").await;
    let offline = format!("/refunds/{}/settle-offline", cases[1]["refund"].text("refund_id"));
    shop.staff.post(&offline, json!({})).await.refused(422, "invalid_input");
    shop.staff.post(&offline, json!({"note": "Bank transfer"})).await.ok();
    shop.staff.post(&offline, json!({"note": "Again"})).await.refused(409, "invalid_transition");

    shop.balanced().await;
    let retried = shop.staff.items("/refunds").await.pop().unwrap();
    assert_ne!(retried["refund_no"], retried["id"]);
    assert_eq!(shop.provider_books(&payment_of(&shop, &order_no).await).await, (10_000, 5_000));
    assert_eq!(member.read(&order_no).await["refunded"], 10_000);
}

#[tokio::test]
async fn shipping_and_a_refund_request_never_both_get_the_goods() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 100).await, shop.member().await);
    let mut shipped = 0;
    for round in 0..16 {
        let order_no = member.buy(&[(&sku, 1)], 100).await;
        let path = format!("/orders/{order_no}/ship");
        let (ship, case) = tokio::join!(shop.staff.post(&path, json!({"carrier": "local"})), async {
            tokio::time::sleep(std::time::Duration::from_millis(2 * round)).await;
            shop.staff
                .post(
                    "/after-sales",
                    json!({"order_no": order_no, "kind": "refund_only", "reason": "Cancelled"}),
                )
                .await
        });
        assert!(ship.is_ok() || case.is_ok(), "{} {}", ship.text(), case.text());
        assert!([&ship, &case].iter().all(|reply| reply.is_ok() || reply.code() == "invalid_transition"));
        shipped += i64::from(ship.is_ok());
    }
    shop.balanced().await;
    assert_eq!(shop.stock(&sku).await, (100 - shipped, 0), "only goods that stayed went back to stock");
}

#[tokio::test]
async fn claims_on_the_same_units_and_decisions_that_cross_each_take_effect_once() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 3)], 3_000).await;
    let replies = join_all((0..8).map(|_| member.after_sale(&order_no, "refund_only", &[(1, 2)]))).await;
    assert_eq!(tally(&replies), "1 ok, 7 quantity_exceeded");
    shop.staff
        .post(&format!("/orders/{order_no}/ship"), json!({"carrier": "local"}))
        .await
        .refused(409, "invalid_transition");

    let case = replies.iter().find(|reply| reply.is_ok()).unwrap().json();
    join_all((0..4).map(|_| shop.send_command(&case, json!({"command": "APPROVE"})))).await;
    eventually("the log", 6, async || log(&member, &case).await.len()).await;
    shop.balanced().await;
    assert_eq!(shop.provider_books(&payment_of(&shop, &order_no).await).await, (3_000, 2_000));
    assert_eq!(shop.ship(&order_no).await["lines"][0]["refunded_quantity"], 2);
}

#[tokio::test]
async fn deadlines_hold_receipt_cancel_a_return_and_end_after_sales() {
    let mut shop = shop().await;
    let (sku, member, stranger) = (shop.sku(1_000, 5).await, shop.member().await, shop.member().await);
    let order_no = member.buy(&[(&sku, 1)], 1_000).await;
    shop.ship(&order_no).await;
    stranger.after_sale(&order_no, "refund_only", &[(1, 1)]).await.refused(404, "not_found");
    let case = member.after_sale(&order_no, "return_refund", &[(1, 1)]).await.ok();
    stranger.send_back(&case).await.refused(404, "not_found");
    member.send_back(&case).await.refused(409, "invalid_transition");

    shop.advance(11 * DAY).await;
    shop.balanced().await;
    assert_eq!(member.status(&order_no).await, "shipped");
    shop.decide(&case, "APPROVE", "awaiting_return").await;
    shop.advance(7 * DAY).await;
    eventually("the case", "cancelled", async || shop.case(&case).await["status"].clone()).await;
    shop.advance(HOUR).await;
    eventually("the order", "completed", async || member.status(&order_no).await).await;

    shop.decide(&member.after_sale(&order_no, "refund_only", &[(1, 1)]).await.ok(), "REJECT", "rejected")
        .await;
    shop.advance(7 * DAY).await;
    member.after_sale(&order_no, "refund_only", &[(1, 1)]).await.refused(409, "invalid_transition");
    assert_eq!(member.get("/after-sales").await.ok().column("status"), ["rejected", "cancelled"]);
}

#[tokio::test]
async fn a_request_that_is_repeated_under_its_key_opens_one_case() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 9).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 4)], 4_000).await;
    let ask = async |key: &str, quantity: i64| {
        let lines = json!([{"line_id": "1", "quantity": quantity}]);
        let body = json!({"order_no": order_no, "kind": "refund_only", "reason": "Torn", "lines": lines});
        member.with_header("idempotency-key", key).post("/after-sales", body).await
    };
    let cases: Vec<_> = join_all((0..4).map(|_| ask("first", 1))).await.iter().map(Reply::ok).collect();
    assert!(cases.iter().all(|case| *case == cases[0]), "{cases:?}");
    ask("first", 2).await.refused(409, "idempotency_conflict");
    let refunded = shop.decide(&cases[0], "APPROVE", "completed").await;
    assert_eq!(ask("first", 1).await.ok(), refunded);
    ask("second", 1).await.ok();
    assert_eq!(member.get("/after-sales").await.ok().column("status"), ["pending_review", "completed"]);
}
