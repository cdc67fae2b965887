//! A pipelined transaction: statements whose results nobody needs are sent without waiting,
//! and their outcomes are collected with the commit.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use deadpool_postgres::Client;
use futures_util::{
    FutureExt, TryFutureExt,
    future::{BoxFuture, join},
};
use kernel::{Error, Result};
use parking_lot::Mutex;
use tokio_postgres::Statement;

use super::{fault, planning::with_lists_hidden, types};
use crate::{Value, db::OnRow};

pub(crate) struct Transaction {
    client: Arc<Client>,
    unanswered: Mutex<Vec<BoxFuture<'static, Result<()>>>>,
    failed: AtomicBool,
    ended: AtomicBool,
}

/// The driver queues a request when its future is first polled; that fixes the order on the wire.
fn start<'a, T: Send + 'a>(request: impl Future<Output = T> + Send + 'a) -> BoxFuture<'a, T> {
    let mut request = request.boxed();
    match (&mut request).now_or_never() {
        Some(answer) => std::future::ready(answer).boxed(),
        None => request,
    }
}

impl Transaction {
    pub(super) fn begin(client: Client, begin: &'static str) -> Arc<Self> {
        let transaction = Self {
            client: Arc::new(client),
            unanswered: Mutex::default(),
            failed: AtomicBool::new(false),
            ended: AtomicBool::new(false),
        };
        transaction.unanswered.lock().push(transaction.command(begin));
        Arc::new(transaction)
    }

    fn command(&self, sql: &'static str) -> BoxFuture<'static, Result<()>> {
        let client = self.client.clone();
        start(async move { client.batch_execute(sql).await.map_err(fault) })
    }

    pub fn send<'a>(&'a self, sql: &'a str, params: Vec<Value<'a>>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let statement = self.prepare(&with_lists_hidden(sql, &params)).await?;
            let client = self.client.clone();
            let params: Vec<_> = params.into_iter().map(Value::into_owned).collect();
            let sent =
                start(async move { client.execute_raw(&statement, params).await.map(drop).map_err(fault) });
            self.unanswered.lock().push(sent);
            Ok(())
        })
    }

    pub fn query<'a>(
        &'a self,
        sql: &'a str,
        params: &'a [Value<'a>],
        on_row: OnRow<'a>,
    ) -> BoxFuture<'a, Result<u64>> {
        Box::pin(self.watch(types::query(&self.client, sql, params, on_row)))
    }

    /// Sends all the statements, which are `sql` and take no list, before reading any answer.
    pub async fn pipeline<T: Send>(
        &self,
        sql: &str,
        statements: Vec<impl Future<Output = Result<T>> + Send>,
    ) -> Result<Vec<T>> {
        self.prepare(sql).await?;
        let sent: Vec<_> = statements.into_iter().map(start).collect();
        let mut results = Vec::with_capacity(sent.len());
        for statement in sent {
            results.push(statement.await?);
        }
        Ok(results)
    }

    fn prepare<'a>(&'a self, sql: &'a str) -> BoxFuture<'a, Result<Statement>> {
        Box::pin(async move {
            let mut preparing = pin!(self.client.prepare_cached(sql).map_err(fault));
            match preparing.as_mut().now_or_never() {
                Some(cached) => cached,
                None => self.watch(preparing).await,
            }
        })
    }

    pub async fn script(&self, sql: &str) -> Result<()> {
        self.watch(self.client.batch_execute(sql).map_err(fault)).await
    }

    /// Awaits a request together with those sent before it, whose errors are the real cause of its own.
    async fn watch<T>(&self, request: impl Future<Output = Result<T>>) -> Result<T> {
        let (result, earlier) = join(request, self.collect()).await;
        earlier.and(result).inspect_err(|_| self.failed.store(true, Relaxed))
    }

    async fn collect(&self) -> Result<()> {
        let unanswered = std::mem::take(&mut *self.unanswered.lock());
        for request in unanswered {
            request.await?;
        }
        Ok(())
    }

    pub(super) async fn end(&self, command: &'static str) -> Result<()> {
        self.ended.store(true, Relaxed);
        // PostgreSQL answers the COMMIT of a failed transaction with a rollback, and no error.
        if command == "COMMIT" && self.failed.load(Relaxed) {
            self.watch(self.command("ROLLBACK")).await?;
            return Err(Error::internal("a transaction went on after a failed statement"));
        }
        self.watch(self.command(command)).await
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !*self.ended.get_mut() {
            // Queued at once, so the connection's next user finds it clean.
            drop(self.command("ROLLBACK"));
        }
    }
}
