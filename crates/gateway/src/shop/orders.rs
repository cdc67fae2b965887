//! A member's orders, from placing to receipt.

use axum::http::HeaderMap;

use crate::{extract::idempotency_key, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submit, list_my_orders))
        .routes(routes!(get_my_order))
        .routes(routes!(get_my_order_history))
        .routes(routes!(cancel_order))
        .routes(routes!(confirm_receipt))
        .routes(routes!(prepare_payment, list_my_payments))
        .routes(routes!(sync_payments))
        .routes(routes!(get_my_tracking))
}

/// Place an order
///
/// A repeat with the same key returns the same order. If `expected_payable` is no longer right,
/// the answer is `price_changed` with the new `quote`.
#[utoipa::path(
    post,
    path = "/orders",
    params(("Idempotency-Key" = String, Header, description = "Up to 255 characters, remembered for 7 days")),
    responses((status = OK, body = Order)),
)]
async fn submit(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    headers: HeaderMap,
    Json(basket): Json<Basket>,
) -> Answer<Order> {
    let idempotency_key = idempotency_key(&headers).unwrap_or_default();
    Ok(Json(shop.submit(&me, Basket { idempotency_key, ..basket }).await?))
}

/// List your orders
#[utoipa::path(get, path = "/orders", params(OrderQuery), responses((status = OK, body = OrderList)))]
async fn list_my_orders(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Query(query): Query<OrderQuery>,
) -> Answer<OrderList> {
    Ok(Json(shop.services.orders().list_member_orders(OrderQuery { member_id: me.id, ..query }).await?))
}

/// Read an order
#[utoipa::path(get, path = "/orders/{order_no}", responses((status = OK, body = Order)))]
async fn get_my_order(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<Order> {
    Ok(Json(shop.services.orders().get_order(OrderRef::by_member(order_no, me.id)).await?))
}

/// Read what has happened to an order
#[utoipa::path(get, path = "/orders/{order_no}/history", responses((status = OK, body = OrderHistory)))]
async fn get_my_order_history(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<OrderHistory> {
    Ok(Json(shop.services.orders().get_order_history(OrderRef::by_member(order_no, me.id)).await?))
}

/// Cancel an unpaid order
#[utoipa::path(post, path = "/orders/{order_no}/cancel", responses((status = OK, body = Order)))]
async fn cancel_order(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<Order> {
    Ok(Json(shop.services.orders().cancel_order(OrderRef::by_member(order_no, me.id)).await?))
}

/// Confirm that the parcel has arrived
#[utoipa::path(post, path = "/orders/{order_no}/confirm-receipt", responses((status = OK, body = Order)))]
async fn confirm_receipt(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<Order> {
    Ok(Json(shop.services.orders().confirm_receipt(OrderRef::by_member(order_no, me.id)).await?))
}

/// Begin a payment
#[utoipa::path(post, path = "/orders/{order_no}/payments", responses((status = OK, body = PreparedPayment)))]
async fn prepare_payment(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
    Json(payment): Json<NewPayment>,
) -> Answer<PreparedPayment> {
    Ok(Json(
        shop.services
            .payments()
            .prepare_payment(NewPayment { order_no, member_id: me.id, ..payment })
            .await?,
    ))
}

/// List an order's attempts at payment
#[utoipa::path(get, path = "/orders/{order_no}/payments", responses((status = OK, body = PaymentList)))]
async fn list_my_payments(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<PaymentList> {
    Ok(Json(shop.services.payments().list_payments(OrderRef::by_member(order_no, me.id)).await?))
}

/// Have the shop ask the provider whether the order was paid
#[utoipa::path(post, path = "/orders/{order_no}/payments/sync", responses((status = OK, body = Order)))]
async fn sync_payments(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<Order> {
    Ok(Json(shop.services.payments().sync_payments(OrderRef::by_member(order_no, me.id)).await?))
}

/// Read the parcel's tracking
#[utoipa::path(get, path = "/orders/{order_no}/tracking", responses((status = OK, body = TrackingList)))]
async fn get_my_tracking(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<TrackingList> {
    Ok(Json(shop.services.tracking().get_tracking(OrderRef::by_member(order_no, me.id)).await?))
}
