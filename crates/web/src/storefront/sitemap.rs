//! What search engines ask for.

use std::time::{Duration, Instant};

use axum::{body::Bytes, extract::State, http::header, response::IntoResponse};
use kernel::{Result, limits};
use tokio::sync::Mutex;

use super::clean_path;
use crate::{Site, prelude::*};

/// The protocol's limit for one file. The newest products come first.
const MOST_ADDRESSES: usize = 50_000;
const FRESH_FOR: Duration = Duration::from_mins(10);

pub(super) fn routes() -> Routes {
    Routes::new().route("/robots.txt", get(robots)).route("/sitemap.xml", get(sitemap))
}

async fn robots(State(site): State<Site>) -> String {
    let private = [
        "/admin",
        "/api/",
        "/account",
        "/after-sales",
        "/cart",
        "/checkout",
        "/invoices",
        "/language/",
        "/orders",
    ];
    format!(
        "User-agent: *\n{}Sitemap: {}/sitemap.xml\n",
        private.map(|path| format!("Disallow: {path}\n")).concat(),
        site.address
    )
}

async fn sitemap(State(site): State<Site>) -> Shown {
    static LAST: Mutex<Option<(Instant, Bytes)>> = Mutex::const_new(None);
    let mut last = LAST.lock().await;
    let (_, xml) = match last.as_ref().filter(|(made_at, _)| made_at.elapsed() < FRESH_FOR) {
        Some(fresh) => fresh,
        None => last.insert((Instant::now(), write(&site).await?.into())),
    };
    Ok(([(header::CONTENT_TYPE, "application/xml")], xml.clone()).into_response())
}

async fn write(site: &Site) -> Result<String> {
    let (services, mut paths) =
        (&site.shop.services, ["/", "/products", "/flash-sales", "/coupons"].map(String::from).to_vec());
    let categories = services.categories().list_categories(Empty {}).await?.items;
    paths.extend(categories.iter().map(|category| clean_path("categories", category.id, &category.name)));
    let mut query = ProductQuery { limit: Some(limits::PAGE_ITEMS), ..ProductQuery::default() };
    loop {
        let products = services.catalogue().list_products(query.clone()).await?;
        paths.extend(products.items.iter().map(|product| clean_path("products", product.id, &product.name)));
        query.cursor = products.next_cursor;
        if query.cursor.is_none() || paths.len() >= MOST_ADDRESSES {
            break;
        }
        tokio::task::yield_now().await;
    }
    // A clean path has no character that XML would need escaped.
    let urls: String = paths
        .iter()
        .take(MOST_ADDRESSES)
        .map(|path| format!("<url><loc>{}{path}</loc></url>\n", site.address))
        .collect();
    Ok(format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{urls}</urlset>\n"
    ))
}
