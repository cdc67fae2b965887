//! What a process answers over HTTP.

use axum::{Router, response::IntoResponse, routing::get};
use bus::Context;
use gateway::{Gateway, Problem};
use kernel::Error;
use telemetry::Metrics;

use tower_http::catch_panic::CatchPanicLayer;

pub fn shop(gateway: Gateway, address: &str) -> Router {
    let on_panic =
        CatchPanicLayer::custom(|_| Problem(Error::internal("a handler panicked")).into_response());
    // As one layer, since a request clones every layer inside each one that it passes.
    gateway
        .router()
        .merge(web::router(gateway, address))
        .layer((on_panic, axum::middleware::from_fn(gateway::admit)))
}

/// A process is ready when its own database answers. Another service's outage, or the broker's, leaves it useful.
pub fn health(context: Option<Context>) -> Router {
    let ready = async move || {
        if let Some(context) = context {
            context.store.one::<i64>("SELECT 1", Vec::new()).await.map_err(Error::unavailable)?;
        }
        Ok::<_, Problem>("ready")
    };
    Router::new().route("/livez", get("alive")).route("/readyz", get(ready))
}

pub fn metrics(context: Option<Context>) -> anyhow::Result<Router> {
    let metrics = Metrics::start()?;
    let scrape = async move || {
        if let Some(context) = context
            && let Err(error) = context.measure().await
        {
            tracing::warn!(%error, "some metrics are stale");
        }
        metrics.render()
    };
    Ok(Router::new().route("/metrics", get(scrape)))
}
