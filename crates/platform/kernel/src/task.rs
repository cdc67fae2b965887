//! Work that must not stop halfway, and work that must not hold up buyers.

use std::{num::NonZero, sync::LazyLock};

use tokio::sync::Semaphore;
use tracing::Instrument;

use crate::{Error, OrInternal, Result};

/// Half the cores stay free for buyers.
static CORES: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get).div_ceil(2))
});
static PLACES_IN_LINE: Semaphore = Semaphore::const_new(256);

/// Goes on even if the caller hangs up.
pub async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work.in_current_span()).await.or_internal()?
}

/// For work that takes a core for long, such as a password hash or a PDF. A full line is a quick refusal.
pub async fn heavy<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let _place =
        PLACES_IN_LINE.try_acquire().map_err(|_| Error::unavailable("too much heavy work is waiting"))?;
    let turn = CORES.acquire().await.or_internal()?;
    let finished = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    finished.await.or_internal()?
}
