//! Purchases beside a flood of each kind of heavy work, which must not starve them.

use std::time::Duration;

use futures_util::future::join_all;
use testkit::{Fields, PASSWORD, Shop, Value, json};

use crate::{
    catalogue, measure, sizes,
    workloads::{Fixture, Loop},
};

const FLOODERS: usize = 16;

pub async fn run(shop: &Shop, fixture: &Fixture, duration: Duration) -> Value {
    let (member, invoice) = (&fixture.members[0], sizes::invoice_path(shop, fixture, 600).await);
    let purchases = async || measure::drive(shop, fixture, Loop::Purchase, duration).await.figures;
    let register = async || {
        let login = format!("{}@example.com", testkit::unique());
        shop.api.post("/auth/register", json!({"login": login, "password": PASSWORD})).await.ok();
    };
    let file = catalogue::file(10);
    let import = async || {
        let upload = shop.staff.send("POST", "/imports", file.clone()).await.ok();
        shop.staff.post(&format!("/imports/{}", upload.text("id")), json!({})).await.ok();
    };
    json!({
        "workload": "crowded",
        "alone": purchases().await,
        "beside_pdfs": beside(FLOODERS, async || assert!(member.get(&invoice).await.is_ok()), purchases()).await,
        "beside_password_hashes": beside(FLOODERS, register, purchases()).await,
        "beside_imports": beside(1, import, purchases()).await,
    })
}

async fn beside(callers: usize, heavy: impl AsyncFn(), measured: impl Future<Output = Value>) -> Value {
    let flood = join_all((0..callers).map(async |_| {
        loop {
            heavy().await;
        }
    }));
    tokio::select! {
        figures = measured => figures,
        _ = flood => unreachable!("a flood has no end"),
    }
}
