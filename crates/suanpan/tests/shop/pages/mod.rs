//! The storefront and the console.

mod browser;
mod forms;
mod safety;
mod stale;
mod translations;

use std::collections::BTreeMap;

use crate::*;

pub const BUYER: &str = "buyer@example.com";

pub async fn demo() -> Shop {
    let shop = Setup::new(SUANPAN).with(&["--demo"]).start().await;
    shop.balanced().await;
    shop
}

/// A path without its numbers and query, so that one page of each kind is visited.
fn kind_of(path: &str) -> String {
    let parts = path.split('?').next().unwrap().split('/');
    parts
        .map(|part| if part.starts_with(|sign: char| sign.is_ascii_digit()) { "{}" } else { part })
        .collect::<Vec<_>>()
        .join("/")
}

/// Follows links from the first paths. Every page must answer. Returns a path and its page for each kind.
async fn crawl(surfer: &mut Surfer, first: &[&str]) -> BTreeMap<String, (String, String)> {
    let (mut pages, mut paths) = (BTreeMap::new(), Vec::from_iter(first.iter().map(ToString::to_string)));
    while let Some(path) = paths.pop() {
        if path.starts_with('/')
            && !path.starts_with("/language")
            && path != "/openapi.json"
            && !pages.contains_key(&kind_of(&path))
        {
            let reply = surfer.get(&path).await;
            assert_eq!(reply.status, 200, "{path}");
            assert!(reply.header("content-security-policy").starts_with("default-src 'self'"), "{path}");
            paths.extend(
                attributes(&reply.text(), "href").into_iter().chain(attributes(&reply.text(), "src")),
            );
            pages.insert(kind_of(&path), (path, reply.text()));
        }
    }
    pages
}

/// The text of every file under a folder of the pages' crate.
fn sources(folder: &str) -> Vec<(String, String)> {
    let (mut files, mut paths) =
        (Vec::new(), vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../web").join(folder)]);
    while let Some(path) = paths.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push((path.display().to_string(), std::fs::read_to_string(path).unwrap())),
        }
    }
    files
}

#[tokio::test]
async fn every_link_of_the_sample_shop_leads_to_a_page_that_fetches_nothing_from_elsewhere() {
    let shop = demo().await;
    let mut surfer = shop.surfer_as("/admin/login", "admin").await;
    surfer.cookies.extend(shop.surfer_as("/login", BUYER).await.cookies);
    let pages = crawl(&mut surfer, &["/", "/admin", "/docs"]).await;
    assert!(pages.len() > 60, "{:?}", pages.keys());
    for (path, page) in pages.values().filter(|(_, page)| page.starts_with("<!doctype")) {
        assert!(page.contains("This is a sandbox shop") && page.contains("<title>"), "{path}");
        assert!(attributes(page, "src").iter().all(|source| source.starts_with('/')), "{path}");
    }
    assert!(pages["/docs"].1.contains("/api/v1/checkout/preview"));

    let sitemap = surfer.get("/sitemap.xml").await.page();
    let product = sitemap.split("<loc>").find(|url| url.contains("longjing-green-tea")).unwrap();
    let path = &product[product.find("/products/").unwrap()..product.find('<').unwrap()];
    assert!(surfer.get(path).await.page().contains("<title>龙井 Longjing green tea"));
    assert!(surfer.get("/robots.txt").await.page().contains("/sitemap.xml"));
}

#[tokio::test]
async fn a_guests_cart_merges_at_login_once_and_within_the_stock() {
    let shop = shop().await;
    let (a, b, member) = (shop.sku(1_000, 4).await, shop.sku(500, 9).await, shop.member().await);
    member.add_to_cart(&a, 3).await;
    let mut guest = shop.surfer();
    for sku in [&a, &a, &b] {
        guest.post("/cart", &[("sku_id", sku), ("quantity", "1")]).await.page();
    }
    assert!(guest.get("/cart").await.page().contains("¥25.00"));

    let (mut repeat, credentials) = (guest.clone(), [("login", &*member.login), ("password", PASSWORD)]);
    assert!(
        guest
            .submit("/login?next=/cart", "login", &credentials)
            .await
            .page()
            .contains("lowered to what is in stock")
    );
    repeat.submit("/login", "login", &credentials).await.page();
    let cart = member.get("/cart").await.ok();
    assert_eq!(
        (cart.column("sku_id"), cart.column("quantity")),
        (vec![json!(a), json!(b)], vec![json!(4), json!(1)])
    );
    assert!(!guest.cookies.contains_key("cart") && !repeat.cookies.contains_key("cart"));
}
