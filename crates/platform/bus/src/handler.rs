//! What a service does with messages or with a sweep's items. One bad item never fails another.

use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};
use kernel::{Error, Result};
use tracing::{Instrument, Span};

const AT_ONCE: usize = 32;

/// `Ok` acknowledges. An `invalid_input` error rejects. Any other error asks for a retry.
pub struct Handler<T> {
    call: Box<dyn Fn(Vec<T>) -> BoxFuture<'static, Result<()>> + Send + Sync>,
    takes_batches: bool,
}

impl<T: Send + 'static> Handler<T> {
    /// For work that is cheaper in bulk. When a batch fails, each item is tried by itself.
    pub fn batch<S, F>(service: &S, handle: fn(S, Vec<T>) -> F) -> Self
    where
        S: Clone + Send + Sync + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let service = service.clone();
        Self { call: Box::new(move |items| handle(service.clone(), items).boxed()), takes_batches: true }
    }

    /// For work that waits on others. A few items run at once.
    pub fn each<S, F>(service: &S, handle: fn(S, T) -> F) -> Self
    where
        S: Clone + Send + Sync + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let service = service.clone();
        let call = move |mut items: Vec<T>| handle(service.clone(), items.remove(0)).boxed();
        Self { call: Box::new(call), takes_batches: false }
    }

    /// Handles the item that `item` gives for the position of each span, and returns the position and error of each failure.
    pub(crate) async fn run(
        &self,
        spans: &[Span],
        item: impl Fn(usize) -> Result<T> + Sync,
    ) -> Vec<(usize, Error)> {
        let count = spans.len();
        if self.takes_batches
            && count > 1
            && self.attempt((0..count).map(&item).collect(), &spans[0]).await.is_ok()
        {
            return Vec::new();
        }
        let item = &item;
        stream::iter(0..count)
            .map(|position| async move {
                self.attempt(item(position).map(|item| vec![item]), &spans[position])
                    .await
                    .err()
                    .map(|error| (position, error))
            })
            .buffer_unordered(AT_ONCE)
            .filter_map(std::future::ready)
            .collect()
            .await
    }

    async fn attempt(&self, items: Result<Vec<T>>, span: &Span) -> Result<()> {
        let handled = AssertUnwindSafe((self.call)(items?)).catch_unwind().instrument(span.clone()).await;
        handled.unwrap_or_else(|_| Err(Error::internal("the handler panicked")))
    }
}
