//! The staff's API.

mod account;
mod after_sales;
mod catalogue;
mod levels;
mod members;
mod operations;
mod orders;
mod printing;
mod promotions;
mod records;

use axum::{
    extract::Request,
    middleware::{Next, from_fn_with_state},
    response::Response,
};

use crate::{extract::bearer_token, openapi::section, prelude::*};

pub(crate) fn routes(gateway: &Gateway) -> Routes {
    let sections = [
        ("Staff: account", account::routes()),
        ("Staff: catalogue", catalogue::routes()),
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
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let staff = shop.authenticate(Audience::Staff, bearer_token(request.headers())).await?;
    request.extensions_mut().insert(staff);
    Ok(next.run(request).await)
}
