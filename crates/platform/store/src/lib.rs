//! SQLite and PostgreSQL behind one small interface, so that SQL is written once.
//!
//! Write statements for PostgreSQL, within what both databases share; [`dialect`] lists the few
//! spellings that are translated. Rows are read into any `serde` type, by column name.

mod db;
pub mod dialect;
mod facts;
mod migrations;
mod postgres;
mod row;
mod select;
mod sqlite;
mod value;

use std::{ops::Deref, path::Path, sync::Arc};

use db::Link;
pub use db::{Db, Tx};
use kernel::{OrInternal, Result};
pub use migrations::Migrations;
pub use row::Bytes;
pub use select::Select;
pub use value::{Json, Value};

/// A database. Used as a [`Db`], it runs each query by itself on committed data.
#[derive(Clone)]
pub struct Store {
    backend: Backend,
    queries: Arc<Db>,
}

#[derive(Clone)]
enum Backend {
    Sqlite(Arc<sqlite::Sqlite>),
    Postgres(Arc<postgres::Postgres>),
}

impl Store {
    pub fn sqlite(file: &Path) -> Result<Self> {
        let sqlite = sqlite::Sqlite::open(file)?;
        Ok(Self {
            queries: Arc::new(Db(Link::SqliteReaders(sqlite.readers()))),
            backend: Backend::Sqlite(sqlite),
        })
    }

    /// `authority` is the PEM of a private certificate authority.
    pub fn postgres(url: &str, connections: usize, authority: Option<&str>) -> Result<Self> {
        let postgres = postgres::Postgres::new(url, connections, authority)?;
        Ok(Self {
            queries: Arc::new(Db(Link::PostgresPool(postgres.clone()))),
            backend: Backend::Postgres(postgres),
        })
    }

    /// Runs a transaction and answers once it is on disk. An error from `body` undoes all of it.
    ///
    /// `body` may await nothing but its own statements; on SQLite anything else fails it.
    /// Once begun, the transaction runs to its end even if the caller goes away.
    pub async fn write<T, F>(&self, body: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.write(body).await,
            Backend::Postgres(postgres) => tokio::spawn(postgres.clone().write(body)).await.or_internal()?,
        }
    }

    /// Queries that all see the same instant. Keep it short, or use [`Self::scan`].
    pub async fn snapshot(&self) -> Result<Db> {
        Ok(Db(match &self.backend {
            Backend::Sqlite(sqlite) => Link::SqliteSnapshot(sqlite.readers().snapshot()?),
            Backend::Postgres(postgres) => Link::Postgres(postgres.snapshot().await?),
        }))
    }

    /// A snapshot for reading that may take long, on a thread where it delays no request.
    pub async fn scan<T, F>(&self, body: impl FnOnce(Db) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>>,
    {
        let (store, runtime) = (self.clone(), tokio::runtime::Handle::current());
        tokio::task::spawn_blocking(move || runtime.block_on(async { body(store.snapshot().await?).await }))
            .await
            .or_internal()?
    }

    /// Runs `work` unless another process is running work of that name. It spares repeated effort;
    /// it is no guard, since a lost connection ends the turn early.
    pub async fn in_turn<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match &self.backend {
            Backend::Sqlite(_) => work.await.map(Some),
            Backend::Postgres(postgres) => postgres.in_turn(name, work).await,
        }
    }

    /// Finishes the writes that are waiting and refuses later ones.
    pub async fn close(&self) {
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.close().await,
            Backend::Postgres(postgres) => postgres.close(),
        }
    }
}

impl Deref for Store {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.queries
    }
}
