//! Pages that are sent twice, or after the shop has changed under them.

use super::*;

#[tokio::test]
async fn a_refund_that_is_sent_twice_is_made_once() {
    let shop = shop().await;
    let order_no = shop.member().await.buy(&[(&shop.sku(1_000, 9).await, 3)], 3_000).await;
    let (mut staff, path) =
        (shop.surfer_as("/admin/login", "admin").await, format!("/admin/after-sales/new/{order_no}"));
    let (shown, typed) = (staff.form(&path, "case").await, [("reason", "Torn"), ("line1", "1")]);
    staff.fill_in(&path, &shown, &typed).await.page();
    let again = staff.fill_in(&path, &shown, &typed).await;
    assert!(again.status == 409 && again.text().contains("already sent"));
    assert_eq!(shop.staff.items("/after-sales").await.len(), 1);
}

#[tokio::test]
async fn a_buyers_request_that_is_sent_twice_leads_to_one_case() {
    let shop = shop().await;
    let member = shop.member().await;
    let order_no = member.buy(&[(&shop.sku(1_000, 9).await, 3)], 3_000).await;
    let (mut buyer, path) =
        (shop.surfer_as("/login", &member.login).await, format!("/after-sales/new/{order_no}"));
    let (shown, typed) = (buyer.form(&path, "case").await, [("reason", "Torn"), ("line1", "1")]);
    for _ in 0..2 {
        buyer.fill_in(&path, &shown, &typed).await.page();
        let [case] = &member.items("/after-sales").await[..] else { panic!("not one case") };
        assert_eq!(buyer.path, format!("/after-sales/{}", case.text("after_sale_no")));
    }
}

#[tokio::test]
async fn a_field_that_was_left_alone_keeps_a_colleagues_change() {
    let shop = shop().await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let shown = staff.form("/admin/settings", "save").await;
    shop.settings(json!({"tax_percent": 6})).await;
    staff.fill_in("/admin/settings", &shown, &[("seller_name", "Tea House")]).await.page();
    let settings = shop.staff.get("/settings").await.ok();
    assert_eq!((&settings["tax_percent"], settings.text("seller_name")), (&json!(6), "Tea House"));
}

#[tokio::test]
async fn deleting_a_banner_twice_spares_the_next() {
    let shop = shop().await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    for title in ["First", "Second"] {
        staff.submit("/admin/home/new", "save", &[("title", title)]).await.page();
    }
    let page = staff.get("/admin/home").await.page();
    let id = page.split("\">First<").next().unwrap().rsplit('/').next().unwrap();
    for status in [200, 404] {
        assert_eq!(
            staff.post(&format!("/admin/home/{id}"), &[("_form", "delete"), ("id", id)]).await.status,
            status
        );
    }
    let page = staff.get("/admin/home").await.page();
    assert!(page.contains("Second") && !page.contains("First"));
}

#[tokio::test]
async fn a_campaign_for_a_deleted_level_is_not_widened_by_saving() {
    let shop = shop().await;
    let level = shop.create("/levels", json!({"name": "Gold", "growth": 900, "percent_off": 5})).await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let typed =
        [("name", "Gold"), ("title", "Thanks"), ("levels", &level), ("regions", "新疆；西藏 青海, New York")];
    staff.submit("/admin/campaigns/new", "save", &typed).await.page();
    staff.post(&format!("/admin/levels/{level}"), &[("_form", "delete"), ("id", &level)]).await.page();
    let id = shop.staff.items("/campaigns").await[0].text("id").to_owned();
    staff.submit(&format!("/admin/campaigns/{id}"), "save", &[]).await.page();
    let conditions = &shop.staff.items("/campaigns").await[0]["conditions"];
    assert_eq!(conditions["level_ids"], json!([level]));
    assert_eq!(conditions["regions"], json!(["新疆", "西藏", "青海", "New York"]));
}

#[tokio::test]
async fn a_deleted_product_stays_in_an_offers_scope_until_it_is_unticked() {
    let shop = shop().await;
    let (tea, cup) = (shop.product("Tea", 100, 1).await, shop.product("Cup", 100, 1).await);
    let (tiers, scope) = (json!([{"from": 2, "off": 10}]), json!({"product_ids": [tea["id"]]}));
    let id = shop
        .create("/offers", json!({"name": "Two", "kind": "ladder", "tiers": tiers, "scope": scope}))
        .await;
    shop.staff.delete(&format!("/products/{}", tea.text("id"))).await.ok();
    let (mut staff, path) = (shop.surfer_as("/admin/login", "admin").await, format!("/admin/offers/{id}"));
    let in_scope = async || shop.staff.items("/offers").await[0]["scope"]["product_ids"].clone();

    staff.submit(&path, "save", &[("name", "Pair")]).await.page();
    assert_eq!(in_scope().await, json!([tea["id"]]));
    let mut shown = staff.form(&path, "save").await;
    shown.retain(|(name, _)| name != "gone");
    staff.fill_in(&path, &shown, &[("products", cup["skus"][0].text("code"))]).await.page();
    assert_eq!(in_scope().await, json!([cup["id"]]));
}

#[tokio::test]
async fn a_form_that_was_refused_still_keeps_a_colleagues_change() {
    let shop = shop().await;
    let mut staff = shop.surfer_as("/admin/login", "admin").await;
    let shown = staff.form("/admin/settings", "save").await;
    shop.settings(json!({"tax_percent": 6})).await;
    let refused = staff.fill_in("/admin/settings", &shown, &[("daily_points", "many")]).await;
    assert_eq!(refused.status, 422);
    staff.fill_in("/admin/settings", &refused.form("save"), &[("daily_points", "3")]).await.page();
    let settings = shop.staff.get("/settings").await.ok();
    assert_eq!(["tax_percent", "daily_points"].map(|name| settings.number(name)), [6, 3]);
}
