//! The storefront and the console, rendered on the server. They call the same services as the API,
//! work without JavaScript, and fetch nothing from other hosts.

mod assets;
mod console;
mod failure;
mod input;
mod labels;
mod page;
mod session;
mod storefront;

use axum::{
    Router,
    http::{HeaderValue, header},
    middleware::from_fn_with_state,
    routing::get,
};
use gateway::Gateway;
use kernel::refusal;
use tower_http::{csrf::CsrfLayer, set_header::SetResponseHeaderLayer};

const CONTENT_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

#[derive(Clone)]
struct Site {
    shop: Gateway,
    /// Whether buyers reach the shop over HTTPS, so that cookies can insist on it.
    is_secure: bool,
}

type Routes = Router<Site>;

/// Answers every path that the API does not.
pub fn router(shop: Gateway, is_secure: bool) -> Router {
    let site = Site { shop, is_secure };
    let no_such_page =
        async || failure::Failure::from(refusal!(NotFound, "There is no such page.", "页面不存在。"));
    let pages = storefront::routes(site.shop.sandbox)
        .merge(console::routes())
        .merge(assets::routes())
        .route("/language/{code}", get(page::choose_language))
        .fallback(no_such_page)
        .layer(axum::middleware::from_fn(gateway::observe))
        .with_state(site.clone());
    let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    Router::new()
        .fallback_service(pages)
        .layer(from_fn_with_state(site, failure::explain))
        .layer(CsrfLayer::new())
        .layer(always(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::CACHE_CONTROL, "no-store"))
}

/// What nearly every page needs.
mod prelude {
    pub(crate) use axum::routing::{get, post};
    pub(crate) use contracts::*;
    pub(crate) use gateway::{Audience, Key};
    pub(crate) use kernel::text;

    pub(crate) use crate::{
        Routes,
        failure::Shown,
        page::{Page, render},
    };
}
