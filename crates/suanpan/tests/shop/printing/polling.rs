//! Following a feed, whatever its source does.

use super::*;

#[tokio::test]
async fn an_order_paid_in_one_suanpan_is_printed_in_another_and_its_refunds_follow() {
    let seller = Setup { shape: Shape::Sqlite, ..Setup::new(SUANPAN) }.start().await;
    let works = shop().await;
    let (url, key) = (format!("http://127.0.0.1:{}", seller.http.port), seller.book("shop").await.key);
    let source = Source::add(&works, json!({"url": url, "key": key, "poll_seconds": 1})).await;
    let (scarf, flag, member) = (seller.sku(1_000, 9).await, seller.sku(500, 9).await, seller.member().await);
    let order_no = member.buy(&[(&scarf, 3), (&flag, 1)], 3_500).await;
    let quantities = async || source.jobs(&order_no, "quantity").await;
    eventually("the paid order", json!(["3.00", "1.00"]), quantities).await;
    assert_eq!(source.order(&order_no).await["header"]["customer_id"], member.id);

    seller.refund(&member, &order_no, &[(1, 1)]).await;
    eventually("a partial refund", json!(["2.00", "1.00"]), quantities).await;
    seller.refund(&member, &order_no, &[(1, 2), (2, 1)]).await;
    eventually("the whole refund", json!([]), quantities).await;
    assert_eq!(source.order(&order_no).await["status"], "cancelled");
    works.balanced().await;
}

#[tokio::test]
async fn orders_straddle_pages_and_a_bad_record_holds_up_no_other() {
    let other_customer = with(record(5, "B"), json!({"KhID": "KH002"}));
    let records = [record(1, "A"), record(2, "B"), with_quantity(3, "A", "十"), json!({"BianHaoID": "A"})];
    let erp = Erp::start(records.into_iter().chain([other_customer, record(6, "A")])).await;
    let shop = shop().await;
    let source = erp.source_of(&shop, json!({})).await;
    let report = source.sync().await.ok();
    assert_eq!(json!([report["read"], report["added"], report["failed"]]), json!([6, 3, 3]));

    let order = source.order("A").await;
    assert_eq!(
        order["header"],
        json!({"customer_id": "KH001", "customer_name": "示例服饰", "order_date": "2026-01-26T20:00:52Z",
               "clerk": "跟单一组", "area": "周边", "note": "手感要柔软"})
    );
    assert_eq!(source.jobs("A", "raw").await, json!([record(1, "A"), record(6, "A")]));
    assert_eq!(source.jobs("B", "external_record_id").await, json!([2]), "two customers are never merged");
    let failures = source.failures().await;
    assert_eq!((failures.len(), &failures[1]["raw"]), (3, &with_quantity(3, "A", "十")));
    for (failure, cause) in failures.iter().zip(["integer ID", "not a number", "customer KH002"]) {
        assert!(failure["reason"].text("en").contains(cause), "{failure}");
    }

    erp.enter(record(3, "A"));
    assert_eq!(source.sync().await.ok()["added"], 1);
    assert_eq!(source.retry(&failures[1]).await["status"], "superseded");
    let dismiss = format!("/printing/failures/{}/dismiss", failures[0].text("id"));
    shop.staff.post(&dismiss, json!({})).await.ok();

    // Once the first customer's order has gone, the stored record fits.
    let page =
        json!({"records": [], "removed": [{"ID": 2, "status": "deleted"}], "last": 7, "has_more": false});
    erp.answer("/new", Answer::json(200, page));
    assert_eq!(source.sync().await.ok()["removed"], 1);
    assert_eq!(source.retry(&failures[2]).await["status"], "applied");
    assert_eq!((source.jobs("B", "external_record_id").await, source.failures().await), (json!([5]), vec![]));
    shop.balanced().await;
}

#[tokio::test]
async fn a_page_and_its_cursor_are_stored_together() {
    let (shop, erp) = (shop().await, Erp::start((1..=5).map(|id| record(id, "A"))).await);
    let source = erp.source_of(&shop, json!({})).await;
    shop.database("printing").break_on("INSERT ON printing_jobs", "NEW.record_id = 4").await;
    assert_eq!(source.sync().await.status, 500);
    assert_eq!(source.get("").await.ok()["cursor"], "2");
    assert_eq!(source.jobs("A", "external_record_id").await, json!([1, 2]));

    shop.database("printing").mend().await;
    assert_eq!(source.sync().await.ok()["added"], 3);
    assert_eq!(source.get("").await.ok()["last_error"], Value::Null);
}

