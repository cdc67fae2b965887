//! A stored lease: long work on one thing, by one holder at a time, on any number of processes.
//!
//! A holder that stalls or dies loses the lease after a few seconds. Each of its writes checks that the
//! lease is still its own, so a holder that wakes up late changes nothing.

use kernel::{Error, Result, time::SECOND, to_the_end};
use store::params;

use crate::{Change, Context};

const TERM: i64 = 10 * SECOND;

#[derive(Clone)]
pub struct Lease {
    context: Context,
    name: &'static str,
    id: i64,
    holder: i64,
}

impl Context {
    /// Runs `work` to its end under the lease, or answers `None` if that stayed taken for `patience`.
    pub async fn with_lease<T, F>(
        &self,
        (name, id): (&'static str, i64),
        patience: i64,
        work: impl FnOnce(Lease) -> F + Send + 'static,
    ) -> Result<Option<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let lease = Lease { context: self.clone(), name, id, holder: self.ids.next() };
        let (clock, deadline) = (self.clock.clone(), self.clock.now() + patience);
        to_the_end(async move {
            while !lease.take().await? {
                if clock.now() >= deadline {
                    return Ok(None);
                }
                clock.sleep_until(clock.now() + Lease::ASKED_EVERY).await;
            }
            let result = tokio::select! {
                biased;
                result = work(lease.clone()) => result,
                never = lease.keep() => match never {},
            };
            if let Err(error) = lease.release().await {
                tracing::warn!(lease = name, id, %error, "a lease is left to run out");
            }
            result.map(Some)
        })
        .await
    }
}

impl Lease {
    /// A holder that pauses longer than this between two turns lets a waiting one in.
    pub const ASKED_EVERY: i64 = 20;

    /// [`Context::write`], refused once the lease has gone to another.
    pub async fn write<T, F>(&self, body: impl FnOnce(Change) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let Self { name, id, holder, .. } = *self;
        self.context
            .write(move |tx| async move {
                let sql = "UPDATE bus_leases SET expires_at = $4 WHERE name = $1 AND id = $2 AND holder = $3";
                if !tx.changed(sql, params![name, id, holder, tx.now + TERM]).await? {
                    return Err(Error::unavailable(format!("the lease on {name} {id} has gone to another")));
                }
                body(tx).await
            })
            .await
    }

    async fn take(&self) -> Result<bool> {
        let Self { name, id, holder, .. } = *self;
        self.context
            .write(move |tx| async move {
                tx.changed(
                    "INSERT INTO bus_leases (name, id, holder, expires_at) VALUES ($1, $2, $3, $4)
                     ON CONFLICT (name, id) DO UPDATE SET holder = $3, expires_at = $4
                     WHERE bus_leases.expires_at <= $5",
                    params![name, id, holder, tx.now + TERM, tx.now],
                )
                .await
            })
            .await
    }

    async fn keep(&self) -> std::convert::Infallible {
        loop {
            self.context.clock.sleep_until(self.context.clock.now() + TERM / 3).await;
            // If the lease is lost, the work's next write says so.
            let _ = self.write(|_| async { Ok(()) }).await;
        }
    }

    async fn release(&self) -> Result<()> {
        let Self { name, id, holder, .. } = *self;
        let sql = "DELETE FROM bus_leases WHERE name = $1 AND id = $2 AND holder = $3";
        self.context.store.change(sql, params![name, id, holder]).await.map(drop)
    }
}
