//! Roles, keys with permissions, and the audit log.

use std::{
    collections::BTreeMap,
    io::{Read, Write},
    net::TcpStream,
};

use crate::{api::operations, *};

async fn clerk(shop: &Shop, permissions: Value) -> (String, String, Client) {
    let role = shop.create("/roles", json!({"name": "Clerk", "permissions": permissions})).await;
    let id = shop.create("/staff", json!({"login": "Clerk", "password": PASSWORD, "role_id": role})).await;
    let session = shop.staff.post("/auth/login", json!({"login": "clerk", "password": PASSWORD})).await.ok();
    (role, id, shop.http.with_token(session.text("token")))
}

#[tokio::test]
async fn every_staff_route_opens_to_exactly_one_permission() {
    let shop = shop().await;
    let (role, _, clerk) = clerk(&shop, json!([])).await;
    let mut routes = operations(&shop).await;
    routes.retain(|(_, path, _)| path.starts_with("/api/v1/admin/") && !path.contains("/auth/"));
    let mut opened_by = BTreeMap::<_, Vec<_>>::new();
    for permission in shop.staff.items("/roles").await[0].list("permissions") {
        shop.staff
            .put(&format!("/roles/{role}"), json!({"name": "Clerk", "permissions": [permission]}))
            .await
            .ok();
        for (method, path, _) in &routes {
            let opened = opened_by
                .entry(format!("{method} {}", path.trim_start_matches("/api/v1/admin")))
                .or_default();
            opened.extend((clerk.send(method, path, "").await.status != 403).then(|| permission.clone()));
        }
    }
    assert_eq!(opened_by.iter().find(|(_, permissions)| permissions.len() != 1), None);
    for (route, permission) in [
        ("PATCH /skus/1", "catalogue"),
        ("POST /skus/1/stock", "stock"),
        ("POST /orders/1/ship", "orders"),
        ("POST /after-sales", "refunds"),
        ("POST /members/1/points", "members"),
        ("POST /api-keys", "records"),
        ("PATCH /settings", "settings"),
    ] {
        assert_eq!(opened_by[route], [permission], "{route}");
    }
    // A route that the table of permissions forgot would be among these.
    for (route, _) in opened_by.iter().filter(|(_, permissions)| permissions[0] == "staff") {
        assert!(["/staff", "/roles", "/log"].iter().any(|own| route.contains(own)), "{route}");
    }
}

#[tokio::test]
async fn every_member_route_with_an_id_hides_what_is_anothers() {
    let shop = shop().await;
    let (sku, owner, other) = (shop.sku(1_000, 9).await, shop.member().await, shop.member().await);
    let order_no = owner.buy(&[(&sku, 2)], 2_000).await;
    shop.ship(&order_no).await;
    owner.act(&order_no, "confirm-receipt").await.ok();
    let invoice = owner.post("/invoices", json!({"order_nos": [order_no], "title": "Me"})).await.ok();
    let (case, line) = (
        owner.after_sale(&order_no, "return_refund", &[(1, 1)]).await.ok(),
        owner.add_to_cart(&sku, 1).await,
    );
    let things = [
        ("/orders/1", &*order_no),
        ("/after-sales/1", case.text("after_sale_no")),
        ("/invoices/1", invoice.text("invoice_no")),
        ("/cart/items/1", &line),
        ("/me/addresses/1", &owner.address_id),
    ];
    for (method, path, entry) in operations(&shop).await {
        let path = path.trim_start_matches("/api/v1");
        if entry["security"][0]["member"].is_null() || !path.contains("/1") || path == "/coupons/1/claim" {
            continue;
        }
        let (list, id) =
            things.iter().find(|(list, _)| path.starts_with(list)).unwrap_or_else(|| panic!("{path}"));
        let body = match path {
            "/orders/1/payments" => json!({"method": "sandbox"}),
            "/after-sales/1/return-shipment" => json!({"carrier": "EMS", "tracking_no": "1"}),
            "/cart/items/1" => json!({"quantity": 2}),
            _ => Member::address("浙江省"),
        };
        let path = path.replacen(list, &list.replace('1', id), 1);
        assert_eq!(other.send(&method, &path, body.to_string()).await.status, 404, "{method} {path}");
    }
    other.after_sale(&order_no, "refund_only", &[(1, 1)]).await.refused(404, "not_found");
    for list in ["/orders", "/after-sales", "/invoices", &format!("/after-sales?order_no={order_no}")] {
        assert_eq!(other.items(list).await, [""; 0], "{list}");
    }
}

