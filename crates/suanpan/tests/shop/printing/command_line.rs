//! `suanpan printing`

use super::*;

#[tokio::test]
async fn each_command_tells_what_it_did_and_its_exit_code_what_is_left() {
    let shop = shop().await;
    let run = async |args: &[&str], code: i32, parts: &[&str]| {
        let (exit, output) = shop.command_meanwhile(&[&["printing"], args].concat()).await;
        assert!(exit == code && parts.iter().all(|part| output.contains(part)), "{args:?}: {exit}: {output}");
    };
    run(&["sync"], 2, &["there are no sources"]).await;
    let erp = Erp::start([record(1, "A"), record(2, "A"), with_quantity(3, "A", "?")]).await;
    erp.source_of(&shop, json!({"name": "locked", "key": "wrong"})).await;
    let source = erp.source_of(&shop, json!({})).await;
    let synced = "erp: read 3, added 2, updated 0, removed 0, failed 1.";
    run(&["sync"], 1, &["locked: The source answered 401", synced]).await;
    run(&["sync", "--source", "erp"], 0, &["read 0"]).await;
    run(&["sync", "--source", "other"], 2, &["no source \"other\""]).await;
    run(&["retry"], 1, &["record 3 of A: The quantity", "Still failing: 1."]).await;

    erp.edit(2, json!({"ShuLiang": "25.00"}));
    erp.data().records.remove(&3);
    let difference = "A: add 0, update 1, remove 0\n  ~ 2 120克本白四面弹 · A1712#2号色-24码 · 25.00/段\n      \
                      ShuLiang: \"10.00\" -> \"25.00\"\n";
    run(&["reconcile"], 1, &[difference, "erp: checked 1, drifted 1"]).await;
    run(&["resync", "A"], 2, &["say which source"]).await;
    run(&["resync", "Z", "--source", "erp"], 2, &["no order Z"]).await;
    run(&["resync", "A", "--source", "erp", "--dry-run"], 0, &[difference, "Nothing was changed."]).await;
    run(&["resync", "A", "--source", "erp"], 0, &[difference, "Applied."]).await;
    run(&["retry"], 0, &["Retried: 0."]).await;

    erp.data().records.remove(&1);
    run(&["reconcile", "--repair"], 0, &["  - 1 ", "repaired 1"]).await;
    assert_eq!(source.jobs("A", "quantity").await, json!(["25.00"]));
    let logged = shop.staff.get("/log?staff=command+line&limit=4").await.ok().column("path");
    // There are two sources, and each has an entry for the last command.
    assert_eq!(logged, ["printing reconcile", "printing reconcile", "printing retry", "printing resync"]);
}
