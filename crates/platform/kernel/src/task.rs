//! Work that must not stop halfway when its caller hangs up.

use tracing::Instrument;

use crate::{OrInternal, Result};

pub async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work.in_current_span()).await.or_internal()?
}
