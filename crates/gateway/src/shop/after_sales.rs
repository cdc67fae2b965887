//! A member's after-sales and invoices.

use axum::{http::HeaderMap, response::Response};

use crate::{extract::idempotency_key, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_after_sale, list_my_after_sales))
        .routes(routes!(get_my_after_sale))
        .routes(routes!(get_my_after_sale_log))
        .routes(routes!(cancel_after_sale))
        .routes(routes!(enter_return_shipment))
        .routes(routes!(apply_for_invoice, list_my_invoices))
        .routes(routes!(get_my_invoice))
        .routes(routes!(download_my_invoice))
}

/// Ask for a refund, or to return goods
///
/// A repeat with the same key, for the same order, returns the same case.
#[utoipa::path(
    post,
    path = "/after-sales",
    params(("Idempotency-Key" = Option<String>, Header, description = "Up to 255 characters")),
    responses((status = OK, body = AfterSale)),
)]
async fn create_after_sale(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    headers: HeaderMap,
    Json(new): Json<NewAfterSale>,
) -> Answer<AfterSale> {
    let new = NewAfterSale { member_id: me.id, idempotency_key: idempotency_key(&headers), ..new };
    Ok(Json(shop.services.after_sales().create_after_sale(new).await?))
}

/// List your after-sales
#[utoipa::path(
    get,
    path = "/after-sales",
    params(AfterSaleQuery),
    responses((status = OK, body = AfterSaleList)),
)]
async fn list_my_after_sales(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Query(query): Query<AfterSaleQuery>,
) -> Answer<AfterSaleList> {
    let query = AfterSaleQuery { member_id: Some(me.id), ..query };
    Ok(Json(shop.services.after_sales().list_after_sales(query).await?))
}

/// Read an after-sale
#[utoipa::path(get, path = "/after-sales/{after_sale_no}", responses((status = OK, body = AfterSale)))]
async fn get_my_after_sale(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
) -> Answer<AfterSale> {
    Ok(Json(shop.services.after_sales().get_after_sale(mine(after_sale_no, &me)).await?))
}

/// Read an after-sale's log
#[utoipa::path(get, path = "/after-sales/{after_sale_no}/log", responses((status = OK, body = AfterSaleLog)))]
async fn get_my_after_sale_log(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
) -> Answer<AfterSaleLog> {
    Ok(Json(shop.services.after_sales().get_after_sale_log(mine(after_sale_no, &me)).await?))
}

/// Cancel an after-sale, before its parcel is sent
#[utoipa::path(
    post,
    path = "/after-sales/{after_sale_no}/cancel",
    responses((status = OK, body = AfterSale)),
)]
async fn cancel_after_sale(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
) -> Answer<AfterSale> {
    Ok(Json(shop.services.after_sales().cancel_after_sale(mine(after_sale_no, &me)).await?))
}

/// Say how you sent the goods back
#[utoipa::path(
    post,
    path = "/after-sales/{after_sale_no}/return-shipment",
    responses((status = OK, body = AfterSale)),
)]
async fn enter_return_shipment(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(after_sale_no): Key,
    Json(shipment): Json<ReturnShipment>,
) -> Answer<AfterSale> {
    let shipment = ReturnShipment { after_sale_no, member_id: me.id, ..shipment };
    Ok(Json(shop.services.after_sales().enter_return_shipment(shipment).await?))
}

/// Apply for an invoice
#[utoipa::path(post, path = "/invoices", responses((status = OK, body = Invoice)))]
async fn apply_for_invoice(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(new): Json<NewInvoice>,
) -> Answer<Invoice> {
    Ok(Json(shop.services.invoices().apply_for_invoice(NewInvoice { member_id: me.id, ..new }).await?))
}

/// List your invoices, without their lines
#[utoipa::path(get, path = "/invoices", params(InvoiceQuery), responses((status = OK, body = InvoiceList)))]
async fn list_my_invoices(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Query(query): Query<InvoiceQuery>,
) -> Answer<InvoiceList> {
    Ok(Json(shop.services.invoices().list_invoices(InvoiceQuery { member_id: Some(me.id), ..query }).await?))
}

/// Read an invoice
#[utoipa::path(get, path = "/invoices/{invoice_no}", responses((status = OK, body = Invoice)))]
async fn get_my_invoice(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(invoice_no): Key,
) -> Answer<Invoice> {
    Ok(Json(shop.services.invoices().get_invoice(InvoiceRef { invoice_no, member_id: Some(me.id) }).await?))
}

/// Download an invoice
#[utoipa::path(
    get,
    path = "/invoices/{invoice_no}/pdf",
    responses((status = OK, content_type = "application/pdf")),
)]
async fn download_my_invoice(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(invoice_no): Key,
) -> Result<Response, Problem> {
    Ok(shop.invoice_download(InvoiceRef { invoice_no, member_id: Some(me.id) }).await?)
}

fn mine(after_sale_no: i64, me: &Account) -> AfterSaleRef {
    AfterSaleRef { after_sale_no, member_id: me.id, staff: None }
}
