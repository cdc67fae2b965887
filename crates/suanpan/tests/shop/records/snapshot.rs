//! The snapshot by order: what makes it acceptable, and the constraints on its behaviour.

use std::cell::Cell;

use super::*;

#[tokio::test]
async fn acceptance_1_the_number_is_matched_exactly() {
    let (shop, book) = works().await;
    let numbers = ["KD2043", "KD20432", "kd2043", "KD_043", "染2043"];
    for (id, number) in (1..).zip(numbers) {
        let query: String = url::form_urlencoded::byte_serialize(number.as_bytes()).collect();
        book.replace(&query, json!({"records": [record(id, number)]})).await.ok();
        let snapshot = book.snapshot(&query).await.ok();
        assert_eq!((snapshot.text("external_order_id"), ids(&snapshot)), (number, vec![id]));
    }
    assert_eq!(ids(&book.snapshot("KD2043").await.ok()), [1]);
    for near in ["KD204", "KD%25", "KD204_", "KD2043%20", "2043"] {
        assert_eq!(book.snapshot(near).await.status, 404, "{near}");
    }
    assert_eq!(shop.book("other").await.snapshot("KD2043").await.status, 404);
}

#[tokio::test]
async fn acceptance_2_it_has_all_current_records_and_no_others() {
    let (shop, book) = works().await;
    book.write("A", 1..=3).await;
    let current = json!([record(1, "A"), with(record(2, "A"), json!({"ShuLiang": "7.50"})), record(4, "A")]);
    shop.book("other").await.write("A", [9]).await;
    let before = shop.time(0);
    book.replace("A", json!({"records": current})).await.ok();

    for path in ["/by-order?external_order_id=A", "?external_order_id=A&query_mode=snapshot"] {
        let snapshot = book.get(path).await.ok();
        assert_eq!(snapshot["records"], current);
        assert_eq!((snapshot.text("status"), snapshot.number("total_count")), ("active", 3));
        let times = [&before, snapshot.text("order_updated_at"), snapshot.text("snapshot_at")];
        assert!(times.map(|time| kernel::time::parse_rfc3339(time).unwrap()).is_sorted(), "{times:?}");
    }
}

