//! The console's forms write what the API reads.

use super::*;

#[tokio::test]
async fn saving_a_form_untouched_changes_nothing() {
    let shop = demo().await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let lists = [
        "/settings",
        "/products",
        "/stock",
        "/levels",
        "/coupons",
        "/offers",
        "/flash-sales",
        "/campaigns",
        "/home",
        "/freight-templates",
        "/staff",
    ];
    let state = async || {
        join_all(lists.map(|list| shop.staff.get(list))).await.iter().map(Reply::ok).collect::<Vec<_>>()
    };
    let (before, mut saved) = (state().await, 0);
    for (path, page) in crawl(&mut staff, &["/admin"]).await.into_values() {
        if page.contains("<form id=\"save\"")
            && path.starts_with("/admin")
            && !path.contains("/new")
            && !path.ends_with("password")
        {
            assert!(staff.submit(&path, "save", &[]).await.page().contains("Saved."), "{path}");
            saved += 1;
        }
    }
    assert!(saved >= 14, "{saved}");
    state().await.iter().zip(&before).for_each(|(after, before)| assert_eq!(after, before));
}

#[tokio::test]
async fn each_kind_of_promotion_is_made_in_the_console_and_prices_an_order() {
    let shop = shop().await;
    let (product, member) = (shop.product("Tea", 10_000, 50).await, shop.member().await);
    let (sku, code) = (product["skus"][0].text("id"), product["skus"][0].text("code"));
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let forms: [(&str, &[(&str, &str)]); 6] = [
        ("levels/new", &[("name", "All"), ("percent_off", "10")]),
        ("offers/new?status=ladder", &[("name", "Two"), ("from1", "2"), ("off1", "50"), ("products", code)]),
        ("offers/new?status=spend_and_save", &[("name", "Big"), ("from1", "50"), ("off1", "5.50")]),
        ("flash-sales/new", &[("code", code), ("price", "80"), ("per_member", "2")]),
        (
            "freight-templates/new",
            &[("name", "East"), ("regions", "江苏，浙江"), ("first_fee", "6"), ("step_fee", "1")],
        ),
        ("coupons/new", &[("name", "Ten"), ("amount", "10")]),
    ];
    for (path, typed) in forms {
        staff.submit(&format!("/admin/{path}"), "save", typed).await.page();
    }
    let coupon = member.claim(shop.staff.items("/coupons").await[0].text("id")).await;
    let quote = member.preview(&[(sku, 2)], json!({"coupon_id": coupon})).await.ok();
    assert_eq!(
        ["goods", "discount", "freight"].map(|part| quote.number(part)),
        [16_000, 8_000 + 550 + 1_000, 700]
    );

    let refused =
        staff.submit("/admin/coupons/new", "save", &[("name", "<Kept>"), ("amount", "1.005")]).await;
    assert_eq!(refused.status, 422);
    assert!(refused.text().contains("Amount off: ") && refused.text().contains("value=\"&#60;Kept&#62;\""));
    for (value, options) in [("Red", json!([{"name": "Colour", "value": "Red"}])), ("", json!([]))] {
        staff
            .submit(&format!("/admin/skus/{sku}"), "save", &[("option1", "Colour"), ("value1", value)])
            .await
            .page();
        assert_eq!(shop.staff.get(&format!("/skus/{sku}")).await.ok()["options"], options);
    }
    staff.submit("/admin/settings", "save", &[("payment_timeout_seconds", "2H")]).await.page();
    assert_eq!(shop.staff.get("/settings").await.ok()["payment_timeout_seconds"], 7_200);
}

#[tokio::test]
async fn staff_ship_many_orders_and_hear_of_the_one_that_cannot_go() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 9).await, shop.member().await);
    let units = [(&*sku, 1)];
    let order_nos = join_all((0..3).map(|_| member.buy(&units, 1_000))).await;
    member.after_sale(&order_nos[1], "refund_only", &[(1, 1)]).await.ok();
    shop.balanced().await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let chosen: Vec<_> = order_nos.iter().map(|order_no| ("id", &**order_no)).collect();

    let slips = staff
        .submit("/admin/orders?status=paid", "bulk", &[&chosen[..], &[("_action", "slips")]].concat())
        .await
        .page();
    assert_eq!(slips.matches("示例路 1 号").count(), 3);
    let shipped = staff.submit("/admin/orders?status=paid", "bulk", &chosen).await.text();
    assert!(shipped.contains(&format!("Shipped: 2. Not shipped:\n{}", order_nos[1])));
    assert_eq!(
        join_all(order_nos.iter().map(|order_no| member.status(order_no))).await,
        ["shipped", "paid", "shipped"]
    );
}

#[tokio::test]
async fn editing_a_record_keeps_its_other_fields_and_refuses_a_stale_page() {
    let shop = shop().await;
    let (book, mut staff) = (shop.book("works").await, shop.surfer_as("/admin/login", "admin").await);
    let body = r#"{"records": [{"ID": 1, "BianHaoID": "A/1", "ShuLiang": "10.00", "Weight": 1.50, "Note": "a\nb"}]}"#;
    book.send("PUT", "/by-order?external_order_id=A%2F1", body).await.ok();
    let path = "/admin/books/record?book=works&number=A%2F1&record=1";
    let stale = staff.get(path).await.page();
    let stale = attributes(stale.split("name=\"revision\"").nth(1).unwrap(), "value").remove(0);

    staff.submit(path, "save", &[("field:ShuLiang", "12.00"), ("field:Note", "ab")]).await.page();
    assert_eq!(
        staff.submit(path, "save", &[("field:ShuLiang", "7"), ("revision", &stale)]).await.status,
        412
    );
    let snapshot = book.snapshot("A%2F1").await.text();
    assert!(
        [r#""ShuLiang":"12.00""#, r#""Weight":1.50"#, r#""Note":"a\nb""#]
            .iter()
            .all(|field| snapshot.contains(field)),
        "{snapshot}"
    );
}

#[tokio::test]
async fn a_members_page_shows_their_orders_and_not_those_of_a_receiver_with_that_name() {
    let shop = shop().await;
    let (sku, member, other) = (shop.sku(1_000, 9).await, shop.member().await, shop.member().await);
    let (own, others) = (member.buy(&[(&sku, 1)], 1_000).await, other.buy(&[(&sku, 1)], 1_000).await);
    let namesake = with(Member::address("浙江省"), json!({"name": member.login}));
    shop.staff.put(&format!("/orders/{others}/address"), namesake).await.ok();
    let search = format!("/orders?q={}", member.login);
    eventually("the search", 2, async || shop.staff.items(&search).await.len()).await;

    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let page = staff.get(&format!("/admin/members/{}", member.id)).await.page();
    let latest = page.split("Latest orders").nth(1).unwrap().split("</table>").next().unwrap();
    assert!(latest.contains(&own) && !page.contains(&others), "{latest}");
}

#[tokio::test]
async fn browsers_are_told_not_to_fill_a_sources_key_with_the_staff_password() {
    let shop = shop().await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let page = staff.get("/admin/printing/sources/new").await.page();
    let field = page.split('<').find(|tag| tag.contains("name=\"key\"")).unwrap();
    // They ignore `off` on a password.
    assert_eq!(attributes(field, "autocomplete"), ["new-password"]);
}
