//! What a process answers over HTTP.

use std::net::SocketAddr;

use axum::{Router, response::IntoResponse, routing::get, serve::ListenerExt};
use bus::Context;
use gateway::{Gateway, Problem};
use kernel::Error;
use telemetry::Metrics;
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;

use super::Running;

pub fn serve(running: &Running, listener: TcpListener, router: Router) {
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
    running.tasks.spawn(server.with_graceful_shutdown(running.stop.clone().cancelled_owned()).into_future());
}

pub fn shop(gateway: Gateway, is_secure: bool) -> Router {
    gateway
        .router()
        .merge(web::router(gateway, is_secure))
        .layer(CatchPanicLayer::custom(|_| Problem(Error::internal("a handler panicked")).into_response()))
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
