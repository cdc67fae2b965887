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
    extract::{FromRequest, OriginalUri, Request},
    http::header::CONTENT_LENGTH,
    middleware::{Next, from_fn_with_state},
    response::Response,
};

use crate::{
    extract::{Body, bearer_token},
    openapi::section,
    prelude::*,
};

const LARGEST_LOGGED_BODY: u64 = 64 << 10;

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
    Routes::new()
        .nest("/api/v1/admin", section(account::open_routes(), "Staff: account", None).merge(guarded))
}

async fn as_staff(
    State(shop): State<Gateway>,
    OriginalUri(uri): OriginalUri,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let staff = shop.staff_or_key(bearer_token(request.headers())).await?;
    let mut sent = serde_json::Value::Null;
    let length = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if length.is_some_and(|bytes| (1..=LARGEST_LOGGED_BODY).contains(&bytes)) {
        let Body(body) = <Body>::from_request(Request::new(std::mem::take(request.body_mut())), &()).await?;
        sent = serde_json::from_slice(&body).unwrap_or_default();
        *request.body_mut() = body.into();
    }
    Ok(shop.as_staff(staff, uri, sent, request, next).await?)
}
