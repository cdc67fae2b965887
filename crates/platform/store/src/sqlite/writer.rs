//! Group commit. Each waiting transaction runs in a savepoint, one flush to disk covers them all,
//! and only then is any of them answered. The writer never sleeps to fill a batch.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
};

use futures_util::FutureExt;
use kernel::{Error, OrInternal, Result};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::Connection;
use crate::{
    Tx,
    db::{AfterCommit, Body, Link, Outcome},
};

/// A larger cache is slower: a commit that has split a page walks all of it.
const PRAGMAS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -8192;
    PRAGMA wal_autocheckpoint = 8192;
    PRAGMA journal_size_limit = 67108864;
";
const MOST_WAITING: usize = 4096;
/// Bounds how long the first transaction of a batch waits for the last.
const MOST_IN_A_COMMIT: usize = 256;

type Shared = Arc<Mutex<Connection>>;
/// Runs a transaction's body and says whether to keep its changes.
pub(super) type Job = Box<dyn FnOnce(&Shared) -> (bool, Answer) + Send>;
/// Tells the caller, given the fate of the whole batch.
type Answer = Box<dyn FnOnce(&Result<()>)>;

enum Order {
    Write(Job),
    Close(oneshot::Sender<()>),
}

pub(super) struct Writer(mpsc::Sender<Order>);

impl Writer {
    pub fn start(file: &Path) -> Result<Self> {
        let connection = Arc::new(Mutex::new(Connection::open(file, PRAGMAS)?));
        let (sender, orders) = mpsc::channel(MOST_WAITING);
        std::thread::Builder::new()
            .name("sqlite-writer".into())
            .spawn(|| serve(connection, orders))
            .or_internal()?;
        Ok(Self(sender))
    }

    pub async fn write(&self, body: Body) -> Result<Outcome> {
        let (job, replied) = job(body);
        self.0.send(Order::Write(job)).await.map_err(|_| Error::unavailable("the database is closed"))?;
        reply(replied).await
    }

    pub async fn close(&self) {
        let (closed, wait) = oneshot::channel();
        if self.0.send(Order::Close(closed)).await.is_ok() {
            let _ = wait.await;
        }
    }
}

pub(super) fn job(body: Body) -> (Job, oneshot::Receiver<Result<Outcome>>) {
    let (reply, replied) = oneshot::channel();
    let job: Job = Box::new(move |connection| {
        let after_commit = AfterCommit::default();
        let tx = Tx::new(Link::SqliteWriter(connection.clone()), after_commit.clone());
        // Statements on this connection never suspend, so one poll finishes a well-behaved body.
        let result = match catch_unwind(AssertUnwindSafe(|| body(tx).now_or_never())) {
            Ok(Some(result)) => result,
            Ok(None) => Err(Error::internal("a transaction waited for something other than the database")),
            Err(_) => Err(Error::internal("a transaction panicked")),
        };
        let keep = result.is_ok();
        let answer = move |committed: &Result<()>| {
            let result = committed.clone().and(result);
            if result.is_ok() {
                after_commit.run();
            }
            let _ = reply.send(result);
        };
        (keep, Box::new(answer))
    });
    (job, replied)
}

pub(super) async fn reply(replied: oneshot::Receiver<Result<Outcome>>) -> Result<Outcome> {
    replied.await.map_err(|_| Error::unavailable("the database could not begin a transaction"))?
}

fn serve(connection: Shared, mut orders: mpsc::Receiver<Order>) {
    let mut closing = None;
    while closing.is_none()
        && let Some(first) = orders.blocking_recv()
    {
        let waiting = std::iter::once(first).chain(std::iter::from_fn(|| orders.try_recv().ok()));
        let jobs = waiting.take(MOST_IN_A_COMMIT).map_while(|order| match order {
            Order::Write(job) => Some(job),
            Order::Close(closed) => {
                closing = Some(closed);
                None
            }
        });
        commit_and_answer(&connection, jobs);
    }
    drop(connection);
    closing.map(|closed| closed.send(()));
}

pub(super) fn commit_and_answer(connection: &Shared, jobs: impl Iterator<Item = Job>) {
    let mut answers = Vec::new();
    let committed = commit_together(connection, jobs, &mut answers);
    if let Err(error) = &committed {
        tracing::error!(%error, "a commit failed");
        let _ = connection.lock().run("ROLLBACK");
    }
    answers.into_iter().for_each(|answer| answer(&committed));
}

fn commit_together(
    connection: &Shared,
    jobs: impl Iterator<Item = Job>,
    answers: &mut Vec<Answer>,
) -> Result<()> {
    let run = |sql| connection.lock().run(sql);
    let mut jobs = jobs.peekable();
    if jobs.peek().is_none() {
        return Ok(());
    }
    run("BEGIN IMMEDIATE")?;
    for job in jobs {
        run("SAVEPOINT job")?;
        let (keep, answer) = job(connection);
        answers.push(answer);
        // After a full disk or an I/O error, SQLite undoes the whole batch by itself.
        if !connection.lock().in_transaction() {
            return Err(Error::unavailable("SQLite rolled back; the disk may be full"));
        }
        if !keep {
            run("ROLLBACK TO job")?;
        }
        run("RELEASE job")?;
    }
    run("COMMIT")
}
