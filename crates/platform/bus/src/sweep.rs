//! A sweep finds work by looking at the tables, so it covers lost messages, crashes and restarts.

use contracts::{Service, Settings};
use kernel::{Ids, Result};
use store::params;
use telemetry::Origin;

use crate::{Context, Handler};

const BATCH: i64 = 200;

/// Makes `$2` from the time.
pub(crate) type Bound = fn(i64) -> i64;

pub struct Sweep {
    pub name: &'static str,
    pub every_seconds: fn(&Settings) -> i64,
    /// Selects the ids that need work, ascending: those above `$1`, as of the time `$2`, at most `$3`.
    pub due: &'static str,
}

impl Sweep {
    /// Goes on past an item that fails, which staff then see until a later run succeeds.
    pub(crate) async fn run(
        &self,
        context: &Context,
        service: Service,
        bound: Bound,
        handler: &Handler<i64>,
    ) -> Result<()> {
        let (name, started_at) = (self.name, context.clock.now());
        let mut after = 0;
        loop {
            let ids: Vec<i64> = context.store.all(self.due, params![after, bound(started_at), BATCH]).await?;
            let Some(&last) = ids.last() else { break };
            after = last;
            let spans = vec![Origin::begin(None).span("internal", name); ids.len()];
            for (position, error) in handler.run(&spans, |position| Ok(ids[position])).await {
                let item_id = ids[position];
                tracing::warn!(parent: &spans[position], sweep = name, item_id, %error, "a sweep failed on an item");
                context
                    .write(move |tx| async move {
                        tx.run(
                            "INSERT INTO bus_sweep_failures (service, sweep, item_id, attempts, error, failed_at)
                             VALUES ($1, $2, $3, 1, $4, $5)
                             ON CONFLICT (service, sweep, item_id) DO UPDATE
                             SET attempts = bus_sweep_failures.attempts + 1, error = $4, failed_at = $5",
                            params![service.name(), name, item_id, error.to_string(), tx.now],
                        )
                        .await
                    })
                    .await?;
            }
        }
        context
            .write(move |tx| async move {
                tx.run(
                    "DELETE FROM bus_sweep_failures WHERE service = $1 AND sweep = $2 AND failed_at < $3",
                    params![service.name(), name, started_at],
                )
                .await
            })
            .await
    }
}

/// Deletes rows that have served their purpose, a few at a time so that buyers' writes pass in between.
pub struct Prune {
    pub name: &'static str,
    pub keep_for: i64,
    /// Deletes at most `$2` rows whose id is below `$1`.
    pub delete: &'static str,
}

impl Prune {
    pub(crate) async fn run(&self, context: &Context) -> Result<()> {
        let (delete, below) = (self.delete, Ids::first_at(context.clock.now() - self.keep_for));
        while context.store.change(delete, params![below, BATCH]).await? {}
        Ok(())
    }
}
