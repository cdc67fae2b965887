//! The audit names what does not balance.

use crate::*;

#[tokio::test]
async fn the_audit_names_each_kind_of_corrupted_row() {
    let mut shop = shop().await;
    let (product, member) = (shop.product("Item", 1_000, 10).await, shop.member().await);
    let (sku_id, coupon) = (product["skus"][0].text("id"), shop.coupon(json!({"amount": 100})).await);
    let sale = shop.flash_sale(sku_id, 900, 5, 5).await;
    shop.give_points(&member, 100).await;
    let order_no = member
        .buy_with(&[(sku_id, 2)], 1_600, json!({"coupon_id": member.claim(&coupon).await, "points": 100}))
        .await;
    shop.refund(&member, &order_no, &[(1, 1)]).await;
    shop.ship(&order_no).await;
    member.act(&order_no, "confirm-receipt").await.ok();
    let invoice = member.post("/invoices", json!({"order_nos": [order_no], "title": "Buyer"})).await.ok();
    shop.advance(2 * MINUTE).await;
    shop.balanced().await;
    let (sku, order) = (format!("SKU {}", product["skus"][0].text("code")), format!("order {order_no}"));
    let buyer = format!("member {}", member.login);
    let (coupon, sale) = (format!("coupon {coupon}"), format!("flash sale {sale}"));
    let invoice = format!("invoice {}", invoice.text("invoice_no"));

    for (service, table, column, kind, subject) in [
        ("product", "product_skus", "on_hand", "stock", &sku),
        ("product", "product_skus", "held", "stock", &sku),
        ("product", "product_stock_ledger", "on_hand", "stock", &sku),
        ("product", "product_skus", "last_moved", "stock", &sku),
        ("member", "members", "points", "points", &buyer),
        ("member", "member_ledger", "growth", "points", &buyer),
        ("member", "member_orders", "earned", "points", &order),
        ("order", "orders", "payable", "order", &order),
        ("order", "orders", "points_earned", "points", &order),
        ("order", "order_lines", "payable", "order", &order),
        ("order", "order_lines", "quantity", "stock", &order),
        ("order", "order_payments", "amount", "payment", &order),
        ("member", "members", "points_held", "points", &buyer),
        ("member", "member_orders", "spent", "points", &order),
        ("promotion", "promotion_coupons", "used", "coupon", &coupon),
        ("promotion", "promotion_coupons", "claimed", "coupon", &coupon),
        ("promotion", "promotion_member_coupons", "order_no", "coupon", &order),
        ("promotion", "promotion_flash_sales", "taken", "quota", &sale),
        ("promotion", "promotion_flash_members", "taken", "quota", &sale),
        ("order", "orders", "coupon_id", "promotion", &order),
        ("order", "order_lines", "coupon_discount", "order", &order),
        ("order", "order_lines", "restocked_quantity", "stock", &order),
        ("order", "order_refunds", "amount", "refund", &order),
        ("order", "order_invoices", "total", "invoice", &invoice),
        ("admin", "admin_orders", "payable", "projection", &order),
        ("admin", "admin_status_counts", "orders", "projection", &"status completed".into()),
    ] {
        shop.database(service).run(&format!("UPDATE {table} SET {column} = {column} + 1")).await;
        let report = shop.staff.get("/audit").await.ok();
        let named = report
            .list("problems")
            .iter()
            .any(|problem| problem["kind"] == kind && problem["subject"] == **subject);
        assert!(named && report["ok"] == false, "{table}.{column}: {report}");
        shop.database(service).run(&format!("UPDATE {table} SET {column} = {column} - 1")).await;
    }
    shop.balanced().await;

    shop.database("admin")
        .run("DELETE FROM admin_orders; DELETE FROM admin_sales; DELETE FROM admin_status_counts")
        .await;
    assert_eq!(shop.staff.get("/audit").await.ok()["problems"][0]["subject"], order, "a lost event");
}

#[tokio::test]
async fn work_in_flight_is_no_problem() {
    let shop = shop().await;
    let (sku, members) = (shop.sku(1_000, 1_000).await, shop.members(4).await);
    let buying = join_all(members.iter().map(async |member| {
        for _ in 0..15 {
            member.buy(&[(&sku, 1)], 1_000).await;
        }
    }));
    let auditing = async {
        loop {
            assert_eq!(shop.staff.get("/audit").await.ok()["problems"], json!([]));
        }
    };
    tokio::select! {
        _ = buying => shop.balanced().await,
        () = auditing => {}
    }
}
