//! The commands that read or write the whole shop.

use testkit::{Shop, Value, json, run_program};

use crate::measure::seconds;

pub async fn run(shop: &Shop) -> Value {
    let path = |name: &str| shop.folder().join(name).display().to_string();
    let (backup, restored) = (path("backup.db"), path("restored"));
    let timed = async |args: Vec<String>| {
        let (took, (code, output)) = seconds(async { run_program(&shop.processes[0].program, &args) }).await;
        assert_eq!(code, 0, "{output}");
        took
    };
    json!({
        "workload": "commands",
        "orders": shop.database("order").count("orders").await,
        "audit_seconds": timed(shop.with_access(&["audit"])).await,
        "backup_seconds": timed(shop.with_access(&["backup", &backup])).await,
        "restore_seconds": timed(vec!["restore".into(), backup.clone(), "--data".into(), restored]).await,
        "backup_mib": std::fs::metadata(&backup).unwrap().len() >> 20,
    })
}
