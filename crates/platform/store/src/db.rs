//! What services call: queries on a [`Db`], changes on a [`Tx`].

use std::{any::Any, ops::Deref, sync::Arc};

use futures_util::future::BoxFuture;
use kernel::{Error, Result};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::{
    Value, dialect, params, postgres,
    row::{self, Row},
    sqlite, value,
};

/// Something to query: the store itself, a snapshot or a transaction.
pub struct Db(pub(crate) Link);

pub(crate) enum Link {
    SqliteReaders(Arc<sqlite::Readers>),
    SqliteSnapshot(Box<sqlite::Snapshot>),
    SqliteWriter(Arc<Mutex<sqlite::Connection>>),
    PostgresPool(Arc<postgres::Postgres>),
    Postgres(Arc<postgres::Transaction>),
}

/// What a write transaction does, and what it returns.
pub(crate) type Body = Box<dyn FnOnce(Tx) -> BoxFuture<'static, Result<Outcome>> + Send>;
pub(crate) type Outcome = Box<dyn Any + Send>;

pub(crate) type OnRow<'a> = &'a mut (dyn FnMut(&dyn Row) -> Result<()> + Send);

impl Db {
    pub async fn all<T: DeserializeOwned + Send>(&self, sql: &str, params: Vec<Value<'_>>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.for_each(sql, params, |row| rows.push(row)).await.map(|()| rows)
    }

    /// For more rows than should be in memory at once.
    pub async fn for_each<T: DeserializeOwned>(
        &self,
        sql: &str,
        params: Vec<Value<'_>>,
        mut take: impl FnMut(T) + Send,
    ) -> Result<()> {
        self.query(sql, &params, &mut |row| row::decode(row).map(&mut take)).await.map(drop)
    }

    pub async fn optional<T: DeserializeOwned + Send>(
        &self,
        sql: &str,
        params: Vec<Value<'_>>,
    ) -> Result<Option<T>> {
        let mut found = None;
        self.for_each(sql, params, |row| found = Some(row)).await.map(|()| found)
    }

    /// For a row that must exist. Its absence is a fault, not a "not found".
    pub async fn one<T: DeserializeOwned + Send>(&self, sql: &str, params: Vec<Value<'_>>) -> Result<T> {
        self.optional(sql, params).await?.ok_or_else(|| Error::internal(format!("no row from {sql}")))
    }

    /// Returns the number of rows changed.
    pub(crate) async fn query(&self, sql: &str, params: &[Value<'_>], on_row: OnRow<'_>) -> Result<u64> {
        value::check(params)?;
        match &self.0 {
            Link::SqliteReaders(readers) => readers.query(sql, params, on_row),
            Link::SqliteSnapshot(snapshot) => snapshot.query(sql, params, on_row),
            Link::SqliteWriter(connection) => connection.lock().query(sql, params, on_row),

            Link::PostgresPool(pool) => pool.query(sql, params, on_row).await,
            Link::Postgres(transaction) => transaction.query(sql, params, on_row).await,
        }
    }
}

/// A write transaction. Its queries see its own changes, and may be changes with `RETURNING`.
pub struct Tx {
    db: Db,
    after_commit: AfterCommit,
}

type Callback = Box<dyn FnOnce() + Send>;

#[derive(Clone, Default)]
pub(crate) struct AfterCommit(Arc<Mutex<Vec<Callback>>>);

impl AfterCommit {
    pub(crate) fn run(self) {
        self.0.lock().drain(..).for_each(|callback| callback());
    }
}

impl Tx {
    pub(crate) fn new(link: Link, after_commit: AfterCommit) -> Self {
        Self { db: Db(link), after_commit }
    }

    /// A change whose result is not needed. PostgreSQL gets it without a round trip,
    /// so its error may only surface at the end of the transaction.
    pub async fn run(&self, sql: &str, params: Vec<Value<'_>>) -> Result<()> {
        match &self.db.0 {
            Link::Postgres(transaction) => {
                value::check(&params)?;
                transaction.send(sql, params).await
            }
            _ => self.changed(sql, params).await.map(drop),
        }
    }

    /// A conditional change. Says whether it applied to any row.
    pub async fn changed(&self, sql: &str, params: Vec<Value<'_>>) -> Result<bool> {
        Ok(self.db.query(sql, &params, &mut |_| Ok(())).await? > 0)
    }

    /// [`Self::changed`] for each set of parameters, in order and in one round trip.
    pub async fn changed_each(&self, sql: &str, sets: Vec<Vec<Value<'_>>>) -> Result<Vec<bool>> {
        self.each(sets.into_iter().map(|params| self.changed(sql, params)).collect(), sql).await
    }

    /// [`Db::optional`] for each set of parameters, in order and in one round trip.
    pub async fn optional_each<T: DeserializeOwned + Send>(
        &self,
        sql: &str,
        sets: Vec<Vec<Value<'_>>>,
    ) -> Result<Vec<Option<T>>> {
        self.each(sets.into_iter().map(|params| self.optional(sql, params)).collect(), sql).await
    }

    async fn each<T: Send>(
        &self,
        statements: Vec<impl Future<Output = Result<T>> + Send>,
        sql: &str,
    ) -> Result<Vec<T>> {
        if let Link::Postgres(transaction) = &self.db.0 {
            return Box::pin(transaction.pipeline(sql, statements)).await;
        }
        let mut results = Vec::with_capacity(statements.len());
        for statement in statements {
            results.push(statement.await?);
        }
        Ok(results)
    }

    /// Makes transactions that lock the same name and number take turns. For a rule that spans rows,
    /// where no single row can be locked.
    pub async fn lock(&self, name: &str, number: i64) -> Result<()> {
        match &self.db.0 {
            Link::Postgres(_) => {
                self.run("SELECT pg_advisory_xact_lock(hashtextextended($1, $2))", params![name, number])
                    .await
            }
            _ => Ok(()),
        }
    }

    /// Runs statements that define tables.
    pub async fn define(&self, sql: &str) -> Result<()> {
        match &self.db.0 {
            Link::Postgres(transaction) => transaction.script(&dialect::postgres_schema(sql)).await,
            Link::SqliteWriter(connection) => connection.lock().script(&dialect::sqlite_schema(sql)),
            _ => unreachable!("a transaction is on a writer"),
        }
    }

    /// Called once the transaction is on disk, and never if it is undone. It must not block.
    pub fn after_commit(&self, callback: impl FnOnce() + Send + 'static) {
        self.after_commit.0.lock().push(Box::new(callback));
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}
