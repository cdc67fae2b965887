//! The shop's API, for visitors and members.

mod account;
mod after_sales;
mod cart;
mod catalogue;
mod orders;
mod promotions;

use axum::{
    extract::Request,
    middleware::{Next, from_fn_with_state},
    response::Response,
};

use crate::{extract::bearer_token, openapi::section, prelude::*};

pub(crate) fn routes(gateway: &Gateway) -> Routes {
    let members = [
        ("Account", account::routes()),
        ("Cart", cart::routes()),
        ("Orders", orders::routes()),
        ("After-sales", after_sales::routes()),
        ("Promotions", promotions::routes()),
    ]
    .into_iter()
    .fold(Routes::new(), |all, (tag, routes)| all.merge(section(routes, tag, Some("member"))))
    .route_layer(from_fn_with_state(gateway.clone(), as_member));
    let visitors = section(account::open_routes(), "Account", None).merge(section(
        catalogue::routes(),
        "Catalogue",
        None,
    ));
    Routes::new().nest(
        "/api/v1",
        visitors.merge(section(promotions::open_routes(), "Promotions", None)).merge(members),
    )
}

async fn as_member(
    State(shop): State<Gateway>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let member = shop.authenticate(Audience::Member, bearer_token(request.headers())).await?;
    let member_id = member.id;
    request.extensions_mut().insert(member);
    let response = next.run(request).await;
    shop.note_visit(member_id).await;
    Ok(response)
}
