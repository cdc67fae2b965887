//! SQLite and PostgreSQL behind one small interface, so that SQL is written once.
//!
//! Write statements for PostgreSQL, within what both databases share; `dialect.rs` lists the few
//! spellings that are translated. Rows are read into any `serde` type, by column name.

mod copy;
mod db;
mod dialect;
mod facts;
mod migrations;
mod postgres;
mod row;
mod select;
mod sqlite;
mod value;

use std::{future::ready, ops::Deref, path::Path, sync::Arc};

use db::{Body, Link, Outcome};
pub use db::{Db, Tx};
use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use kernel::{Error, OrInternal, Result};
pub use migrations::Migrations;
pub use row::Bytes;
pub use select::Select;
pub use sqlite::Gate;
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
    SqliteToRead(Arc<sqlite::Readers>),
    Memory(Arc<sqlite::Memory>),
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

    /// For a backup, which must stay as it is.
    pub fn sqlite_to_read(file: &Path) -> Self {
        let readers = sqlite::Readers::new(file);
        Self {
            queries: Arc::new(Db(Link::SqliteReaders(readers.clone()))),
            backend: Backend::SqliteToRead(readers),
        }
    }

    /// For a simulation, on one thread.
    pub fn in_memory(gate: Gate) -> Result<Self> {
        let memory = sqlite::Memory::open(gate)?;
        Ok(Self {
            queries: Arc::new(Db(Link::SqliteWriter(memory.connection.clone()))),
            backend: Backend::Memory(memory),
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
        let erased = |result: T| Box::new(result) as Outcome;
        let outcome = self.write_erased(Box::new(move |tx| body(tx).map_ok(erased).boxed())).await?;
        Ok(*outcome.downcast().expect("it is what the body returned"))
    }

    /// Without the caller's types, so that it is compiled once and not for each transaction.
    fn write_erased(&self, body: Body) -> BoxFuture<'_, Result<Outcome>> {
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.write(body).boxed(),
            Backend::SqliteToRead(_) => {
                ready(Err(Error::internal("the database is open for reading only"))).boxed()
            }
            Backend::Memory(memory) => memory.write(body).boxed(),
            Backend::Postgres(postgres) => kernel::to_the_end(postgres.clone().write(body)).boxed(),
        }
    }

    /// [`Self::write`] for one statement. Says whether it applied to any row.
    pub async fn change(&self, sql: &str, params: Vec<Value<'_>>) -> Result<bool> {
        value::check(&params)?;
        let (sql, params) = (sql.to_owned(), params.into_iter().map(Value::into_owned).collect());
        match &self.backend {
            Backend::Postgres(postgres) => kernel::to_the_end(postgres.clone().change(sql, params)).await,
            _ => self.write(move |tx| async move { tx.changed(&sql, params).await }).await,
        }
    }

    /// Queries that all see the same instant. Keep it short, or use [`Self::scan`].
    pub async fn snapshot(&self) -> Result<Db> {
        self.open_snapshot(false).await
    }

    async fn open_snapshot(&self, may_scan: bool) -> Result<Db> {
        Ok(Db(match &self.backend {
            Backend::Sqlite(sqlite) => Link::SqliteSnapshot(sqlite.readers().snapshot(may_scan)?.into()),
            Backend::SqliteToRead(readers) => {
                Link::SqliteSnapshot(readers.clone().snapshot(may_scan)?.into())
            }
            // Its statements never wait, so nothing comes between them.
            Backend::Memory(memory) => Link::SqliteWriter(memory.connection.clone()),
            Backend::Postgres(postgres) => Link::Postgres(postgres.snapshot(may_scan).await?),
        }))
    }

    /// A snapshot for reading that may take long, on a thread where it delays no request.
    pub async fn scan<T, F>(&self, body: impl FnOnce(Db) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>>,
    {
        if let Backend::Memory(_) = self.backend {
            let db = self.snapshot().await?;
            return body(db).now_or_never().unwrap_or_else(|| Err(Error::internal("a scan waited")));
        }
        let (store, runtime) = (self.clone(), tokio::runtime::Handle::current());
        tokio::task::spawn_blocking(move || {
            runtime.block_on(async { body(store.open_snapshot(true).await?).await })
        })
        .await
        .or_internal()?
    }

    /// Runs `work` unless another process is running work of that name. It spares repeated effort;
    /// it is no guard, since a lost connection ends the turn early.
    pub async fn in_turn<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match &self.backend {
            Backend::Postgres(postgres) => postgres.in_turn(name, work).await,
            _ => work.await.map(Some),
        }
    }

    /// Finishes the writes that are waiting and refuses later ones.
    pub async fn close(&self) {
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.close().await,
            Backend::Postgres(postgres) => postgres.close(),
            _ => {}
        }
    }
}

impl Deref for Store {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.queries
    }
}
