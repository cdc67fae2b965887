//! Orders, their parcels and their money.

use axum::response::Response;

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_orders))
        .routes(routes!(get_order))
        .routes(routes!(get_order_history))
        .routes(routes!(list_payments))
        .routes(routes!(close_order))
        .routes(routes!(correct_address))
        .routes(routes!(list_carriers))
        .routes(routes!(ship))
        .routes(routes!(get_tracking, add_tracking_event, correct_tracking_no))
        .routes(routes!(list_refunds))
        .routes(routes!(list_mismatches))
        .routes(routes!(dismiss_mismatch))
        .routes(routes!(export_orders))
}

/// List orders
///
/// The list follows orders by their events, a moment behind.
#[utoipa::path(
    get,
    path = "/orders",
    params(OrderSummaryQuery),
    responses((status = OK, body = OrderSummaryList)),
)]
async fn list_orders(
    State(shop): State<Gateway>,
    Query(query): Query<OrderSummaryQuery>,
) -> Answer<OrderSummaryList> {
    Ok(Json(shop.services.order_search().list_order_summaries(query).await?))
}

/// Read an order
#[utoipa::path(get, path = "/orders/{order_no}", responses((status = OK, body = Order)))]
async fn get_order(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<Order> {
    Ok(Json(shop.services.orders().get_order(OrderRef::by_staff(order_no, &me.login)).await?))
}

/// Read who did what to an order
#[utoipa::path(get, path = "/orders/{order_no}/history", responses((status = OK, body = OrderHistory)))]
async fn get_order_history(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<OrderHistory> {
    Ok(Json(shop.services.orders().get_order_history(OrderRef::by_staff(order_no, &me.login)).await?))
}

/// List an order's attempts at payment
#[utoipa::path(get, path = "/orders/{order_no}/payments", responses((status = OK, body = PaymentList)))]
async fn list_payments(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<PaymentList> {
    Ok(Json(shop.services.payments().list_payments(OrderRef::by_staff(order_no, &me.login)).await?))
}

/// Close an unpaid order
#[utoipa::path(post, path = "/orders/{order_no}/close", responses((status = OK, body = Order)))]
async fn close_order(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<Order> {
    Ok(Json(shop.services.orders().cancel_order(OrderRef::by_staff(order_no, &me.login)).await?))
}

/// Correct the address before shipping
#[utoipa::path(put, path = "/orders/{order_no}/address", responses((status = OK, body = Order)))]
async fn correct_address(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
    Json(address): Json<Address>,
) -> Answer<Order> {
    let correction = AddressCorrection { order_no, staff: me.login, receiver: Some(address) };
    Ok(Json(shop.services.orders().correct_address(correction).await?))
}

/// List the carriers that the shop can ship with
#[utoipa::path(get, path = "/carriers", responses((status = OK, body = CarrierList)))]
async fn list_carriers(State(shop): State<Gateway>) -> Answer<CarrierList> {
    Ok(Json(shop.services.shipments().list_carriers(Empty {}).await?))
}

/// Ship a paid order
///
/// After a 503, repeat the request: it gets the same waybill.
#[utoipa::path(post, path = "/orders/{order_no}/ship", responses((status = OK, body = Order)))]
async fn ship(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
    Json(shipment): Json<NewShipment>,
) -> Answer<Order> {
    Ok(Json(shop.services.shipments().ship(NewShipment { order_no, staff: me.login, ..shipment }).await?))
}

/// Read the parcel's tracking
#[utoipa::path(get, path = "/orders/{order_no}/tracking", responses((status = OK, body = TrackingList)))]
async fn get_tracking(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<TrackingList> {
    Ok(Json(shop.services.tracking().get_tracking(OrderRef::by_staff(order_no, &me.login)).await?))
}

/// Add a tracking event
#[utoipa::path(post, path = "/orders/{order_no}/tracking", responses((status = OK, body = TrackingList)))]
async fn add_tracking_event(
    State(shop): State<Gateway>,
    Key(order_no): Key,
    Json(event): Json<NewTrackingEvent>,
) -> Answer<TrackingList> {
    Ok(Json(shop.services.tracking().add_tracking_event(NewTrackingEvent { order_no, ..event }).await?))
}

/// Correct the tracking number
#[utoipa::path(patch, path = "/orders/{order_no}/tracking", responses((status = OK, body = Order)))]
async fn correct_tracking_no(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
    Json(correction): Json<TrackingCorrection>,
) -> Answer<Order> {
    let correction = TrackingCorrection { order_no, staff: me.login, ..correction };
    Ok(Json(shop.services.shipments().correct_tracking_no(correction).await?))
}

/// List refunds
#[utoipa::path(get, path = "/refunds", params(RefundQuery), responses((status = OK, body = RefundList)))]
async fn list_refunds(State(shop): State<Gateway>, Query(query): Query<RefundQuery>) -> Answer<RefundList> {
    Ok(Json(shop.services.refunds().list_refunds(query).await?))
}

/// List money that providers reported and that paid nothing
#[utoipa::path(
    get,
    path = "/payment-mismatches",
    params(PageQuery),
    responses((status = OK, body = PaymentMismatchList)),
)]
async fn list_mismatches(
    State(shop): State<Gateway>,
    Query(query): Query<PageQuery>,
) -> Answer<PaymentMismatchList> {
    Ok(Json(shop.services.payments().list_mismatches(query).await?))
}

/// Mark a mismatch as dealt with. It moves no money
#[utoipa::path(delete, path = "/payment-mismatches/{id}", responses((status = NO_CONTENT)))]
async fn dismiss_mismatch(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.payments().dismiss_mismatch(Ref { id }).await?;
    Ok(NoContent)
}

/// Export orders as CSV, a row for each line
#[utoipa::path(
    get,
    path = "/orders/export",
    params(OrderSummaryQuery),
    responses((status = OK, body = String, content_type = "text/csv")),
)]
async fn export_orders(
    State(shop): State<Gateway>,
    Query(query): Query<OrderSummaryQuery>,
) -> Result<Response, Problem> {
    Ok(shop.order_export(query, false).await?)
}
