//! The audit names what does not balance.

use crate::*;

#[tokio::test]
async fn the_audit_names_each_kind_of_corrupted_row() {
    let mut shop = shop().await;
    let (product, member) = (shop.product("Item", 1_000, 10).await, shop.member().await);
    let order_no = member.buy(&[(product["skus"][0].text("id"), 2)], 2_000).await;
    shop.ship(&order_no).await;
    shop.advance(2 * MINUTE).await;
    shop.balanced().await;
    let (sku, order) = (format!("SKU {}", product["skus"][0].text("code")), format!("order {order_no}"));
    let buyer = format!("member {}", member.login);

    for (service, table, column, kind, subject) in [
        ("product", "product_skus", "on_hand", "stock", &sku),
        ("product", "product_skus", "held", "stock", &sku),
        ("product", "product_stock_ledger", "on_hand", "stock", &sku),
        ("member", "members", "points", "points", &buyer),
        ("member", "member_ledger", "growth", "points", &buyer),
        ("member", "member_orders", "earned", "points", &order),
        ("order", "orders", "payable", "order", &order),
        ("order", "orders", "points_earned", "points", &order),
        ("order", "order_lines", "payable", "order", &order),
        ("order", "order_lines", "quantity", "stock", &order),
        ("order", "order_payments", "amount", "payment", &order),
        ("admin", "admin_orders", "payable", "projection", &order),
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

    shop.database("admin").run("DELETE FROM admin_orders").await;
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
