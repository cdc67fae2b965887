//! The records API, for ERPs with an API key. Its errors are `{message, …}`, as such callers expect, not
//! problem documents.

use axum::{
    extract::{DefaultBodyLimit, FromRequestParts, Request},
    http::{HeaderMap, HeaderName, StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
};
use kernel::{Code, Error, OrInternal, Result, limits, refuse};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    extract::{Body, bearer_token},
    openapi::section,
    prelude::*,
};

pub(crate) fn routes(gateway: &Gateway) -> Routes {
    let routes = Routes::new().routes(routes!(read_feed)).routes(routes!(read_snapshot, write_book_order));
    section(routes, "Records", Some("api_key"))
        .route_layer(from_fn_with_state(gateway.clone(), with_key))
        .layer(DefaultBodyLimit::max(limits::BOOK_ORDER_BYTES))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Mode {
    /// `snapshot` answers as `/api/v1/records/by-order` does.
    query_mode: Option<String>,
    /// Only with `query_mode=snapshot`.
    external_order_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct RecordsError<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    external_order_id: Option<String>,
    /// `not_found`, with a 404.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'a str>,
    /// In Chinese.
    message: &'a str,
    /// In English.
    detail: &'a str,
    #[schema(value_type = String, example = "ambiguous")]
    code: Code,
}

/// A key that has a book.
#[derive(Clone)]
struct Reader {
    key_id: i64,
    book: String,
}

async fn admit(shop: &Gateway, key: String, is_write: bool) -> Result<Reader> {
    let key = shop.services.api_keys().verify_api_key(ApiKeySecret { key }).await?;
    let Some(book) = key.book else {
        refuse!(Forbidden, "This key has no book.", "该密钥没有账簿。")
    };
    if is_write && !key.write {
        refuse!(Forbidden, "This key may only read.", "该密钥只能读取。");
    }
    Ok(Reader { key_id: key.id, book })
}

async fn with_key(State(shop): State<Gateway>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let is_write = !parts.method.is_safe();
    let number = Query::<Mode>::from_request_parts(&mut parts, &())
        .await
        .ok()
        .and_then(|mode| mode.0.external_order_id);
    let response = match admit(&shop, bearer_token(&parts.headers).into(), is_write).await {
        Ok(reader) => {
            parts.extensions.insert(reader);
            next.run(Request::from_parts(parts, body)).await
        }
        Err(error) => Problem(error).into_response(),
    };
    let Some(error) = response.extensions().get::<Error>().cloned() else { return response };
    let is_failed_snapshot = !error.is_refusal() && number.is_some() && !is_write;
    let document = RecordsError {
        external_order_id: number.filter(|_| error.is_refusal()),
        status: (error.code() == Code::NotFound).then_some("not_found"),
        message: if is_failed_snapshot {
            "查询订单快照失败，请稍后重试"
        } else {
            &error.message().zh
        },
        detail: &error.message().en,
        code: error.code(),
    };
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, Json(document)).into_response()
}

/// Read the feed
///
/// Additions, edits and removals in commit order, each `ID` in its current state.
#[utoipa::path(
    get,
    path = "/api/v1/records",
    params(FeedQuery, Mode),
    responses(
        (status = OK, body = FeedPage),
        (status = "default", description = "A refusal or a failure", body = RecordsError),
    ),
)]
async fn read_feed(
    State(shop): State<Gateway>,
    Extension(reader): Extension<Reader>,
    request: Request,
) -> Result<Response, Problem> {
    let (mut parts, _) = request.into_parts();
    let Query(mode) = Query::<Mode>::from_request_parts(&mut parts, &()).await?;
    match (mode.query_mode.as_deref(), mode.external_order_id) {
        (Some("snapshot"), _) => {
            let query = Query::from_request_parts(&mut parts, &()).await?;
            read_snapshot(State(shop), Extension(reader), parts.headers, query).await
        }
        (None, None) => {
            let Query(query) = Query::from_request_parts(&mut parts, &()).await?;
            let query = FeedQuery { key_id: reader.key_id, book: reader.book, ..query };
            Ok(Json(shop.services.record_books().get_feed(query).await?).into_response())
        }
        _ => Err(Problem(kernel::refusal!(
            InvalidInput,
            "For one order, give external_order_id and query_mode=snapshot. For the feed, give neither.",
            "查询单张订单须同时提供 external_order_id 和 query_mode=snapshot；增量查询则两者都不要提供。"
        ))),
    }
}

/// Read an order's current snapshot
///
/// All of its records from one instant, by `ID` ascending. It neither reads nor moves a cursor. It honours
/// `If-None-Match`.
#[utoipa::path(
    get,
    path = "/api/v1/records/by-order",
    params(SnapshotQuery),
    responses(
        (status = OK, body = OrderSnapshot),
        (status = NOT_MODIFIED, description = "The order still has that ETag"),
        (
            status = "default",
            description = "404: no such order. 409: several orders have the number",
            body = RecordsError,
        ),
    ),
)]
async fn read_snapshot(
    State(shop): State<Gateway>,
    Extension(reader): Extension<Reader>,
    headers: HeaderMap,
    Query(query): Query<SnapshotQuery>,
) -> Result<Response, Problem> {
    let known = revisions(&headers, header::IF_NONE_MATCH);
    let query = SnapshotQuery { book: reader.book, known_revisions: known.clone(), ..query };
    let snapshot = shop.services.record_books().get_snapshot(query).await?;
    let etag = etag(&snapshot.revision);
    if known.iter().any(|revision| revision == "*" || *revision == snapshot.revision) {
        return Ok((StatusCode::NOT_MODIFIED, etag).into_response());
    }
    let is_large = snapshot.total_count > limits::PAGE_ITEMS;
    let answer = move || (etag, Json(snapshot)).into_response();
    Ok(if is_large { tokio::task::spawn_blocking(answer).await.or_internal()? } else { answer() })
}

/// Replace an order whole
///
/// With `customer_id`, only that customer's order of this number. It honours `If-Match` and `If-None-Match: *`.
#[utoipa::path(
    put,
    path = "/api/v1/records/by-order",
    params(SnapshotQuery),
    request_body = BookOrderDraft,
    responses(
        (status = OK, body = BookOrderWritten),
        (status = "default", description = "A refusal or a failure", body = RecordsError),
    ),
)]
async fn write_book_order(
    State(shop): State<Gateway>,
    Extension(reader): Extension<Reader>,
    headers: HeaderMap,
    Query(query): Query<SnapshotQuery>,
    Body(body): Body<{ limits::BOOK_ORDER_BYTES }>,
) -> Result<Response, Problem> {
    let draft = BookOrderDraft {
        book: reader.book,
        external_order_id: query.external_order_id,
        customer_id: query.customer_id,
        if_revisions: revisions(&headers, header::IF_MATCH),
        if_new: revisions(&headers, header::IF_NONE_MATCH) == ["*"],
        ..tokio::task::spawn_blocking(move || from_json(&body)).await.or_internal()??
    };
    let written = shop.services.record_books().write_book_order(draft).await?;
    Ok((etag(&written.revision), Json(written)).into_response())
}

fn etag(revision: &str) -> [(HeaderName, String); 1] {
    [(header::ETAG, format!("\"{revision}\""))]
}

/// A proxy that compresses an answer marks its ETag as weak, and it still names the same revision.
fn revisions(headers: &HeaderMap, name: HeaderName) -> Vec<String> {
    let tags =
        headers.get_all(name).into_iter().flat_map(|value| value.to_str().unwrap_or_default().split(','));
    tags.map(|tag| tag.trim().trim_start_matches("W/").trim_matches('"').into()).collect()
}
