//! A large catalogue: importing it through each interface, searching it, and exporting it.

use std::time::Instant;

use rand::seq::IndexedRandom;
use testkit::{Fields, Shop, Value, json};

use crate::measure::{rounded, seconds};

const SKUS: usize = 100_000;
const SEARCHES: usize = 2_000;
const KINDS: [&str; 8] =
    ["龙井茶", "紫砂壶", "折扇", "青花瓷碗", "Green tea", "Teapot", "Silk scarf", "手机壳"];
const TERMS: [&str; 10] =
    ["茶", "壶", "无", "手机", "青花 瓷", "tea", "TEAPOT 77", "c-4242", "99999", "nothing"];

/// Every SKU is a product of its own, which is the most work.
pub fn file(price: usize) -> String {
    let row = |number: usize| {
        let (kind, cents) = (KINDS[number % KINDS.len()], number % 100);
        format!(
            "{kind} {number},C-{number},{}.{cents:02},50,Shelf {},Some words about it.\n",
            price + number % 500,
            number % 40
        )
    };
    (0..SKUS).map(row).fold("Name,SKU,Price,Stock,Category,Description\n".into(), |file, row| file + &row)
}

pub async fn run(shop: &Shop) -> Value {
    let (path, changed) = (shop.folder().join("products.csv"), file(20));
    std::fs::write(&path, file(10)).unwrap();
    let (import_seconds, (code, output)) =
        seconds(shop.command_meanwhile(&["import", "products", path.to_str().unwrap()])).await;
    assert_eq!(code, 0, "{output}");
    let (update_seconds, report) = seconds(async {
        let upload = shop.staff.send("POST", "/imports", changed).await.ok();
        shop.staff.post(&format!("/imports/{}", upload.text("id")), json!({})).await.ok()
    })
    .await;
    assert_eq!(report["changed_skus"], SKUS);
    let (export_seconds, export) = seconds(shop.staff.get("/products/export")).await;
    assert!(export.text().lines().count() > SKUS);

    let (first_search_seconds, _) = seconds(shop.api.get("/products")).await;
    let mut milliseconds = Vec::new();
    for _ in 0..SEARCHES {
        let (term, sort) = (
            TERMS.choose(&mut rand::rng()).unwrap(),
            ["newest", "price_ascending"].choose(&mut rand::rng()).unwrap(),
        );
        let (term, started) =
            (term.bytes().map(|byte| format!("%{byte:02X}")).collect::<String>(), Instant::now());
        assert!(shop.api.get(&format!("/products?q={term}&sort={sort}")).await.is_ok());
        milliseconds.push(started.elapsed().as_secs_f64() * 1e3);
    }
    milliseconds.sort_by(f64::total_cmp);
    json!({"workload": "catalogue", "skus": SKUS, "import_command_seconds": import_seconds, "update_api_seconds": update_seconds,
           "export_seconds": export_seconds, "first_search_seconds": first_search_seconds,
           "search_p50_ms": rounded(milliseconds[SEARCHES / 2]), "search_p99_ms": rounded(milliseconds[SEARCHES * 99 / 100])})
}
