//! Poll, retry, resync and reconcile of one source take turns under a stored lease, from fetch to apply,
//! so that older data never overwrites newer.

use bus::{Change, Context, Lease};
use contracts::*;
use kernel::{Result, refusal, time::SECOND};

use crate::{PrintingService, client::Source, failures, sources};

/// How long a turn waits for the one before it.
const PATIENCE: i64 = 25 * SECOND;
/// Long work ends its turn after this long, and takes another.
const LENGTH: i64 = 2 * SECOND;

pub(crate) struct Turn {
    pub context: Context,
    pub source: Source,
    pub id: i64,
    pub began_at: i64,
    lease: Lease,
}

impl Turn {
    pub async fn write<T, F>(&self, body: impl FnOnce(Change) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let id = self.id;
        self.lease
            .write(move |tx| async move {
                sources::lock(&tx, id).await?;
                body(tx).await
            })
            .await
    }

    pub fn is_over(&self) -> bool {
        self.context.clock.now() >= self.began_at + LENGTH
    }
}

impl PrintingService {
    pub(crate) async fn source(&self, id: i64) -> Result<Source> {
        Source::load(&self.context.store.snapshot().await?, &self.http, id).await
    }

    pub(crate) async fn in_turn<T, F>(
        &self,
        id: i64,
        work: impl FnOnce(Turn) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let service = self.clone();
        let turn = move |lease| async move {
            let source = service.source(id).await?;
            let began_at = service.context.clock.now();
            work(Turn { context: service.context, source, id, began_at, lease }).await
        };
        self.context.with_lease(("printing source", id), PATIENCE, turn).await?.ok_or_else(|| {
            refusal!(
                Unavailable,
                "The source is busy with another sync. Nothing was changed; try again shortly.",
                "该来源正在进行其他同步，本次未做改动，请稍后再试。"
            )
        })
    }

    /// Between two turns of the same work: lets a waiting turn in, and does not end before `until`.
    async fn give_way(&self, until: i64) {
        let clock = &self.context.clock;
        clock.sleep_until(until.max(clock.now() + 2 * Lease::ASKED_EVERY)).await;
    }
}

#[async_trait]
impl PrintingSync for PrintingService {
    async fn poll_source(&self, request: PollRequest) -> Result<PollReport> {
        let report = self.in_turn(request.source_id, move |turn| turn.poll(request.start_over)).await?;
        if report.has_more {
            self.give_way(0).await;
        }
        Ok(report)
    }

    async fn resync_order(&self, request: ResyncRequest) -> Result<OrderDifference> {
        Record::check_number(&request.external_order_id)?;
        self.in_turn(request.source_id, move |turn| turn.resync(request)).await
    }

    async fn reconcile_source(&self, request: ReconcileRequest) -> Result<ReconcileReport> {
        let (report, next_at) = self.in_turn(request.source_id, move |turn| turn.reconcile(request)).await?;
        if report.has_more {
            self.give_way(next_at).await;
        }
        Ok(report)
    }

    async fn list_printing_failures(&self, query: PrintingFailureQuery) -> Result<PrintingFailureList> {
        failures::list(&self.context.store, query).await
    }

    async fn retry_printing_failure(&self, Ref { id }: Ref) -> Result<PrintingFailure> {
        let failure = failures::get(&self.context.store, id).await?;
        match failure.kind() {
            FailureKind::Image => self.retry_image(&failure).await?,
            _ => self.in_turn(failure.source_id, move |turn| turn.retry(id)).await?,
        }
        failures::get(&self.context.store, id).await
    }

    async fn dismiss_printing_failure(&self, Ref { id }: Ref) -> Result<PrintingFailure> {
        self.context.write(move |tx| async move { failures::dismiss(&tx, id).await }).await
    }
}
