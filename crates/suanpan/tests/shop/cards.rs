//! Post-purchase cards, and the home page.

use crate::*;

#[tokio::test]
async fn cards_follow_their_conditions_and_are_frozen_and_counted() {
    let shop = shop().await;
    let (product, member) = (shop.product("Tea", 5_000, 10).await, shop.member().await);
    let sku = product["skus"][0].text("id");
    let level = shop.create("/levels", json!({"name": "Everyone", "growth": 0})).await;
    let campaign = async |title: &str, priority: i64, more: Value| {
        shop.create(
            "/campaigns",
            with(json!({"name": title, "priority": priority, "card": {"title": title}}), more),
        )
        .await
    };
    let unmet = json!({"min_paid": 10_001, "max_paid": 9_999, "scope": {"product_ids": ["1"]}, "min_quantity": 3,
        "flash_sale": true, "regions": ["江苏"], "level_ids": ["1"], "min_points": 1_000, "first_order": false});
    for (condition, value) in unmet.as_object().unwrap() {
        campaign(condition, 9, json!({"conditions": {condition: value}})).await;
    }
    campaign("over", 9, json!({"ends_at": shop.time(-1)})).await;
    let met = json!({"min_paid": 10_000, "max_paid": 10_000, "scope": {"product_ids": [product["id"]]}, "min_quantity": 2,
        "flash_sale": false, "regions": ["浙江"], "level_ids": [level], "min_points": 0, "first_order": true});
    let welcome = campaign("welcome", 5, json!({"conditions": met})).await;
    for (title, priority) in [("fourth", 1), ("second", 4), ("third", 3)] {
        campaign(title, priority, json!({})).await;
    }
    let titles = async |order_no: &str| {
        let cards = member.get(&format!("/orders/{order_no}/cards")).await.ok().column("card");
        cards.iter().map(|card| card.text("title").to_owned()).collect::<Vec<_>>()
    };

    let order_no = member.order(&[(sku, 2)], 10_000).await;
    member.get(&format!("/orders/{order_no}/cards")).await.refused(409, "invalid_transition");
    member.pay(&order_no).await;
    assert_eq!(join_all((0..3).map(|_| titles(&order_no))).await, [["welcome", "second", "third"]; 3]);
    campaign("late", 99, json!({})).await;
    assert_eq!(titles(&order_no).await, ["welcome", "second", "third"]);
    assert_eq!(titles(&member.buy(&[(sku, 2)], 10_000).await).await, ["late", "first_order", "second"]);

    let click = format!("/orders/{order_no}/cards/{welcome}/click");
    assert_eq!(tally(&join_all((0..3).map(|_| member.post(&click, json!({})))).await), "3 ok");
    shop.member().await.post(&click, json!({})).await.refused(404, "not_found");
    let campaigns = shop.staff.get("/campaigns").await.ok();
    let counted = campaigns.list("items").iter().find(|campaign| campaign["id"] == welcome).unwrap();
    assert_eq!((counted.number("views"), counted.number("clicks")), (1, 1));
}

#[tokio::test]
async fn the_home_page_shows_only_what_is_on_sale_and_links_only_to_safe_places() {
    let shop = shop().await;
    let (tea, gone) = (shop.product("Tea", 5_000, 10).await, shop.product("Gone", 1, 1).await);
    shop.flash_sale(tea["skus"][0].text("id"), 100, 5, 1).await;
    let content = |link| json!({"banners": [{"title": "Spring", "link": link}], "recommended_ids": [gone["id"], tea["id"]]});
    for link in ["javascript:alert(1)", "//example.com", "/\\example.com"] {
        shop.staff.put("/home", content(link)).await.refused(422, "invalid_input");
    }
    shop.staff.put("/home", content("/products")).await.ok();
    shop.staff.delete(&format!("/products/{}", gone.text("id"))).await.ok();

    let home = shop.api.get("/home").await.ok();
    assert_eq!(
        (&home["banners"][0]["title"], &home["flash_sales"][0]["goods"]["name"]),
        (&json!("Spring"), &json!("Tea"))
    );
    assert_eq!((home.list("new_products").len(), &home["recommended_products"]), (1, &home["new_products"]));
}
