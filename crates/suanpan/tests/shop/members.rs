//! Accounts, tokens and the daily visit.

use crate::*;

async fn log_in(shop: &Shop, login: &str, password: &str) -> Reply {
    shop.api.post("/auth/login", json!({"login": login, "password": password})).await
}

#[tokio::test]
async fn a_login_is_trimmed_folded_and_registered_once() {
    let shop = shop().await;
    let register =
        |login, password| shop.api.post("/auth/register", json!({"login": login, "password": password}));
    let replies =
        join_all([" Buyer@Example.com ", "buyer@example.COM"].map(|login| register(login, PASSWORD))).await;
    assert_eq!(tally(&replies), "1 already_exists, 1 ok");
    log_in(&shop, "BUYER@example.com", PASSWORD).await.ok();
    register("13800000000", "short").await.refused(422, "invalid_input");
    let wrong_password =
        log_in(&shop, "buyer@example.com", "not the password").await.refused(401, "unauthenticated");
    assert_eq!(log_in(&shop, "nobody@example.com", PASSWORD).await.json(), wrong_password);
    let hashes: Vec<String> = shop.database("member").rows("SELECT password_hash FROM members").await;
    assert!(hashes[0].starts_with("$argon2id$"));
}

#[tokio::test]
async fn a_new_password_disabling_and_age_each_end_a_token() {
    let mut shop = shop().await;
    let member = shop.member().await;
    let change = |current| {
        member.post("/me/password", json!({"current_password": current, "new_password": "another password"}))
    };
    change("not the password").await.refused(403, "forbidden");
    let renewed = shop.api.with_token(change(PASSWORD).await.ok().text("token"));
    member.get("/me").await.refused(401, "unauthenticated");
    renewed.get("/me").await.ok();

    let path = format!("/members/{}", member.id);
    shop.staff.patch(&path, json!({"disabled": true})).await.ok();
    renewed.get("/me").await.refused(401, "unauthenticated");
    log_in(&shop, &member.login, "another password").await.refused(401, "unauthenticated");
    shop.staff.patch(&path, json!({"disabled": false})).await.ok();
    renewed.get("/me").await.refused(401, "unauthenticated");

    let aging =
        shop.api.with_token(log_in(&shop, &member.login, "another password").await.ok().text("token"));
    shop.advance(30 * DAY).await;
    aging.get("/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn guessing_is_throttled_even_when_guesses_come_together() {
    let mut shop = shop().await;
    let (member, other) = (shop.member().await, shop.member().await);
    let guesses = join_all((0..15).map(|_| log_in(&shop, &member.login, "a wrong guess"))).await;
    assert_eq!(tally(&guesses), "5 too_many_requests, 10 unauthenticated");
    log_in(&shop, &member.login, PASSWORD).await.refused(429, "too_many_requests");
    log_in(&shop, &other.login, PASSWORD).await.ok();
    shop.advance(15 * MINUTE).await;
    log_in(&shop, &member.login, PASSWORD).await.ok();

    let strangers: Vec<_> = (0..105).map(|number| format!("stranger{number}@example.com")).collect();
    let guesses = join_all(strangers.iter().map(|login| log_in(&shop, login, "a wrong guess"))).await;
    assert_eq!(tally(&guesses), "5 too_many_requests, 100 unauthenticated");
}

#[tokio::test]
async fn a_live_shop_limits_sign_ups() {
    let shop = Setup::new(SUANPAN).live().start().await;
    let register = |number| {
        shop.api.post("/auth/register", json!({"login": format!("138000000{number}"), "password": PASSWORD}))
    };
    assert_eq!(tally(&join_all((10..32).map(register)).await), "20 ok, 2 too_many_requests");
}

#[tokio::test]
async fn the_daily_points_come_once_a_day_across_restarts() {
    let mut shop = Setup::new(SUANPAN).start().await;
    let session =
        shop.api.post("/auth/register", json!({"login": "13800000000", "password": PASSWORD})).await.ok();
    log_in(&shop, "13800000000", PASSWORD).await.ok();
    let (member, path) =
        (shop.api.with_token(session.text("token")), format!("/members/{}", session["member"].text("id")));
    let points = async |shop: &Shop| shop.staff.get(&path).await.ok().number("points");
    shop.balanced().await;
    assert_eq!(points(&shop).await, 0, "registering and logging in are no visits");

    join_all((0..10).map(|_| member.get("/me"))).await;
    eventually("the first day", 10, async || points(&shop).await).await;
    shop.kill();
    // The clock began at noon in the shop's zone.
    shop.advance(12 * HOUR - 10 * MINUTE).await;
    shop.start().await;
    shop.log_in().await;
    member.get("/me").await.ok();
    shop.balanced().await;
    assert_eq!(points(&shop).await, 10);

    shop.advance(10 * MINUTE).await;
    member.get("/me").await.ok();
    eventually("the second day", 20, async || points(&shop).await).await;
    assert_eq!(member.get("/me/points").await.ok().column("cause"), ["daily_visit", "daily_visit"]);
}

#[tokio::test]
async fn another_members_things_do_not_exist() {
    let shop = shop().await;
    let (sku, owner, other) = (shop.sku(100, 5).await, shop.member().await, shop.member().await);
    let (order, line) =
        (format!("/orders/{}", owner.order(&[(&sku, 1)], 100).await), owner.add_to_cart(&sku, 1).await);
    let (line, address) = (format!("/cart/items/{line}"), format!("/me/addresses/{}", owner.address_id));
    for (method, path, body) in [
        ("GET", order.clone(), json!({})),
        ("GET", format!("{order}/history"), json!({})),
        ("GET", format!("{order}/tracking"), json!({})),
        ("GET", format!("{order}/payments"), json!({})),
        ("POST", format!("{order}/payments"), json!({"method": "sandbox"})),
        ("POST", format!("{order}/payments/sync"), json!({})),
        ("POST", format!("{order}/cancel"), json!({})),
        ("POST", format!("{order}/confirm-receipt"), json!({})),
        ("PATCH", line.clone(), json!({"quantity": 2})),
        ("DELETE", line, json!({})),
        ("PUT", address.clone(), Member::address("江苏省")),
        ("DELETE", address, json!({})),
    ] {
        other.send(method, &path, body.to_string()).await.refused(404, "not_found");
    }
    assert_eq!(other.get("/orders").await.ok()["items"], json!([]));
    other
        .post("/cart/items", json!({"sku_id": sku, "quantity": 1, "member_id": owner.id}))
        .await
        .refused(422, "invalid_input");
}
