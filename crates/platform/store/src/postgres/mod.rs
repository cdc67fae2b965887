//! PostgreSQL: a pool of connections with cached statements, at READ COMMITTED.
//!
//! What services await is boxed here. The driver's futures are large, and each caller would get its own copy.

mod connecting;
mod planning;
mod sharing;
mod transaction;
mod types;

use std::{error::Error as _, sync::Arc, time::Duration};

use deadpool_postgres::{Client, ClientWrapper, Manager, Pool, PoolError, Runtime};
use futures_util::{TryFutureExt, TryStreamExt, future::BoxFuture};
use kernel::{Error, OrInternal, Result};
use tokio::sync::Mutex;
use tokio_postgres::{Row, error::SqlState};
pub(crate) use transaction::Transaction;

use crate::{
    Tx, Value,
    db::{AfterCommit, Body, Link, OnRow, Outcome},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const POOL_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Postgres {
    pool: Pool,
    sharing: sharing::Sharing,
    /// Holds this process's turns as session locks, which end when it does.
    turns: Mutex<Option<Arc<ClientWrapper>>>,
}

impl Postgres {
    pub fn new(url: &str, connections: usize, authority: Option<&str>) -> Result<Arc<Self>> {
        let config = connecting::config(url)?;
        let tls = connecting::tls(&config, authority)?;
        let pool = Pool::builder(Manager::new(config, tls))
            .max_size(connections)
            .post_create(planning::on_connecting())
            .runtime(Runtime::Tokio1)
            .create_timeout(Some(CONNECT_TIMEOUT))
            .wait_timeout(Some(POOL_TIMEOUT))
            .build()
            .or_internal()?;
        Ok(Arc::new(Self { pool, sharing: Default::default(), turns: Mutex::default() }))
    }

    fn client(&self) -> BoxFuture<'_, Result<Client>> {
        Box::pin(self.pool.get().map_err(|error| match error {
            PoolError::Backend(error) => fault(error),
            other => Error::unavailable(format!("PostgreSQL: {other}")),
        }))
    }

    pub fn query<'a>(
        self: &Arc<Self>,
        sql: &str,
        params: &[Value<'_>],
        on_row: OnRow<'a>,
    ) -> BoxFuture<'a, Result<u64>> {
        let (postgres, shared) = (self.clone(), self.sharing.join());
        let sql = planning::with_lists_hidden(sql, params).into_owned();
        let params: Vec<_> = params.iter().cloned().map(Value::into_owned).collect();
        // In a task of its own, since rows that are left unread hold up the connection's other queries.
        let reading = tokio::spawn(async move {
            let client = shared.get_or_init(|| postgres.client()).await.as_ref().map_err(Error::clone)?;
            let statement = client.prepare_cached(&sql).await.map_err(fault)?;
            client.query_raw(&statement, params).and_then(TryStreamExt::try_collect).await.map_err(fault)
        });
        Box::pin(async move {
            let rows: Vec<Row> = reading.await.or_internal()??;
            rows.iter().try_for_each(|row| on_row(row)).map(|()| rows.len() as u64)
        })
    }

    pub async fn snapshot(&self, may_scan: bool) -> Result<Arc<Transaction>> {
        let begin =
            if may_scan { planning::BEGIN_SCAN } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        Ok(Transaction::begin(self.client().await?, begin))
    }

    pub fn change(
        self: Arc<Self>,
        sql: String,
        params: Vec<Value<'static>>,
    ) -> BoxFuture<'static, Result<bool>> {
        Box::pin(async move {
            Ok(types::query(&*self.client().await?, &sql, &params, &mut |_| Ok(())).await? > 0)
        })
    }

    pub async fn write(self: Arc<Self>, body: Body) -> Result<Outcome> {
        let transaction = Transaction::begin(self.client().await?, "BEGIN");
        let after_commit = AfterCommit::default();
        let result = body(Tx::new(Link::Postgres(transaction.clone()), after_commit.clone())).await;
        transaction.end(if result.is_ok() { "COMMIT" } else { "ROLLBACK" }).await?;
        result.inspect(|_| after_commit.run())
    }

    pub async fn in_turn<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let session = self.turns_session().await?;
        let call = async |sql| {
            let statement = session.prepare_cached(sql).await.map_err(fault)?;
            session
                .query_one(&statement, &[&name])
                .await
                .and_then(|row| row.try_get::<_, bool>(0))
                .map_err(fault)
        };
        if !call("SELECT pg_try_advisory_lock(hashtextextended($1, 0))").await? {
            return Ok(None);
        }
        let result = work.await;
        call("SELECT pg_advisory_unlock(hashtextextended($1, 0))").await?;
        result.map(Some)
    }

    async fn turns_session(&self) -> Result<Arc<ClientWrapper>> {
        let mut turns = self.turns.lock().await;
        match &*turns {
            Some(session) if !session.is_closed() => Ok(session.clone()),
            _ => Ok(turns.insert(Arc::new(Client::take(self.client().await?))).clone()),
        }
    }

    pub fn close(&self) {
        self.pool.close();
    }
}

fn describe(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"))
}

fn fault(error: tokio_postgres::Error) -> Error {
    // Classes 08, 40, 53 and 57: a lost connection, a deadlock, no resources, a server that is stopping.
    let passing = |state: &SqlState| ["08", "40", "53", "57"].contains(&&state.code()[..2]);
    match error.as_db_error() {
        // The detail is left out, since it quotes the row.
        Some(error) if passing(error.code()) => {
            Error::unavailable(format!("PostgreSQL: {}", error.message()))
        }
        Some(error) => Error::internal(format!("PostgreSQL: {}", error.message())),
        // Waiting does not mend a certificate.
        None if describe(&error).contains("certificate") => {
            Error::internal(format!("PostgreSQL: {}", describe(&error)))
        }
        None => Error::unavailable(format!("PostgreSQL: {}", describe(&error))),
    }
}