#[tokio::test]
async fn a_source_that_keeps_the_cursor_loses_no_page() {
    let (shop, erp) = (shop().await, Erp::start((1..=3).map(|id| record(id, "A"))).await);
    erp.data().own_cursor = Some(0);
    let source = erp.source_of(&shop, json!({"keeps_cursor": true, "repair": true})).await;
    shop.database("printing").break_on("INSERT ON printing_jobs", "TRUE").await;
    assert_eq!(source.sync().await.status, 500);
    shop.database("printing").mend().await;
    assert_eq!(source.sync().await.ok()["added"], 3);

    erp.enter(record(4, "A"));
    erp.answer("/new", Answer::Plain(200, br#"{"records": [{"ID": 4, "Bian"#.into()));
    source.sync().await.refused(409, "provider_refused");
    assert_eq!(source.failures().await[0]["kind"], "page");
    erp.data().answers.clear();
    assert_eq!(source.sync().await.ok()["read"], 0);
    source.post("/reconcile", json!({})).await.ok();
    assert_eq!(source.jobs("A", "external_record_id").await, json!([1, 2, 3, 4]));
}

#[tokio::test]
async fn a_source_that_is_down_slow_or_wrong_says_why_and_harms_no_other() {
    let (shop, erp, healthy) = (shop().await, Erp::start([]).await, Erp::start([record(1, "A")]).await);
    let source = erp.source_of(&shop, json!({"timeout_seconds": 1})).await;
    let fails = async |source: &Source, cause: &str| {
        assert!(!source.sync().await.is_ok());
        let read = source.get("").await;
        assert!(read.ok()["last_error"].text("en").contains(cause), "{}", read.text());
        assert!(!read.text().contains("-key"), "{}", read.text());
    };
    for (answer, cause) in [
        (Answer::Silence, "within 1 s"),
        (Answer::json(500, json!({"message": "维护中"})), "500. 维护中"),
        (Answer::Plain(200, "<html>".into()), "cannot be read"),
        (Answer::json(200, json!({"records": [], "last": 0, "has_more": true})), "does not move on"),
        (Answer::Redirect(format!("{}/new", healthy.origin)), "another origin"),
    ] {
        erp.answer("/new", answer);
        fails(&source, cause).await;
    }
    assert!(healthy.data().asked.is_empty());
    fails(&erp.source_of(&shop, json!({"key": "a-wrong-key"})).await, "401").await;
    let moved = shop.staff.patch(&source.path, json!({"url": healthy.origin})).await;
    assert!(moved.refused(422, "invalid_input").text("detail").contains("key"));

    erp.answer("/new", Answer::Silence);
    erp.data().asked.clear();
    let hanging = erp.source_of(&shop, json!({"poll_seconds": 1, "timeout_seconds": 300})).await;
    eventually("the hanging poll", 1, async || erp.data().asked.len()).await;
    let other = healthy.source_of(&shop, json!({"poll_seconds": 1})).await;
    eventually("the other source", json!([1]), async || other.jobs("A", "external_record_id").await).await;
    assert_eq!(hanging.get("").await.ok()["synced_at"], Value::Null);
}

#[tokio::test]
async fn a_failed_image_holds_up_no_job_and_is_tried_again() {
    const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and a picture";
    let (mut shop, erp) = (shop().await, Erp::start((1..=3).map(|id| record(id, "A"))).await);
    erp.answer("/images/1", Answer::Plain(200, PNG.into()));
    erp.answer("/images/2", Answer::Plain(200, "<svg/>".into()));
    erp.answer("/images/3", Answer::Plain(200, [PNG, &vec![0; 10 << 20]].concat()));
    let source = erp.source_of(&shop, json!({"image_path": "/images/{ID}"})).await;
    assert_eq!(source.sync().await.ok()["added"], 3);
    eventually("the failures", 2, async || source.failures().await.len()).await;
    let failures = source.failures().await;
    for (failure, cause) in failures.iter().zip(["not PNG", "larger than 10 MiB"]) {
        assert!(failure["reason"].text("en").contains(cause), "{failure}");
    }

    erp.answer("/images/2", Answer::Redirect("/images/1".into()));
    erp.answer("/images/3", Answer::Plain(200, PNG.into()));
    assert_eq!(source.retry(&failures[0]).await["status"], "applied");
    shop.advance(2 * MINUTE).await;
    eventually("the retry by itself", 0, async || source.failures().await.len()).await;
    for job in source.order("A").await.list("jobs") {
        let image = shop.staff.get(&format!("/printing/images/{}", job.text("image_id"))).await;
        assert_eq!((image.header("content-type"), &*image.body), ("image/png", PNG));
    }
}
