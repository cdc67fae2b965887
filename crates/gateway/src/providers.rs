//! Routes that providers call, and the sandbox provider's own. None takes a token.

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use contracts::*;
use kernel::OrInternal;
use utoipa_axum::routes;

use crate::{
    Gateway, Key, Problem, Routes,
    extract::{Body, Json},
    openapi::section,
    problem::Answer,
};

pub(crate) fn routes(gateway: &Gateway) -> Routes {
    let notifications = section(Routes::new().routes(routes!(receive_notification)), "Providers", None);
    if !gateway.sandbox {
        return notifications;
    }
    let sandbox = Routes::new()
        .routes(routes!(get_sandbox_trade))
        .routes(routes!(pay_in_sandbox))
        .routes(routes!(notify_from_sandbox));
    notifications.merge(section(sandbox, "Sandbox", None))
}

/// Take a payment provider's notification
///
/// The request and the answer are in the provider's own format.
#[utoipa::path(
    post,
    path = "/api/v1/payments/notify/{method}",
    responses((status = OK), (status = BAD_REQUEST)),
)]
async fn receive_notification(
    State(shop): State<Gateway>,
    Key(method): Key<String>,
    headers: HeaderMap,
    Body(body): Body,
) -> Result<Response, Problem> {
    let headers = headers.iter().filter_map(|(name, value)| {
        Some(Header { name: name.to_string(), value: value.to_str().ok()?.into() })
    });
    let notification = Notification { method, headers: headers.collect(), body: body.into() };
    let answer = shop.services.payments().receive_notification(notification).await?;
    let status = StatusCode::from_u16(answer.status.try_into().or_internal()?).or_internal()?;
    Ok((status, [(header::CONTENT_TYPE, answer.content_type)], answer.body).into_response())
}

/// Read the sandbox provider's own books
#[utoipa::path(get, path = "/sandbox/payments/{payment_no}", responses((status = OK, body = SandboxTrade)))]
async fn get_sandbox_trade(State(shop): State<Gateway>, Key(payment_no): Key) -> Answer<SandboxTrade> {
    Ok(Json(shop.services.sandbox().get_sandbox_trade(PaymentRef { payment_no }).await?))
}

/// Pay as the buyer would
///
/// It answers after the shop has answered the notification.
#[utoipa::path(
    post,
    path = "/sandbox/payments/{payment_no}/pay",
    responses((status = OK, body = SandboxTrade)),
)]
async fn pay_in_sandbox(
    State(shop): State<Gateway>,
    Key(payment_no): Key,
    Json(payment): Json<SandboxPayment>,
) -> Answer<SandboxTrade> {
    Ok(Json(shop.services.sandbox().pay_in_sandbox(SandboxPayment { payment_no, ..payment }).await?))
}

/// Send the notification again
#[utoipa::path(
    post,
    path = "/sandbox/payments/{payment_no}/notify",
    responses((status = OK, body = SandboxTrade)),
)]
async fn notify_from_sandbox(State(shop): State<Gateway>, Key(payment_no): Key) -> Answer<SandboxTrade> {
    Ok(Json(shop.services.sandbox().notify_from_sandbox(PaymentRef { payment_no }).await?))
}
