//! Resync and reconcile, for orders that were edited upstream after they were synced.

use super::*;

#[tokio::test]
async fn silent_edits_are_found_by_reconcile_repaired_by_resync_and_never_undone() {
    let records =
        [record(1, "A"), record(2, "A"), record(3, "A"), with_quantity(4, "A", "待定"), record(9, "B")];
    let (shop, erp) = (shop().await, Erp::start(records).await);
    let source = erp.source_of(&shop, json!({})).await;
    source.sync().await.ok();
    let (failure, stale) = (source.failures().await.remove(0), source.jobs("A", "raw").await);
    let cursor = source.get("").await.ok()["cursor"].clone();

    erp.edit(1, json!({"BeiZhu": "改为加急"}));
    erp.edit(2, json!({"ShuLiang": "25.00"}));
    erp.data().records.remove(&3);
    erp.edit(4, json!({"ShuLiang": "4.00"}));
    erp.data().records.insert(5, record(5, "A"));
    let current = json!(Vec::from_iter(erp.data().records.range(..9).map(|(_, record)| record)));
    let difference = json!([[4, 5], [1, 2], [3]]);

    assert_eq!(source.sync().await.ok()["read"], 0);
    assert_eq!(source.retry(&failure).await["status"], "open");
    assert_eq!(source.jobs("A", "raw").await, stale, "retry replays what was stored");

    let report = source.post("/reconcile", json!({})).await.ok();
    assert_eq!((report.number("checked"), report.list("drifted").len()), (2, 1));
    assert_eq!(lists(&report["drifted"][0]), difference);
    let for_a_person = async || shop.staff.get("/printing/orders?attention=true").await.ok();
    assert_eq!(for_a_person().await.column("external_order_id"), ["A"]);
    let preview = source.post("/orders/A/resync", json!({"dry_run": true})).await.ok();
    assert_eq!(preview["header"], json!([{"field": "note", "before": "手感要柔软", "after": "改为加急"}]));
    assert_eq!(source.jobs("A", "raw").await, stale, "neither has changed anything");

    assert_eq!(lists(&source.resync("A").await.ok()), difference);
    let order = source.order("A").await;
    assert_eq!(
        (order["header"].text("note"), order["resyncs"][0].text("actor")),
        ("改为加急", "staff:admin")
    );
    assert_eq!(source.jobs("A", "raw").await, current);
    assert_eq!(source.get("").await.ok()["cursor"], cursor);
    assert_eq!(for_a_person().await["items"], json!([]));

    assert_eq!(source.retry(&failure).await["status"], "superseded");
    let replayed = source.post("/sync", json!({"start_over": true})).await.ok();
    assert_eq!((replayed.number("read"), lists(&replayed)), (5, json!([0, 0, 0])));
    assert_eq!((source.jobs("A", "raw").await, source.failures().await), (current, vec![]));
    assert_eq!(source.order("A").await["header"], order["header"]);
    shop.balanced().await;
}

#[tokio::test]
async fn a_snapshot_that_cannot_be_trusted_changes_nothing_and_says_why() {
    let (shop, erp) = (shop().await, Erp::start([record(1, "A"), record(2, "A")]).await);
    let source = erp.source_of(&shop, json!({})).await;
    source.sync().await.ok();
    let snapshot = |total: i64, records: Value| {
        Answer::json(
            200,
            json!({"external_order_id": "A", "status": "active", "total_count": total, "records": records}),
        )
    };
    for (answer, cause) in [
        (snapshot(2, json!([record(1, "A")])), "cut short"),
        (Answer::Plain(200, br#"{"total_count": 1, "records": [{"ID": 1,"#.into()), "cannot be read"),
        (snapshot(2, json!([record(1, "A"), record(7, "B")])), "mixes in another order"),
        (snapshot(2, json!([record(1, "A"), with(record(7, "A"), json!({"KhID": "K2"}))])), "mixes in"),
        (snapshot(2, json!([record(1, "A"), record(1, "A")])), "repeats the ID 1"),
        (snapshot(0, json!([])), "active yet empty"),
        (Answer::json(409, json!({"message": "命中多张订单"})), "409"),
        (Answer::json(500, json!({})), "500"),
        (Answer::json(404, json!({"status": "not_found"})), "Nothing was deleted"),
    ] {
        erp.answer("/order", answer);
        let (reply, order) = (source.resync("A").await, source.order("A").await);
        assert!(!reply.is_ok() && reply.json().text("detail").contains(cause), "{}", reply.text());
        assert!(order["problem"].text("en").contains(cause), "{order}");
        assert_eq!((order.text("status"), order.list("jobs").len()), ("active", 2));
    }

    erp.data().answers.clear();
    let preview = source.post("/orders/A/resync", json!({"dry_run": true})).await.ok();
    erp.data().records.remove(&2);
    let as_previewed = json!({"fingerprint": preview["fingerprint"]});
    source.post("/orders/A/resync", as_previewed).await.refused(412, "outdated");
    assert_eq!(lists(&source.resync("A").await.ok()), json!([[], [], [2]]));
    assert_eq!(source.order("A").await["problem"], Value::Null);
}

#[tokio::test]
async fn production_outlives_every_sync_and_a_late_change_is_flagged() {
    let (mut shop, erp) = (shop().await, Erp::start((1..=4).map(|id| record(id, "A"))).await);
    let source = erp.source_of(&shop, json!({"reconcile_seconds": 600, "repair": true})).await;
    source.sync().await.ok();
    for (id, state) in [(1, "done"), (2, "in_production"), (3, "in_production")] {
        source.change_job(id, json!({"state": state})).await;
    }
    erp.edit(2, json!({"YanSe": "大红"}));
    erp.data().records.remove(&3);
    erp.edit(4, json!({"YanSe": "大红"}));
    shop.advance(601).await;
    let flags = async || source.jobs("A", "flag").await;
    eventually("the timed reconcile", json!([null, "changed", "removed", null]), flags).await;
    assert_eq!(source.jobs("A", "state").await, json!(["done", "in_production", "in_production", "pending"]));
    assert_eq!(source.order("A").await["resyncs"][0]["actor"], "reconcile");
    source.change_job(2, json!({"clear_flag": true})).await;
    assert_eq!(flags().await, json!([null, null, "removed", null]));

    erp.answer("/order", Answer::json(200, json!({"status": "cancelled", "total_count": 0, "records": []})));
    source.resync("A").await.ok();
    assert_eq!(source.order("A").await["status"], "cancelled");
    assert_eq!(flags().await, json!(["removed", "removed", "removed"]), "only the pending job is gone");
    shop.balanced().await;
}

#[tokio::test]
async fn a_resync_waits_for_the_poll_that_is_under_way() {
    let (shop, erp) = (shop().await, Erp::start([record(1, "A")]).await);
    let source = erp.source_of(&shop, json!({"timeout_seconds": 1})).await;
    erp.answer("/new", Answer::Silence);
    let resyncing = async {
        eventually("the poll", 1, async || erp.data().asked.len()).await;
        source.resync("A").await.ok();
        assert!(source.get("").await.ok()["last_error"].is_object(), "the poll had ended");
    };
    tokio::join!(source.sync(), resyncing);
    assert_eq!(source.jobs("A", "external_record_id").await, json!([1]));
}
