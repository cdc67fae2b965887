//! Data that a release stored opens, whole, in every later one. A fixture is a backup, and is never changed.

use super::*;

const FIRST_FORMAT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/1.db");

async fn opens_whole(shape: Shape) {
    // The fixture's open orders may pass their deadlines, which changes none of these figures.
    let mut shop = shaped(shape).lay_out().await;
    let backup = shop.folder().join("backup.db");
    std::fs::copy(FIRST_FORMAT, &backup).unwrap();
    let (code, output) = shop.command(&["restore", backup.to_str().unwrap()]);
    assert_eq!(code, 0, "{output}");
    shop.start().await;
    shop.log_in().await;
    shop.balanced().await;

    let orders = shop.staff.items("/orders").await;
    let total = |field| orders.iter().map(|order| order.number(field)).sum::<i64>();
    assert_eq!((orders.len(), total("payable"), total("refunded")), (85, 1_610_050, 81_425));
    let invoice = shop.staff.items("/invoices").await.remove(0);
    assert!(
        shop.staff
            .get(&format!("/invoices/{}/pdf", invoice.text("invoice_no")))
            .await
            .body
            .starts_with(b"%PDF")
    );
    let product = shop.api.items("/products?q=longjing").await.remove(0);
    assert_eq!(shop.http.get(&format!("/images/{}", product.text("image_id"))).await.status, 200);
    assert_eq!(
        (
            shop.book("factory").await.follow().await.records.len(),
            shop.staff.items("/printing/orders").await.len()
        ),
        (4, 3)
    );
    shop.api.post("/auth/login", json!({"login": "buyer@example.com", "password": PASSWORD})).await.ok();
}

#[tokio::test]
async fn the_first_format_opens_on_sqlite() {
    opens_whole(Shape::Sqlite).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
async fn the_first_format_opens_on_postgresql() {
    opens_whole(Shape::Postgres).await;
}
