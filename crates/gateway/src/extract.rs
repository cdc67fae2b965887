//! The parts of a request, with failures as problem documents.

use std::net::IpAddr;

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use kernel::{Error, OrInternal, limits, refusal};
use serde::{Serialize, de::DeserializeOwned};

use crate::Problem;

/// A request's bytes, within the limit. A route with another limit also needs it as its `DefaultBodyLimit`.
pub(crate) struct Body<const MOST: usize = { limits::JSON_BYTES }>(pub Bytes);

impl<S: Send + Sync, const MOST: usize> FromRequest<S> for Body<MOST> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let most = MOST >> 20;
        Bytes::from_request(request, state).await.map(Self).map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Problem(refusal!(
                TooLarge,
                "The body is larger than {most} MiB.",
                "请求内容超过 {most} MiB。"
            )),
            _ => Problem(refusal!(InvalidInput, "The body was cut short.", "请求内容不完整。")),
        })
    }
}

/// No body at all counts as `{}`.
pub(crate) struct Json<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let Body(body) = <Body>::from_request(request, state).await?;
        Ok(Self(contracts::from_json(if body.is_empty() { b"{}" } else { &body })?))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// A parameter with no value, as an untouched form field sends it, counts as left out.
pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let given = parts.uri.query().unwrap_or_default().split('&').filter(|pair| !pair.ends_with('='));
        let uri = format!("/?{}", given.collect::<Vec<_>>().join("&")).parse().or_internal()?;
        match axum::extract::Query::try_from_uri(&uri) {
            Ok(query) => Ok(Self(query.0)),
            Err(cause) => Err(Problem(refusal!(InvalidInput, "{cause}", "查询参数无效：{cause}"))),
        }
    }
}

/// The id or number in the path. Whatever is not a number names nothing.
pub struct Key<T = i64>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Key<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let found = Path::from_request_parts(parts, state).await.map(|Path(key)| Self(key));
        found.map_err(|_| Problem(refusal!(NotFound, "Nothing has that id.", "找不到该编号。")))
    }
}

/// The server puts it in the request.
#[derive(Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

impl<S: Send + Sync> FromRequestParts<S> for ClientAddress {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(*parts.extensions.get().ok_or_else(|| Error::internal("the server gave no client address"))?)
    }
}

pub(crate) fn bearer_token(headers: &HeaderMap) -> &str {
    let credentials =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, token)| token.trim())
}

pub(crate) fn idempotency_key(headers: &HeaderMap) -> Option<String> {
    headers.get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()).into())
}
