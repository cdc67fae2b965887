//! Pictures, and products in and out as spreadsheets.

use axum::{extract::DefaultBodyLimit, response::Response};
use kernel::limits;

use crate::{extract::Body, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(upload_image))
        .routes(routes!(upload_product_file))
        .layer(DefaultBodyLimit::max(limits::UPLOAD_BYTES))
        .routes(routes!(import_products, get_import_progress))
        .routes(routes!(export_products))
}

/// Upload a picture
///
/// The body is a JPEG, PNG, WebP or GIF file. It is resized, and then served at `/images/{id}`.
#[utoipa::path(
    post,
    path = "/images",
    request_body(content_type = "application/octet-stream"),
    responses((status = OK, body = Ref)),
)]
async fn upload_image(
    State(shop): State<Gateway>,
    Body(file): Body<{ limits::UPLOAD_BYTES }>,
) -> Answer<Ref> {
    Ok(Json(shop.services.images().upload_image(Upload { content: file.into() }).await?))
}

/// Upload a file of products
///
/// The body is CSV or XLSX. Nothing changes until it is imported.
#[utoipa::path(
    post,
    path = "/imports",
    request_body(content_type = "application/octet-stream"),
    responses((status = OK, body = Ref)),
)]
async fn upload_product_file(
    State(shop): State<Gateway>,
    Body(file): Body<{ limits::UPLOAD_BYTES }>,
) -> Answer<Ref> {
    Ok(Json(shop.services.product_files().upload_product_file(Upload { content: file.into() }).await?))
}

/// Import an uploaded file, all or nothing, or preview it
#[utoipa::path(post, path = "/imports/{id}", responses((status = OK, body = ProductImportReport)))]
async fn import_products(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
    Json(import): Json<ProductImport>,
) -> Answer<ProductImportReport> {
    Ok(Json(shop.import_products(&me, ProductImport { id, ..import }).await?))
}

/// Read how far an import has come
#[utoipa::path(get, path = "/imports/{id}", responses((status = OK, body = ImportProgress)))]
async fn get_import_progress(State(shop): State<Gateway>, Key(id): Key) -> Answer<ImportProgress> {
    Ok(Json(shop.services.product_files().get_import_progress(Ref { id }).await?))
}

/// Export the catalogue as CSV, in the columns that an import reads
#[utoipa::path(get, path = "/products/export", responses((status = OK, body = String, content_type = "text/csv")))]
async fn export_products(State(shop): State<Gateway>) -> Result<Response, Problem> {
    Ok(shop.product_export(false).await?)
}
