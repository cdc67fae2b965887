//! Begins each source's polls, reconciles and image fetches when they are due. Each runs by itself,
//! so a source that is down or slow delays no other.

use bus::Sweep;
use contracts::{PollRequest, ReconcileRequest};
use kernel::Result;
use store::params;

use crate::PrintingService;

pub(crate) const DUE_SOURCES: Sweep = Sweep {
    name: "printing sources",
    every_seconds: |_| 1,
    due: "SELECT id FROM printing_sources
          WHERE id > $1
            AND (poll_seconds > 0 AND poll_begun_at + 1000 * poll_seconds <= $2
                 OR reconcile_seconds > 0 AND reconcile_begun_at + 1000 * reconcile_seconds <= $2
                 OR EXISTS (SELECT 1 FROM printing_images
                            WHERE source_id = printing_sources.id AND due_at <= $2))
          ORDER BY id LIMIT $3",
};

impl PrintingService {
    pub(crate) async fn begin_due_work(self, source_id: i64) -> Result<()> {
        let services = self.context.services.clone();
        if self.is_due(source_id, "poll").await? {
            let (services, request) = (services.clone(), PollRequest { source_id, start_over: false });
            self.begin("printing poll", source_id, async move {
                services.sync_source(request, |_| ()).await.map(drop)
            });
        }
        if self.is_due(source_id, "reconcile").await? {
            let request = ReconcileRequest { source_id, ..ReconcileRequest::default() };
            self.begin("printing reconcile", source_id, async move {
                services.reconcile_source(request, |_| ()).await.map(drop)
            });
        }
        let sql = "SELECT EXISTS (SELECT 1 FROM printing_images WHERE source_id = $1 AND due_at <= $2)";
        if self.context.store.one(sql, params![source_id, self.context.clock.now()]).await? {
            self.begin("printing images", source_id, self.clone().fetch_due_images(source_id));
        }
        Ok(())
    }

    /// Says so to one process only.
    async fn is_due(&self, source_id: i64, work: &str) -> Result<bool> {
        let sql = format!(
            "UPDATE printing_sources SET {work}_begun_at = $2
             WHERE id = $1 AND {work}_seconds > 0 AND {work}_begun_at + 1000 * {work}_seconds <= $2"
        );
        self.context.write(move |tx| async move { tx.changed(&sql, params![source_id, tx.now]).await }).await
    }

    /// Does nothing while the run before it is still going.
    fn begin(
        &self,
        name: &'static str,
        source_id: i64,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) {
        let context = self.context.clone();
        tokio::spawn(async move {
            if let Err(error) = context.with_lease((name, source_id), 0, |_| work).await {
                tracing::warn!(work = name, source_id, %error, "work on a source failed and will run again");
            }
        });
    }
}
