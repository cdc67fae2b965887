//! The book that follows the shop's own orders.

use super::*;

#[tokio::test]
async fn a_removed_line_and_a_refund_each_reach_the_feed() {
    let shop = shop().await;
    let (book, member) = (shop.book("shop").await, shop.member().await);
    let skus = [shop.sku(500, 9).await, shop.sku(1_200, 9).await, shop.sku(700, 9).await];
    let order_no = member.order(&[(&skus[0], 1), (&skus[1], 2), (&skus[2], 1)], 3_600).await;
    shop.balanced().await;
    assert_eq!(book.snapshot(&order_no).await.status, 404, "not before it is paid");

    let mut erp = book.follow().await;
    let mut follows = async |quantities: &[&str], refunded: i64| {
        shop.balanced().await;
        let (snapshot, order) = (book.snapshot(&order_no).await.ok(), member.read(&order_no).await);
        assert!(erp.catch_up(&book).await > 0, "the snapshot moved no cursor");
        assert_eq!(snapshot["records"], json!(Vec::from_iter(erp.records.values())));
        let seen =
            |record: &Value| json!([record["ShuLiang"], record["order_refunded"], record["order_version"]]);
        let wanted = quantities.iter().map(|quantity| json!([quantity, refunded, order["version"]]));
        assert_eq!(Vec::from_iter(erp.records.values().map(seen)), Vec::from_iter(wanted));
        snapshot
    };
    member.pay(&order_no).await;
    let first = follows(&["1.00", "2.00", "1.00"], 0).await["records"][0].clone();
    assert_eq!(
        (first.text("KhID"), first.text("area"), first.number("payable")),
        (&*member.id, "浙江省", 500)
    );
    shop.refund(&member, &order_no, &[(1, 1)]).await;
    follows(&["2.00", "1.00"], 500).await;
    shop.refund(&member, &order_no, &[(2, 1)]).await;
    assert_eq!(follows(&["1.00", "1.00"], 1_700).await["records"][0]["refunded"], 1_200);
    shop.refund(&member, &order_no, &[(2, 1), (3, 1)]).await;
    assert_eq!(follows(&[], 3_600).await["status"], "cancelled");
    let removed = book.get("?cursor=0").await.ok()["removed"].clone();
    assert_eq!(json!({"items": removed}).column("status"), ["cancelled"; 3]);
}

#[tokio::test]
async fn the_audit_names_an_order_that_the_book_has_wrong() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 9).await, shop.member().await);
    let subject = format!("order {}", member.buy(&[(&sku, 2)], 2_000).await);
    shop.balanced().await;
    shop.advance(2 * MINUTE).await;
    for damage in [
        r#"UPDATE records_entries SET body = REPLACE(body, '"2.00"', '"3.00"')"#,
        "DELETE FROM records_entries",
        "DELETE FROM records_orders",
    ] {
        shop.database("records").run(damage).await;
        let problem = shop.staff.get("/audit").await.ok()["problems"][0].clone();
        assert_eq!((problem.text("kind"), problem.text("subject")), ("records", &*subject), "{damage}");
    }
}