#[tokio::test]
async fn a_key_has_no_more_than_its_maker_and_every_write_is_logged_without_secrets() {
    let shop = shop().await;
    let (sku, (_, _, clerk)) = (shop.sku(1_000, 1).await, clerk(&shop, json!(["records", "stock"])).await);
    let issue = async |permission| {
        clerk.post("/api/v1/admin/api-keys", json!({"name": "ERP", "permissions": [permission]})).await
    };
    issue("staff").await.refused(403, "forbidden");
    let key = issue("stock").await.ok();
    let (erp, stock) = (shop.staff.with_token(key.text("key")), format!("/skus/{sku}/stock"));
    assert_eq!(erp.post(&stock, json!({"delta": 5, "reason": "Delivery"})).await.ok()["on_hand"], 6);
    erp.get("/orders").await.refused(403, "forbidden");
    erp.post(&stock, json!({"delta": -9, "reason": "Too many"})).await.refused(409, "out_of_stock");
    shop.staff.delete(&format!("/api-keys/{}", key.text("id"))).await.ok();
    erp.get("/stock").await.refused(401, "unauthenticated");
    let mut console = shop.surfer_as("/admin/login", "admin").await;
    console.submit("/admin/staff/new", "save", &[("login", "other"), ("password", PASSWORD)]).await.page();

    let by_key = shop.staff.get("/log?staff=key:ERP").await.ok();
    assert_eq!(
        (by_key.column("status"), by_key["items"][1].text("detail")),
        (vec![json!(409), json!(200)], r#"{"delta":5,"reason":"Delivery"}"#)
    );
    let log = shop.staff.get("/log").await;
    assert_eq!(log.ok()["items"][0]["path"], "/admin/staff/new");
    assert!(!log.text().contains(PASSWORD) && !log.text().contains(key.text("key")));
}

#[tokio::test]
async fn a_body_that_comes_in_chunks_is_logged_too() {
    let shop = shop().await;
    let session = shop.staff.post("/auth/login", json!({"login": "admin", "password": PASSWORD})).await.ok();
    let pieces = [r#"{"tax_percent""#, ":6}", ""];
    let request = format!(
        "PATCH /api/v1/admin/settings HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer {}\r\n\
         Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n{}",
        session.text("token"),
        pieces.map(|piece| format!("{:x}\r\n{piece}\r\n", piece.len())).concat()
    );
    let (mut connection, mut answer) =
        (TcpStream::connect(("127.0.0.1", shop.http.port)).unwrap(), String::new());
    connection.write_all(request.as_bytes()).unwrap();
    connection.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(r#""tax_percent":6"#), "{answer}");
    assert_eq!(shop.staff.get("/log").await.ok()["items"][0]["detail"], pieces.concat());
}

#[tokio::test]
async fn the_shop_keeps_an_owner_and_a_disabled_account_is_out_at_once() {
    let shop = shop().await;
    let (role, id, clerk) = clerk(&shop, json!(["orders"])).await;
    let admin = format!("/staff/{}", shop.staff.items("/staff").await[0].text("id"));
    for change in [json!({"role_id": role}), json!({"role_id": "1", "disabled": true})] {
        shop.staff.put(&admin, with(json!({"login": "admin"}), change)).await.refused(409, "in_use");
    }
    shop.staff.delete(&format!("/roles/{role}")).await.refused(409, "in_use");
    clerk.get("/api/v1/admin/orders").await.ok();
    shop.staff
        .put(&format!("/staff/{id}"), json!({"login": "clerk", "role_id": role, "disabled": true}))
        .await
        .ok();
    clerk.get("/api/v1/admin/orders").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn a_write_that_is_repeated_under_its_key_has_its_effect_once() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 9).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 3)], 3_000).await;
    shop.ship(&order_no).await;
    let lines = json!([{"line_id": "1", "quantity": 1}]);
    let refund = json!({"order_no": order_no, "kind": "refund_only", "reason": "Torn", "lines": lines});
    for (path, body) in [
        ("/after-sales".into(), refund),
        (format!("/skus/{sku}/stock"), json!({"delta": 10, "reason": "Delivery"})),
        (format!("/members/{}/points", member.id), json!({"delta": 500, "reason": "Apology"})),
    ] {
        let staff = shop.staff.with_header("idempotency-key", &path);
        let replies = join_all((0..4).map(|_| staff.post(&path, body.clone()))).await;
        assert_eq!(tally(&replies), "3 idempotency_conflict, 1 ok");
        assert_eq!(staff.post(&path, body).await.refused(409, "idempotency_conflict")["first_status"], 200);
    }
    shop.balanced().await;
    assert_eq!(member.read(&order_no).await["refunded"], 1_000);
    assert_eq!((shop.stock(&sku).await, member.points().await), ((16, 0), 520));
}

#[tokio::test]
async fn an_idempotency_key_is_its_senders_own_and_is_offered_on_every_staff_write() {
    let shop = shop().await;
    let (sku, (_, _, clerk)) = (shop.sku(1_000, 0).await, clerk(&shop, json!(["stock"])).await);
    let mut senders = vec![(clerk, "/api/v1/admin"), (shop.staff.clone(), "")];
    for _ in 0..2 {
        let key = shop.staff.post("/api-keys", json!({"name": "ERP", "permissions": ["stock"]})).await.ok();
        senders.push((shop.staff.with_token(key.text("key")), ""));
    }
    let adjust = async |(sender, prefix): &(Client, &str), key: &str, delta: i64| {
        let (path, body) = (format!("{prefix}/skus/{sku}/stock"), json!({"delta": delta, "reason": "Count"}));
        sender.with_header("idempotency-key", key).post(&path, body).await
    };
    for sender in &senders {
        adjust(sender, "1", 1).await.ok();
    }
    adjust(&senders[0], "2", -9).await.refused(409, "out_of_stock");
    assert_eq!(adjust(&senders[0], "2", 1).await.refused(409, "idempotency_conflict")["first_status"], 409);
    for wrong in ["", &"k".repeat(256)] {
        adjust(&senders[0], wrong, 1).await.refused(422, "invalid_input");
    }
    assert_eq!(shop.stock(&sku).await, (4, 0));

    for (method, path, entry) in operations(&shop).await {
        if !entry["security"][0]["staff"].is_null() {
            let is_offered = entry["parameters"].to_string().contains("Idempotency-Key");
            assert_eq!(is_offered, method != "GET", "{method} {path}");
        }
    }
}
