//! Products, stock, categories and the cart.

use crate::*;

#[tokio::test]
async fn saving_a_product_never_undoes_a_sale() {
    let shop = shop().await;
    let (product, member) = (shop.product("Teapot", 1_000, 20).await, shop.member().await);
    let sku = product["skus"][0].text("id");
    member.buy(&[(sku, 3)], 3_000).await;
    shop.balanced().await;

    shop.staff
        .patch(&format!("/products/{}", product.text("id")), json!({"description": "New words"}))
        .await
        .ok();
    shop.staff.patch(&format!("/skus/{sku}"), json!({"stock": 20})).await.refused(422, "invalid_input");
    assert_eq!(shop.stock(sku).await, (17, 0));
    shop.staff.post(&format!("/skus/{sku}/stock"), json!({"delta": 10, "reason": "delivery"})).await.ok();
    assert_eq!(shop.stock(sku).await, (27, 0));
    let ledger = shop.staff.get(&format!("/skus/{sku}/stock")).await.ok();
    assert_eq!(ledger.column("reason"), ["delivery", "sold", "held", "opening"]);
    assert_eq!(ledger.column("on_hand"), [10, -3, 0, 20]);
    for limit in 1..=4 {
        assert_eq!(shop.staff.items(&format!("/skus/{sku}/stock?limit={limit}")).await, ledger.list("items"));
    }
    let (other, cursor) = (shop.sku(100, 5).await, ledger.list("items")[0].text("id"));
    assert_eq!(
        shop.staff.get(&format!("/skus/{other}/stock?cursor={cursor}")).await.ok()["items"],
        json!([])
    );
}

#[tokio::test]
async fn staff_cannot_take_away_stock_that_is_held() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    member.order(&[(&sku, 3)], 300).await;
    let path = format!("/skus/{sku}/stock");
    shop.staff.post(&path, json!({"delta": -3, "reason": "broken"})).await.refused(409, "out_of_stock");
    assert_eq!(shop.staff.post(&path, json!({"delta": -2, "reason": "broken"})).await.ok()["available"], 0);
    shop.balanced().await;
}

#[tokio::test]
async fn sku_codes_are_exact_text_and_a_clash_creates_nothing() {
    let shop = shop().await;
    let create = async |codes: &[&str]| {
        let skus: Vec<_> = codes.iter().map(|code| json!({"code": code, "price": 1, "stock": 1})).collect();
        shop.staff.post("/products", json!({"name": "Item", "skus": skus})).await
    };
    let codes = ["00420", "420", "12.50", "12.5", "85123A", "85123a"];
    let product = create(&codes).await.ok();
    assert_eq!(product.list("skus").iter().map(|sku| sku.text("code")).collect::<Vec<_>>(), codes);
    create(&["new", "12.5"]).await.refused(409, "already_exists");
    assert_eq!(shop.api.items("/products").await.len(), 1);
    create(&["new"]).await.ok();
}

#[tokio::test]
async fn renaming_or_deleting_a_product_harms_no_order_or_cart() {
    let shop = shop().await;
    let (product, member) = (shop.product("Old name", 100, 5).await, shop.member().await);
    let (path, sku) = (format!("/products/{}", product.text("id")), product["skus"][0].text("id"));
    let order_no = member.order(&[(sku, 2)], 200).await;
    let line = member.add_to_cart(sku, 1).await;
    shop.staff.patch(&path, json!({"name": "New name"})).await.ok();
    shop.staff.delete(&path).await.ok();

    shop.api.get(&path).await.refused(404, "not_found");
    member.pay(&order_no).await;
    assert_eq!(member.read(&order_no).await["lines"][0]["name"], "Old name");
    assert_eq!(member.get("/cart").await.ok().column("goods"), [Value::Null]);
    member.submit(member.cart_basket(&[&line], 100)).await.refused(404, "not_found");
    member.delete(&format!("/cart/items/{line}")).await.ok();
    shop.balanced().await;
}

#[tokio::test]
async fn search_matches_every_word_and_has_no_operators() {
    let shop = shop().await;
    for name in ["Green TEA 100%", "Green cup", "Crème_pot"] {
        shop.product(name, 100, 1).await;
    }
    let hidden = shop.product("Green secret", 100, 1).await;
    shop.staff.patch(&format!("/products/{}", hidden.text("id")), json!({"on_sale": false})).await.ok();
    let find = async |words: &str| shop.api.get(&format!("/products?q={words}")).await.ok().column("name");
    assert_eq!(find("green").await, ["Green cup", "Green TEA 100%"]);
    assert_eq!(find("tea+GREEN").await, ["Green TEA 100%"]);
    assert_eq!(find("%25").await, ["Green TEA 100%"]);
    assert_eq!(find("_").await, ["Crème_pot"]);
    assert_eq!(find("CR%C3%88ME").await, ["Crème_pot"]);
    assert_eq!(find("%5C+'").await, [""; 0]);
    assert_eq!(shop.staff.items("/products?q=green&limit=2").await.len(), 3);
}

#[tokio::test]
async fn a_category_includes_those_below_it_and_forms_no_circle() {
    let shop = shop().await;
    let top = shop.staff.post("/categories", json!({"name": "Tea"})).await.ok();
    let green = shop.staff.post("/categories", json!({"name": "Green", "parent_id": top["id"]})).await.ok();
    let (inside, _outside) = (shop.product("Longjing", 1, 1).await, shop.product("Cup", 1, 1).await);
    shop.staff
        .patch(&format!("/products/{}", inside.text("id")), json!({"category_id": green["id"]}))
        .await
        .ok();

    assert_eq!(
        shop.api.get(&format!("/products?category_id={}", top.text("id"))).await.ok().column("name"),
        ["Longjing"]
    );
    let path = format!("/categories/{}", top.text("id"));
    shop.staff
        .put(&path, json!({"name": "Tea", "parent_id": green["id"]}))
        .await
        .refused(422, "invalid_input");
    shop.staff.delete(&path).await.refused(409, "in_use");
}

#[tokio::test]
async fn adds_that_arrive_together_make_one_line() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let lines = join_all((0..10).map(|_| member.add_to_cart(&sku, 100_000))).await;
    assert!(lines.iter().all(|line| *line == lines[0]));
    member.post("/cart/items", json!({"sku_id": sku, "quantity": 1})).await.refused(422, "invalid_input");
    assert_eq!(member.get("/cart").await.ok().column("quantity"), [1_000_000]);
    member.patch(&format!("/cart/items/{}", lines[0]), json!({"quantity": 2})).await.ok();
    assert_eq!(member.get("/cart").await.ok()["payable"], 200);
    shop.balanced().await;
}
