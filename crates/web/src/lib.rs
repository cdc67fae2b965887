//! The storefront and the console, rendered on the server. They call the same services as the API,
//! work without JavaScript, and fetch nothing from other hosts.

mod assets;
mod console;
mod failure;
mod input;
mod kit;
mod labels;
mod orders;
mod page;
mod promotions;
mod reference;
mod session;
mod storefront;

use std::sync::Arc;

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
    /// Where buyers reach the shop.
    address: Arc<str>,
}

type Routes = Router<Site>;

/// Answers every path that the API does not.
pub fn router(shop: Gateway, address: &str) -> Router {
    let site = Site { shop, address: address.into() };
    let pages = storefront::routes(site.shop.sandbox)
        .merge(console::routes(&site))
        .merge(assets::routes())
        .route("/docs", get(reference::show))
        .route("/language/{code}", get(page::choose_language))
        .fallback(async || failure::Failure::from(no_such_page()))
        .layer(axum::middleware::from_fn(gateway::observe))
        .with_state(site.clone());
    let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    Router::new().fallback_service(pages).layer((
        always(header::CACHE_CONTROL, "no-store"),
        always(header::REFERRER_POLICY, "same-origin"),
        always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        always(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        CsrfLayer::new(),
        from_fn_with_state(site, failure::explain),
    ))
}

fn no_such_page() -> kernel::Error {
    refusal!(NotFound, "There is no such page.", "页面不存在。")
}

/// The thing of a list that the path names, or a new one for id 0.
fn chosen<T: Default>(items: Vec<T>, id: i64, id_of: impl Fn(&T) -> i64) -> kernel::Result<T> {
    let found = items.into_iter().find(|item| id_of(item) == id).or((id == 0).then(T::default));
    found.ok_or_else(no_such_page)
}

/// What nearly every page needs.
mod prelude {
    pub(crate) use axum::routing::{get, post};
    pub(crate) use contracts::*;
    pub(crate) use gateway::{Audience, Key};
    pub(crate) use kernel::{refusal, text};

    pub(crate) use crate::{
        Routes,
        failure::Shown,
        input::Id,
        kit::*,
        labels::Label,
        page::{Page, render},
    };

    /// For a page whose forms post back to it.
    pub(crate) fn both<H: axum::handler::Handler<T, crate::Site>, T: 'static>(
        handler: H,
    ) -> axum::routing::MethodRouter<crate::Site> {
        get(handler.clone()).post(handler)
    }
}
