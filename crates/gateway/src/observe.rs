//! Gives every request an id and a span, and measures how long it took.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request},
    http::HeaderValue,
    middleware::Next,
    response::Response,
};
use telemetry::Origin;
use tracing::Instrument;

pub async fn observe(request: Request, next: Next) -> Response {
    let origin = Origin::begin(request.headers().get("traceparent").and_then(|value| value.to_str().ok()));
    let request_id = HeaderValue::try_from(origin.request_id().to_string()).expect("hexadecimal digits");
    // The route's pattern, never the path, which may hold a one-time token.
    let route = match request.extensions().get::<MatchedPath>() {
        Some(route) if is_standard(&request) => {
            format!("{} {}", request.method(), route.as_str())
        }
        _ => "other".into(),
    };
    let (span, started) = (origin.span("server", &route), Instant::now());
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, elapsed) = (response.status(), started.elapsed());
    tracing::debug!(parent: &span, status = status.as_u16(), ?elapsed, "answered");
    let class = ["1xx", "2xx", "3xx", "4xx", "5xx"][usize::from(status.as_u16() / 100 - 1).min(4)];
    metrics::histogram!("suanpan_http_duration_seconds", "route" => route, "status" => class).record(elapsed);
    response.headers_mut().insert("x-request-id", request_id);
    response
}

/// A caller may invent methods, and must not invent metrics that way.
fn is_standard(request: &Request) -> bool {
    ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"].contains(&request.method().as_str())
}
