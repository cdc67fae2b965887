//! The staff's API.

mod account;
mod after_sales;
mod catalogue;
mod colleagues;
mod files;
mod levels;
mod members;
mod operations;
mod orders;
mod printing;
mod promotions;
mod records;

use axum::{
    body::Body,
    extract::{OriginalUri, Request},
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use futures_util::{StreamExt, stream};

use crate::{
    StaffRequest,
    extract::{bearer_token, idempotency_key},
    openapi::{section, with_idempotency_keys},
    prelude::*,
};

const LARGEST_LOGGED_BODY: usize = 64 << 10;

pub(crate) fn routes(gateway: &Gateway) -> Routes {
    let sections = [
        ("Staff: account", account::routes()),
        ("Staff: catalogue", catalogue::routes()),
        ("Staff: catalogue", files::routes()),
        ("Staff: staff and roles", colleagues::routes()),
        ("Staff: orders", orders::routes()),
        ("Staff: members", members::routes()),
        ("Staff: members", levels::routes()),
        ("Staff: after-sales", after_sales::routes()),
        ("Staff: promotions", promotions::routes()),
        ("Staff: API keys", records::key_routes()),
        ("Staff: records", records::routes()),
        ("Staff: printing", printing::routes()),
        ("Staff: operations", operations::routes()),
    ];
    let guarded = sections
        .into_iter()
        .fold(Routes::new(), |all, (tag, routes)| all.merge(section(routes, tag, Some("staff"))))
        .route_layer(from_fn_with_state(gateway.clone(), as_staff));
    let open = section(account::open_routes(), "Staff: account", None);
    Routes::new().nest("/api/v1/admin", open.merge(with_idempotency_keys(guarded)))
}

async fn as_staff(
    State(shop): State<Gateway>,
    OriginalUri(uri): OriginalUri,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (staff, api_key_id) = shop.staff_or_key(bearer_token(request.headers())).await?;
    let sent = peek_at_json(request.body_mut()).await;
    let idempotency_key = idempotency_key(request.headers());
    Ok(shop.as_staff(StaffRequest { staff, api_key_id, uri, sent, idempotency_key }, request, next).await?)
}

/// Null for a file or a large body. Whatever is read is put back for the handler, a failure too.
async fn peek_at_json(body: &mut Body) -> serde_json::Value {
    let mut rest = std::mem::take(body).into_data_stream().fuse();
    let (mut start, mut failure) = (Vec::new(), None);
    while start.len() <= LARGEST_LOGGED_BODY && failure.is_none() {
        match rest.next().await {
            Some(Ok(piece)) => start.extend_from_slice(&piece),
            Some(Err(error)) => failure = Some(Err(error)),
            None => break,
        }
    }
    let json = rest.is_done().then(|| serde_json::from_slice(&start).ok()).flatten();
    *body = Body::from_stream(stream::iter([Ok(start.into())].into_iter().chain(failure)).chain(rest));
    json.unwrap_or_default()
}
