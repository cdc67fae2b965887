//! Bounds the work in progress, so that overload is a quick 503 instead of growing memory.

use std::sync::Arc;

use axum::{body::Body, extract::Request, http::header, middleware::Next, response::Response};
use futures_util::StreamExt;
use kernel::{Error, OrInternal, Result, limits};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::Problem;

const SMALL_BODY: usize = 16 << 10;

static REQUESTS: Semaphore = Semaphore::const_new(2_048);
/// Large bodies have a budget of their own, so that they can crowd out only each other.
static LARGE_BODY_BYTES: Semaphore = Semaphore::const_new(2 * limits::UPLOAD_BYTES);

pub async fn admit(request: Request, next: Next) -> Result<Response, Problem> {
    let _place = REQUESTS.try_acquire().map_err(|_| busy())?;
    // The headers tell the size, because a body with a time-out around it no longer does.
    if request.headers().contains_key(header::TRANSFER_ENCODING) {
        return Ok(admit_as_it_arrives(request, next).await?);
    }
    let length = request.headers().get(header::CONTENT_LENGTH);
    let declared = length.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0);
    let _room = (declared > SMALL_BODY).then(|| room_for(declared)).transpose()?;
    Ok(next.run(request).await)
}

async fn admit_as_it_arrives(request: Request, next: Next) -> Result<Response> {
    let room = Arc::new(Mutex::new(room_for(0)));
    let (growing, mut arrived) = (room.clone(), 0);
    let count = move |piece: Result<axum::body::Bytes, axum::Error>| {
        let (piece, mut room) = (piece.or_internal()?, growing.lock());
        arrived += piece.len();
        if arrived > SMALL_BODY {
            let more = room_for(piece.len()).inspect_err(|_| *room = Err(busy()))?;
            room.as_mut().map_err(|_| busy())?.merge(more);
        }
        Ok::<_, Error>(piece)
    };
    let response = next.run(request.map(|body| Body::from_stream(body.into_data_stream().map(count)))).await;
    if room.lock().is_ok() { Ok(response) } else { Err(busy()) }
}

fn room_for(bytes: usize) -> Result<SemaphorePermit<'static>> {
    LARGE_BODY_BYTES.try_acquire_many(bytes.min(limits::UPLOAD_BYTES) as u32).map_err(|_| busy())
}

fn busy() -> Error {
    Error::unavailable("too many requests at once")
}
