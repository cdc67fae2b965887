//! SQLite in memory and on the caller's thread, so that a simulation repeats exactly.

use std::{path::Path, sync::Arc};

use futures_util::future::BoxFuture;
use kernel::Result;
use parking_lot::Mutex;

use super::{Connection, writer};
use crate::db::{Body, Outcome};

/// Awaited before each transaction and after each commit. It may fail, wait, or never return, as a process that dies.
pub type Gate = Box<dyn Fn() -> BoxFuture<'static, Result<()>> + Send + Sync>;

pub(crate) struct Memory {
    pub connection: Arc<Mutex<Connection>>,
    gate: Gate,
}

impl Memory {
    pub fn open(gate: Gate) -> Result<Arc<Self>> {
        let connection = Connection::open(Path::new(":memory:"), "PRAGMA temp_store = MEMORY")?;
        Ok(Arc::new(Self { connection: Arc::new(Mutex::new(connection)), gate }))
    }

    pub async fn write(&self, body: Body) -> Result<Outcome> {
        (self.gate)().await?;
        let (job, replied) = writer::job(body);
        writer::commit_and_answer(&self.connection, std::iter::once(job));
        let result = writer::reply(replied).await?;
        (self.gate)().await.map(|()| result)
    }
}
