//! Bounds the work in progress, so that overload is a quick 503 instead of growing memory.

use axum::{body::HttpBody, extract::Request, middleware::Next, response::Response};
use kernel::{Error, limits};
use tokio::sync::Semaphore;

use crate::Problem;

const SMALL_BODY: usize = 16 << 10;

static REQUESTS: Semaphore = Semaphore::const_new(2_048);
/// Large bodies have a budget of their own, so that they can crowd out only each other.
static LARGE_BODY_BYTES: Semaphore = Semaphore::const_new(2 * limits::UPLOAD_BYTES);

pub async fn admit(request: Request, next: Next) -> Result<Response, Problem> {
    let declared = request.body().size_hint().exact().unwrap_or(limits::JSON_BYTES as u64);
    let bytes =
        if declared <= SMALL_BODY as u64 { 0 } else { declared.min(limits::UPLOAD_BYTES as u64) as u32 };
    let busy = |_| Error::unavailable("too many requests at once");
    let _places =
        (REQUESTS.try_acquire().map_err(busy)?, LARGE_BODY_BYTES.try_acquire_many(bytes).map_err(busy)?);
    Ok(next.run(request).await)
}
