//! Keys, and writing a printing house's orders.

use super::*;

#[tokio::test]
async fn a_key_has_one_book_is_stored_hashed_and_can_be_revoked() {
    let (shop, book) = works().await;
    book.write("A", [1]).await;
    let issued = shop.staff.post("/api-keys", json!({"name": "Reader", "book": "works"})).await.ok();
    let reader = Book { client: book.with_token(issued.text("key")), ..book.clone() };
    assert_eq!(ids(&reader.get("").await.ok()), [1]);
    assert_eq!(reader.replace("A", json!({"status": "deleted"})).await.status, 403);
    let on_shop = json!({"name": "Writer", "book": "shop", "write": true});
    shop.staff.post("/api-keys", on_shop).await.refused(422, "invalid_input");

    let digests: Vec<store::Bytes> = shop.database("records").rows("SELECT digest FROM records_keys").await;
    assert!(digests.iter().any(|digest| digest.0 == kernel::digest(book.key.as_bytes())));
    assert!(!shop.staff.get("/api-keys").await.text().contains(&book.key));

    shop.staff.delete(&format!("/api-keys/{}", issued.text("id"))).await.ok();
    for refused in [reader.get("").await, reader.snapshot("A").await, shop.api.get("/records").await] {
        assert_eq!((refused.status, refused.json().text("message")), (401, "API 密钥缺失、无效或已吊销。"));
    }
}

#[tokio::test]
async fn a_faulty_write_says_why_and_changes_nothing() {
    let (shop, book) = works().await;
    book.write("A", 1..=2).await;
    book.write("B", [3]).await;
    let mut erp = book.follow().await;
    let too_many: Vec<_> = (0..50_001).map(|_| json!({})).collect();
    let long: Vec<_> = (3..1_100).map(|id| json!({"ID": id, "BianHaoID": "A"})).collect();
    for (records, status, cause) in [
        (json!([]), 422, "needs a record"),
        (json!([record(1, "A"), record(1, "A")]), 422, "records[1]: The ID 1 is there twice"),
        (json!([record(1, "B")]), 422, "is B, not A"),
        (json!([{"ID": "1", "BianHaoID": "A"}]), 422, "integer ID"),
        (json!([7]), 422, "JSON object"),
        (json!([record(1, "A"), of_customer(2, "A", "K2")]), 422, "customer_id"),
        (json!([record(3, "A")]), 409, "belongs to another order, B"),
        (json!(long), 409, "belongs to another order, B"),
        (json!(too_many), 413, "at most 50000 records"),
    ] {
        let reply = book.replace("A", json!({"records": records})).await;
        assert!(reply.status == status && reply.json().text("detail").contains(cause), "{}", reply.text());
    }
    assert_eq!(erp.catch_up(&book).await, 0);
    assert_eq!(book.write("A", 1..=2).await["changes"]["unchanged"], 2);
    assert_eq!(erp.catch_up(&book).await, 0);
    shop.balanced().await;
}

#[tokio::test]
async fn a_long_write_that_fails_halfway_is_never_seen() {
    let (shop, book) = works().await;
    book.write("A", 1..=3).await;
    let mut erp = book.follow().await;
    shop.database("records").break_on("INSERT ON records_entries", "NEW.record_id = 1200").await;
    let records: Vec<_> = (2..=1_300).map(|id| json!({"ID": id, "BianHaoID": "A"})).collect();
    assert_eq!(book.replace("A", json!({"records": records})).await.status, 500);
    shop.database("records").mend().await;
    assert_eq!((ids(&book.snapshot("A").await.ok()), erp.catch_up(&book).await), (vec![1, 2, 3], 0));
    shop.balanced().await;

    book.write("B", [500]).await;
    assert_eq!(erp.catch_up(&book).await, 1);
    assert_eq!(erp.records, book.follow().await.records);
    shop.balanced().await;
}

#[tokio::test]
async fn a_write_without_a_customer_replaces_every_order_of_its_number() {
    let (shop, book) = works().await;
    for (id, customer) in [(1, "K1"), (2, "K2")] {
        let order = json!({"records": [of_customer(id, "A", customer)]});
        book.replace(&format!("A&customer_id={customer}"), order).await.ok();
    }
    assert_eq!(shop.staff.get("/books/works/orders").await.ok().column("customer_id"), ["K2", "K1"]);
    book.replace("A", json!({"records": [of_customer(3, "A", "K3")]})).await.ok();
    assert_eq!(ids(&book.snapshot("A").await.ok()), [3]);
    assert_eq!(Vec::from_iter(book.follow().await.records.into_keys()), [3]);
    shop.balanced().await;
}