#[tokio::test]
async fn acceptance_3_a_record_is_the_same_as_in_the_feed() {
    let (_shop, book) = works().await;
    let exact =
        r#"{"ID":1,"BianHaoID":"A","ShuLiang":"10.00","z":1.10,"big":12345678901234567890123,"a":[null]}"#;
    book.send("PUT", "/by-order?external_order_id=A", format!(r#"{{"records":[{exact}]}}"#)).await.ok();
    for answer in [book.snapshot("A").await, book.get("").await] {
        assert!(answer.text().contains(&format!(r#""records":[{exact}]"#)), "{}", answer.text());
    }
}

#[tokio::test]
async fn acceptance_4_it_leaves_the_incremental_sync_as_it_was() {
    let (_shop, book) = works().await;
    book.write("A", 1..=2).await;
    let mut erp = book.follow().await;
    book.write("B", 3..=4).await;
    assert_eq!(ids(&book.snapshot("B").await.ok()), [3, 4]);
    assert_eq!(erp.catch_up(&book).await, 2);
    book.snapshot("A").await.ok();
    assert_eq!(erp.catch_up(&book).await, 0);
}

#[tokio::test]
async fn acceptance_5_unknown_and_ambiguous_numbers_are_errors() {
    let (shop, book) = works().await;
    for (id, customer) in [(1, "K1"), (2, "K2")] {
        let order = json!({"records": [of_customer(id, "A", customer)]});
        book.replace(&format!("A&customer_id={customer}"), order).await.ok();
    }
    let error = async |path: &str| {
        let reply = book.get(path).await;
        assert_eq!(reply.header("content-type"), "application/json");
        let body = reply.json();
        json!([reply.status, body["external_order_id"], body["status"], body["message"], body["records"]])
    };
    for path in ["/by-order?external_order_id=", "?query_mode=snapshot&external_order_id="] {
        assert_eq!(
            error(&format!("{path}B")).await,
            json!([404, "B", "not_found", "未找到该 external_order_id 对应的订单", null])
        );
        assert_eq!(
            error(&format!("{path}A")).await,
            json!([409, "A", null, "该 external_order_id 命中多张订单，无法返回单一快照", null])
        );
        assert_eq!(book.get(path).await.status, 422);
    }
    assert_eq!(book.get("?external_order_id=A").await.status, 422, "never the feed by mistake");
    assert_eq!(ids(&book.snapshot("A&customer_id=K2").await.ok()), [2]);
    book.end("A&customer_id=K2", "deleted").await;
    assert_eq!(ids(&book.snapshot("A").await.ok()), [1]);

    shop.database("records").run("ALTER TABLE records_entries RENAME TO broken").await;
    assert_eq!(
        error("/by-order?external_order_id=A").await,
        json!([500, null, null, "查询订单快照失败，请稍后重试", null])
    );
}

#[tokio::test]
async fn constraint_1_it_neither_reads_nor_moves_the_cursor() {
    let (shop, book) = works().await;
    book.write("A", 1..=2).await;
    let confirmed = book.follow().await.cursor;
    book.get(&format!("?cursor={confirmed}")).await.ok();
    book.write("B", [3]).await;

    for path in ["/by-order?", "?query_mode=snapshot&cursor=0&", "?query_mode=snapshot&cursor=nonsense&"] {
        assert_eq!(ids(&book.get(&format!("{path}external_order_id=A")).await.ok()), [1, 2]);
        assert_eq!(ids(&book.get(&format!("{path}external_order_id=B")).await.ok()), [3]);
    }
    assert_eq!(shop.staff.get("/api-keys").await.ok().column("cursor"), [confirmed]);
    assert_eq!(ids(&book.get("").await.ok()), [3]);
}

#[tokio::test]
async fn constraint_2_a_large_order_is_never_paged_or_cut() {
    let (_shop, book) = works().await;
    book.write("A", 1..=2_500).await;
    let snapshot = book.get("?query_mode=snapshot&external_order_id=A&limit=10").await.ok();
    assert_eq!((snapshot.number("total_count"), ids(&snapshot)), (2_500, (1..=2_500).collect()));
}

#[tokio::test]
async fn constraint_3_its_records_are_from_one_instant() {
    let (_shop, book) = works().await;
    // Short and long writes take different ways, and the number of records tells the version.
    let sizes = [5, 1_100, 6, 7, 8, 9, 1_101, 10];
    let write = async |size: i64| {
        let records: Vec<_> = (0..size).map(|id| json!({"ID": id, "BianHaoID": "A", "of": size})).collect();
        book.replace("A", json!({"records": records})).await.ok();
    };
    write(4).await;
    let done = Cell::new(false);
    let writing = async {
        for size in sizes {
            write(size).await;
        }
        done.set(true);
    };
    let reading = async || {
        while !done.get() {
            let snapshot = book.snapshot("A").await.ok();
            let (records, total) = (snapshot.list("records"), snapshot.number("total_count"));
            assert!(records.len() as i64 == total && records.iter().all(|record| record["of"] == total));
        }
    };
    tokio::join!(writing, reading(), reading());
}

#[tokio::test]
async fn constraint_4_its_records_ascend_by_id() {
    let (_shop, book) = works().await;
    book.write("A", [100, 9, 20]).await;
    book.write("A", [20, 100, 10, 9, -1]).await;
    assert_eq!(ids(&book.snapshot("A").await.ok()), [-1, 9, 10, 20, 100]);
}

#[tokio::test]
async fn the_etag_changes_with_the_order_and_guards_a_write() {
    let (_shop, book) = works().await;
    let path = "/by-order?external_order_id=A";
    let order = |id| json!({"records": [record(id, "A")]});
    let create = book.with_header("if-none-match", "*");
    let etag = create.put(path, order(1)).await.header("etag").to_owned();
    assert_eq!(create.put(path, order(2)).await.status, 412);

    book.write("B", [7]).await;
    book.write("A", [1]).await;
    let known = book.with_header("if-none-match", &etag);
    let reply = known.get(path).await;
    assert_eq!((reply.status, reply.header("etag"), &*reply.text()), (304, &*etag, ""));

    let guarded = book.with_header("if-match", &etag);
    let replies = join_all([2, 3, 4].map(|id| guarded.put(path, order(id)))).await;
    assert_eq!(tally(&replies), "1 ok, 2 outdated");
    assert_eq!(known.get(path).await.status, 200);
}
