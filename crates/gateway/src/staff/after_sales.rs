//! After-sales, failed refunds and invoices.

use axum::{http::StatusCode, response::Response};

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_after_sales, open_refund))
        .routes(routes!(get_after_sale))
        .routes(routes!(get_after_sale_log))
        .routes(routes!(send_after_sale_command))
        .routes(routes!(retry_refund))
        .routes(routes!(settle_refund_offline))
        .routes(routes!(list_invoices))
        .routes(routes!(get_invoice))
        .routes(routes!(download_invoice))
}

/// List after-sales
#[utoipa::path(
    get,
    path = "/after-sales",
    params(AfterSaleQuery),
    responses((status = OK, body = AfterSaleList)),
)]
async fn list_after_sales(
    State(shop): State<Gateway>,
    Query(query): Query<AfterSaleQuery>,
) -> Answer<AfterSaleList> {
    Ok(Json(shop.services.after_sales().list_after_sales(query).await?))
}

/// Open a refund, approved at once
///
/// Without `lines` it is for every unit, which cancels a paid order.
#[utoipa::path(post, path = "/after-sales", responses((status = OK, body = AfterSale)))]
async fn open_refund(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(new): Json<NewAfterSale>,
) -> Answer<AfterSale> {
    Ok(Json(
        shop.services.after_sales().create_after_sale(NewAfterSale { staff: Some(me.login), ..new }).await?,
    ))
}

/// Read an after-sale
#[utoipa::path(get, path = "/after-sales/{after_sale_no}", responses((status = OK, body = AfterSale)))]
async fn get_after_sale(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
) -> Answer<AfterSale> {
    Ok(Json(shop.services.after_sales().get_after_sale(as_staff(after_sale_no, me)).await?))
}

/// Read an after-sale's log
#[utoipa::path(get, path = "/after-sales/{after_sale_no}/log", responses((status = OK, body = AfterSaleLog)))]
async fn get_after_sale_log(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
) -> Answer<AfterSaleLog> {
    Ok(Json(shop.services.after_sales().get_after_sale_log(as_staff(after_sale_no, me)).await?))
}

/// Decide on an after-sale
///
/// The outcome appears in its log.
#[utoipa::path(post, path = "/after-sales/{after_sale_no}/commands", responses((status = ACCEPTED)))]
async fn send_after_sale_command(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
    Json(command): Json<AfterSaleCommand>,
) -> Result<StatusCode, Problem> {
    let command = AfterSaleCommand { after_sale_no, staff: me.login, ..command };
    shop.services.after_sales().send_after_sale_command(command).await?;
    Ok(StatusCode::ACCEPTED)
}

/// Send a failed refund again, under a new number
#[utoipa::path(post, path = "/refunds/{id}/retry", responses((status = OK, body = Refund)))]
async fn retry_refund(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
    Json(decision): Json<RefundDecision>,
) -> Answer<Refund> {
    Ok(Json(shop.services.refunds().retry_refund(RefundDecision { id, staff: me.login, ..decision }).await?))
}

/// Record that a failed refund was paid back another way
#[utoipa::path(post, path = "/refunds/{id}/settle-offline", responses((status = OK, body = Refund)))]
async fn settle_refund_offline(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
    Json(decision): Json<RefundDecision>,
) -> Answer<Refund> {
    let decision = RefundDecision { id, staff: me.login, ..decision };
    Ok(Json(shop.services.refunds().settle_refund_offline(decision).await?))
}

/// List invoices, without their lines
#[utoipa::path(get, path = "/invoices", params(InvoiceQuery), responses((status = OK, body = InvoiceList)))]
async fn list_invoices(
    State(shop): State<Gateway>,
    Query(query): Query<InvoiceQuery>,
) -> Answer<InvoiceList> {
    Ok(Json(shop.services.invoices().list_invoices(query).await?))
}

/// Read an invoice
#[utoipa::path(get, path = "/invoices/{invoice_no}", responses((status = OK, body = Invoice)))]
async fn get_invoice(State(shop): State<Gateway>, Key(invoice_no): Key) -> Answer<Invoice> {
    Ok(Json(shop.services.invoices().get_invoice(InvoiceRef { invoice_no, member_id: None }).await?))
}

/// Download an invoice
#[utoipa::path(
    get,
    path = "/invoices/{invoice_no}/pdf",
    responses((status = OK, content_type = "application/pdf")),
)]
async fn download_invoice(State(shop): State<Gateway>, Key(invoice_no): Key) -> Result<Response, Problem> {
    Ok(shop.invoice_download(InvoiceRef { invoice_no, member_id: None }).await?)
}

fn as_staff(after_sale_no: i64, me: Account) -> AfterSaleRef {
    AfterSaleRef { after_sale_no, member_id: 0, staff: Some(me.login) }
}
