//! Printing sources, their orders and jobs, and failures.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    let printing = Routes::new()
        .routes(routes!(list_sources, create_source))
        .routes(routes!(get_source, update_source, delete_source))
        .routes(routes!(sync_source))
        .routes(routes!(reconcile_source))
        .routes(routes!(list_printing_orders))
        .routes(routes!(get_printing_order))
        .routes(routes!(resync_order))
        .routes(routes!(update_printing_job))
        .routes(routes!(get_printing_image))
        .routes(routes!(list_printing_failures))
        .routes(routes!(retry_printing_failure))
        .routes(routes!(dismiss_printing_failure))
        .routes(routes!(get_printing_attention));
    Routes::new().nest("/printing", printing)
}

/// List the sources
#[utoipa::path(get, path = "/sources", responses((status = OK, body = PrintingSourceList)))]
async fn list_sources(State(shop): State<Gateway>) -> Answer<PrintingSourceList> {
    Ok(Json(shop.services.printing_sources().list_printing_sources(Empty {}).await?))
}

/// Add a source
#[utoipa::path(post, path = "/sources", responses((status = OK, body = PrintingSource)))]
async fn create_source(
    State(shop): State<Gateway>,
    Json(draft): Json<PrintingSourceDraft>,
) -> Answer<PrintingSource> {
    Ok(Json(shop.services.printing_sources().save_printing_source(draft).await?))
}

/// Read a source, with its lag and last error
#[utoipa::path(get, path = "/sources/{id}", responses((status = OK, body = PrintingSource)))]
async fn get_source(State(shop): State<Gateway>, Key(id): Key) -> Answer<PrintingSource> {
    Ok(Json(shop.services.printing_sources().get_printing_source(Ref { id }).await?))
}

/// Change some of a source's settings
#[utoipa::path(patch, path = "/sources/{id}", responses((status = OK, body = PrintingSource)))]
async fn update_source(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(draft): Json<PrintingSourceDraft>,
) -> Answer<PrintingSource> {
    let draft = PrintingSourceDraft { id: Some(id), ..draft };
    Ok(Json(shop.services.printing_sources().save_printing_source(draft).await?))
}

/// Delete a source that has no orders
#[utoipa::path(delete, path = "/sources/{id}", responses((status = NO_CONTENT)))]
async fn delete_source(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.printing_sources().delete_printing_source(Ref { id }).await?;
    Ok(NoContent)
}

/// Read a source's feed to its end
#[utoipa::path(post, path = "/sources/{id}/sync", responses((status = OK, body = PollReport)))]
async fn sync_source(
    State(shop): State<Gateway>,
    Key(source_id): Key,
    Json(request): Json<PollRequest>,
) -> Answer<PollReport> {
    Ok(Json(shop.services.sync_source(PollRequest { source_id, ..request }, |_| ()).await?))
}

/// Compare a source's open orders with their snapshots
///
/// It answers at the end, and lists the first 1,000 findings.
#[utoipa::path(post, path = "/sources/{id}/reconcile", responses((status = OK, body = ReconcileReport)))]
async fn reconcile_source(
    State(shop): State<Gateway>,
    Key(source_id): Key,
    Json(request): Json<ReconcileRequest>,
) -> Answer<ReconcileReport> {
    Ok(Json(shop.services.reconcile_source(ReconcileRequest { source_id, ..request }, |_| ()).await?))
}

/// List printing orders, without their jobs
#[utoipa::path(
    get,
    path = "/orders",
    params(PrintingOrderListQuery),
    responses((status = OK, body = PrintingOrderList)),
)]
async fn list_printing_orders(
    State(shop): State<Gateway>,
    Query(query): Query<PrintingOrderListQuery>,
) -> Answer<PrintingOrderList> {
    Ok(Json(shop.services.printing_orders().list_printing_orders(query).await?))
}

/// Read a printing order and its jobs
#[utoipa::path(
    get,
    path = "/sources/{id}/orders/{external_order_id}",
    params(PrintingOrderQuery),
    responses((status = OK, body = PrintingOrder)),
)]
async fn get_printing_order(
    State(shop): State<Gateway>,
    Key((source_id, external_order_id)): Key<(i64, String)>,
    Query(query): Query<PrintingOrderQuery>,
) -> Answer<PrintingOrder> {
    let query = PrintingOrderQuery { source_id, external_order_id, ..query };
    Ok(Json(shop.services.printing_orders().get_printing_order(query).await?))
}

/// Make an order equal to its source's snapshot, or preview the difference
#[utoipa::path(
    post,
    path = "/sources/{id}/orders/{external_order_id}/resync",
    responses((status = OK, body = OrderDifference)),
)]
async fn resync_order(
    State(shop): State<Gateway>,
    Extension(staff): Extension<Account>,
    Key((source_id, external_order_id)): Key<(i64, String)>,
    Json(request): Json<ResyncRequest>,
) -> Answer<OrderDifference> {
    let request =
        ResyncRequest { source_id, external_order_id, actor: format!("staff:{}", staff.login), ..request };
    Ok(Json(shop.services.printing_sync().resync_order(request).await?))
}

/// Set a job's production state, or clear its flag
#[utoipa::path(patch, path = "/sources/{id}/jobs/{external_record_id}", responses((status = NO_CONTENT)))]
async fn update_printing_job(
    State(shop): State<Gateway>,
    Key((source_id, external_record_id)): Key<(i64, i64)>,
    Json(change): Json<PrintingJobChange>,
) -> Result<NoContent, Problem> {
    shop.services
        .printing_orders()
        .update_printing_job(PrintingJobChange { source_id, external_record_id, ..change })
        .await?;
    Ok(NoContent)
}

/// Read a job's product image
#[utoipa::path(get, path = "/images/{id}", responses((status = OK, content_type = "image/*")))]
async fn get_printing_image(State(shop): State<Gateway>, Key(id): Key) -> Result<Response, Problem> {
    let image = shop.services.printing_orders().get_printing_image(Ref { id }).await?;
    Ok(([(header::CONTENT_TYPE, image.content_type)], image.content).into_response())
}

/// List the open failures
#[utoipa::path(
    get,
    path = "/failures",
    params(PrintingFailureQuery),
    responses((status = OK, body = PrintingFailureList)),
)]
async fn list_printing_failures(
    State(shop): State<Gateway>,
    Query(query): Query<PrintingFailureQuery>,
) -> Answer<PrintingFailureList> {
    Ok(Json(shop.services.printing_sync().list_printing_failures(query).await?))
}

/// Retry a failure
///
/// The answer's `status` says what came of it. One that newer data has superseded is left as it is.
#[utoipa::path(post, path = "/failures/{id}/retry", responses((status = OK, body = PrintingFailure)))]
async fn retry_printing_failure(State(shop): State<Gateway>, Key(id): Key) -> Answer<PrintingFailure> {
    Ok(Json(shop.services.printing_sync().retry_printing_failure(Ref { id }).await?))
}

/// Close a failure without applying it
#[utoipa::path(post, path = "/failures/{id}/dismiss", responses((status = OK, body = PrintingFailure)))]
async fn dismiss_printing_failure(State(shop): State<Gateway>, Key(id): Key) -> Answer<PrintingFailure> {
    Ok(Json(shop.services.printing_sync().dismiss_printing_failure(Ref { id }).await?))
}

/// Count what waits for a person
#[utoipa::path(get, path = "/attention", responses((status = OK, body = PrintingAttention)))]
async fn get_printing_attention(State(shop): State<Gateway>) -> Answer<PrintingAttention> {
    Ok(Json(shop.services.printing_orders().get_printing_attention(Empty {}).await?))
}
