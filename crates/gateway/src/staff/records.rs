//! API keys, and the books that they read.

use axum::extract::DefaultBodyLimit;
use kernel::limits;

use crate::{extract::Body, prelude::*};

pub(super) fn key_routes() -> Routes {
    Routes::new().routes(routes!(list_api_keys, create_api_key)).routes(routes!(revoke_api_key))
}

pub(super) fn routes() -> Routes {
    let import =
        Routes::new().routes(routes!(import_book)).layer(DefaultBodyLimit::max(limits::UPLOAD_BYTES));
    Routes::new().routes(routes!(list_books)).routes(routes!(list_book_orders)).merge(import)
}

/// List the API keys
#[utoipa::path(get, path = "/api-keys", params(PageQuery), responses((status = OK, body = ApiKeyList)))]
async fn list_api_keys(State(shop): State<Gateway>, Query(query): Query<PageQuery>) -> Answer<ApiKeyList> {
    Ok(Json(shop.services.api_keys().list_api_keys(query).await?))
}

/// Create an API key
#[utoipa::path(post, path = "/api-keys", responses((status = OK, body = IssuedApiKey)))]
async fn create_api_key(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(draft): Json<ApiKeyDraft>,
) -> Answer<IssuedApiKey> {
    Ok(Json(shop.create_api_key(&me, draft).await?))
}

/// Revoke an API key
#[utoipa::path(delete, path = "/api-keys/{id}", responses((status = OK, body = ApiKey)))]
async fn revoke_api_key(State(shop): State<Gateway>, Key(id): Key) -> Answer<ApiKey> {
    Ok(Json(shop.services.api_keys().revoke_api_key(Ref { id }).await?))
}

/// List the books
#[utoipa::path(get, path = "/books", responses((status = OK, body = BookList)))]
async fn list_books(State(shop): State<Gateway>) -> Answer<BookList> {
    Ok(Json(shop.services.record_books().list_books(Empty {}).await?))
}

/// List a book's orders, the last changed first
#[utoipa::path(
    get,
    path = "/books/{book}/orders",
    params(BookOrderQuery),
    responses((status = OK, body = BookOrderList)),
)]
async fn list_book_orders(
    State(shop): State<Gateway>,
    Key(book): Key<String>,
    Query(query): Query<BookOrderQuery>,
) -> Answer<BookOrderList> {
    Ok(Json(shop.services.record_books().list_book_orders(BookOrderQuery { book, ..query }).await?))
}

/// Import orders into a book
///
/// The body is a CSV or XLSX file. An order in it replaces that order whole, and a fault anywhere changes nothing.
#[utoipa::path(
    post,
    path = "/books/{book}/import",
    request_body(content_type = "application/octet-stream"),
    responses((status = OK, body = BookChanges)),
)]
async fn import_book(
    State(shop): State<Gateway>,
    Key(book): Key<String>,
    Body(file): Body<{ limits::UPLOAD_BYTES }>,
) -> Answer<BookChanges> {
    Ok(Json(shop.services.record_books().import_book(BookImport { book, file: file.into() }).await?))
}
