//! Errors as RFC 9457 problem documents.

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use kernel::{Code, Error};
use serde::Serialize;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{Ref, RefOr, Schema},
};

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

pub(crate) type Answer<T> = Result<crate::extract::Json<T>, Problem>;

pub struct Problem(pub Error);

#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
struct Document<'a> {
    title: &'a str,
    status: u16,
    /// Stable, unlike the wording.
    #[schema(value_type = String, example = "out_of_stock")]
    code: Code,
    detail: &'a str,
    /// The detail in Chinese.
    detail_zh: &'a str,
    #[serde(flatten)]
    #[schema(ignore)]
    extensions: &'a serde_json::Map<String, serde_json::Value>,
}

/// The document's schema, with the members that some codes add.
pub(crate) fn schema() -> RefOr<Schema> {
    let mut schema = Document::schema();
    if let RefOr::T(Schema::Object(document)) = &mut schema {
        document.description = Some(
            "`price_changed` has the `quote`, `out_of_stock` has `sku_id` and `available`, \
             and the `idempotency_conflict` of a staff write has `first_status`."
                .into(),
        );
        document.properties.extend([
            ("quote".into(), Ref::from_schema_name("Quote").into()),
            ("sku_id".into(), String::schema()),
            ("available".into(), i64::schema()),
            ("first_status".into(), Option::<i64>::schema()),
        ]);
    }
    schema
}

impl Problem {
    /// The HTTP status. A fault's cause is logged here, and goes no further.
    fn report(&self) -> StatusCode {
        match self.0.code() {
            Code::Internal => tracing::error!(error = %self.0, "a request failed"),
            Code::Unavailable => tracing::warn!(error = %self.0, "a request could not be served"),
            _ => {}
        }
        StatusCode::from_u16(self.0.code().http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let (status, error) = (self.report(), &self.0);
        let document = Document {
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code: error.code(),
            detail: &error.message().en,
            detail_zh: &error.message().zh,
            extensions: error.extensions(),
        };
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], axum::Json(document)).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // For the pages, which show it their own way.
        response.extensions_mut().insert(self.0);
        response
    }
}
