//! The incremental feed and its cursors.

use std::cell::Cell;

use super::*;

#[tokio::test]
async fn a_cursor_skips_none_of_the_orders_that_one_transaction_changed() {
    let (shop, book) = works().await;
    let rows: String = (1..=250).map(|id| format!("{id},N{id}\n")).collect();
    shop.staff.send("POST", "/books/works/import", format!("ID,BianHaoID\n{rows}")).await.ok();

    let after = async |page: &Value| book.get(&format!("?cursor={}", page.text("next_cursor"))).await.ok();
    let first = book.get("?limit=100").await.ok();
    let second = after(&first).await;
    let third = after(&second).await;
    let pages = [&first, &second, &third];
    assert_eq!(
        pages.map(|page| json!([ids(page).len(), page["has_more"]])),
        [json!([100, true]), json!([100, true]), json!([50, false])]
    );
    assert_eq!(pages.map(ids).concat(), Vec::from_iter(1..=250));
    assert_eq!(after(&first).await, second, "an old cursor");
    assert_eq!(after(&third).await["next_cursor"], third["next_cursor"]);
}

#[tokio::test]
async fn a_cursor_never_passes_a_slow_transaction_among_concurrent_writers() {
    let doubled: &[_] = match Shape::from_env() {
        Shape::Sqlite => &[],
        Shape::Postgres => &["shop"],
        Shape::Split => &["records"],
    };
    let shop = Setup { doubled, ..Setup::new(SUANPAN) }.start().await;
    let book = shop.book("works").await;
    // SQLite has one writer, so only PostgreSQL could let a later transaction commit first.
    if let database @ Database::Postgres(_) = shop.database("records") {
        database
            .run(
                "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END';
                 CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON records_orders INITIALLY DEFERRED
                 FOR EACH ROW WHEN (NEW.number LIKE 'W0-%') EXECUTE FUNCTION dawdle()",
            )
            .await;
    }
    let (gateways, done) = (Vec::from_iter(shop.gateways()), Cell::new(false));
    let writer = async |writer: i64| {
        let book = book.at(gateways[writer as usize % gateways.len()].port);
        for turn in 0..10 {
            let (first, size) =
                (1_000_000 * writer + 10_000 * turn, if (writer, turn) == (1, 5) { 1_001 } else { 2 });
            book.write(&format!("W{writer}-{turn}"), first..first + size).await;
        }
    };
    let writing = async {
        join_all((0..5).map(writer)).await;
        done.set(true);
    };
    let (mut erp, mut read) = (book.follow().await, 0);
    let reading = async {
        while !done.get() {
            read += erp.catch_up(&book).await;
        }
    };
    tokio::join!(writing, reading);
    read += erp.catch_up(&book).await;
    assert_eq!((erp.records.len(), read), (49 * 2 + 1_001, 49 * 2 + 1_001));
}

#[tokio::test]
async fn deletions_and_cancellations_arrive_and_a_foreign_cursor_is_an_error() {
    let (shop, book) = works().await;
    let other = shop.book("other").await;
    for id in 1..=10 {
        book.write(&format!("N{id}"), [id]).await;
        other.write(&format!("N{id}"), [id]).await;
    }
    let cursor = book.follow().await.cursor;
    book.end("N3", "deleted").await;
    book.end("N7", "cancelled").await;

    let page = book.get(&format!("?cursor={cursor}")).await.ok();
    let removed = json!([{"ID": 3, "BianHaoID": "N3", "status": "deleted"}, {"ID": 7, "BianHaoID": "N7", "status": "cancelled"}]);
    assert_eq!((&page["records"], &page["removed"]), (&json!([]), &removed));
    for (number, code, status) in
        [("N3", 200, "deleted"), ("N7", 200, "cancelled"), ("N11", 404, "not_found")]
    {
        let reply = book.snapshot(number).await;
        assert_eq!((reply.status, reply.json().text("status")), (code, status));
    }
    assert_eq!(book.snapshot("N7").await.ok()["records"], json!([]));
    for foreign in [&*other.follow().await.cursor, "5", "-1", "999-0123456789abcdef", "yesterday"] {
        let reply = book.get(&format!("?cursor={foreign}")).await;
        assert_eq!((reply.status, &*reply.code()), (400, "unknown_cursor"), "{foreign}");
    }
}

#[tokio::test]
async fn an_order_that_ends_without_a_record_to_remove_is_told_too() {
    let (_shop, book) = works().await;
    book.write("A", [1]).await;
    book.end("A", "deleted").await;
    book.write("B", [1]).await;
    book.end("A", "cancelled").await;
    book.end("C", "deleted").await;
    book.write("D", [2]).await;
    let (mut pages, mut cursor) = (Vec::new(), String::from("0"));
    for _ in 0..3 {
        let page = book.get(&format!("?limit=1&cursor={cursor}")).await.ok();
        pages.push(json!([ids(&page), page["removed"], page["ended_orders"], page["has_more"]]));
        cursor = page.text("next_cursor").into();
    }
    let wanted = json!([
        [[1], [], [{"external_order_id": "A", "status": "cancelled"}], true],
        [[], [], [{"external_order_id": "C", "status": "deleted"}], true],
        [[2], [], [], false],
    ]);
    assert_eq!(json!(pages), wanted);
}

#[tokio::test]
async fn a_lost_answer_loses_nothing_and_a_peek_stores_nothing() {
    let (mut shop, book) = works().await;
    book.write("A", 1..=4).await;
    let first = book.get("?limit=2").await.ok();
    assert_eq!(book.get("?limit=2").await.ok(), first, "nothing is confirmed yet");
    let next = format!("?limit=2&cursor={}", first.text("next_cursor"));
    assert_eq!(ids(&book.get(&format!("{next}&peek=true")).await.ok()), [3, 4]);
    assert_eq!(book.get("?limit=2").await.ok(), first);

    book.get(&next).await.ok();
    shop.kill();
    shop.start().await;
    let book = book.at(shop.http.port);
    assert_eq!(ids(&book.get("").await.ok()), [3, 4]);
    assert_eq!(ids(&shop.book("works").await.get("").await.ok()), [1, 2, 3, 4], "each key has its own");

    for quantity in ["1.00", "2.00"] {
        let records = [with(record(1, "A"), json!({"ShuLiang": quantity})), record(2, "A"), record(3, "A")];
        book.replace("A", json!({"records": records})).await.ok();
    }
    let page = book.get("?cursor=0").await.ok();
    assert_eq!((ids(&page), page["records"][2].text("ShuLiang")), (vec![2, 3, 1], "2.00"));
    assert_eq!(page["removed"], json!([{"ID": 4, "BianHaoID": "A", "status": "active"}]));
    assert_eq!(book.get("?limit=1001").await.status, 422);
}
