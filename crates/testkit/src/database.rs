//! A service's database, opened behind its back to break or corrupt it.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use store::Store;

use crate::unique;

/// Creating and dropping a database costs far more than emptying one.
static EMPTIED: Mutex<Vec<Database>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(String),
}

impl Database {
    pub fn sqlite_in(folder: &Path) -> Self {
        Self::Sqlite(folder.join("suanpan.db"))
    }

    /// An empty one on a server.
    pub async fn new_postgres(server: &str) -> Self {
        if let Some(emptied) = is_shared(server).then(|| EMPTIED.lock().pop()).flatten() {
            return emptied;
        }
        let name = format!("shop_{}", unique());
        administer(server, &format!("CREATE DATABASE {name}")).await;
        Self::Postgres(format!("{server}/{name}"))
    }

    pub(crate) async fn give_back(&self) {
        let Self::Postgres(url) = self else { return };
        let (server, name) = url.rsplit_once('/').unwrap();
        if is_shared(server) {
            let end_sessions = "SELECT COUNT(pg_terminate_backend(pid)) FROM pg_stat_activity";
            administer(
                server,
                &format!("{end_sessions} WHERE datname = '{name}' AND backend_type = 'client backend'"),
            )
            .await;
            self.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public").await;
            EMPTIED.lock().push(self.clone());
        }
    }

    pub fn args(&self) -> Vec<String> {
        match self {
            Self::Sqlite(_) => Vec::new(),
            Self::Postgres(url) => vec!["--database".into(), url.clone()],
        }
    }

    pub fn open(&self) -> Store {
        match self {
            Self::Sqlite(file) => Store::sqlite(file).unwrap(),
            Self::Postgres(url) => Store::postgres(url, 8, None).unwrap(),
        }
    }

    pub async fn run(&self, script: &str) {
        let (store, script) = (self.open(), script.to_owned());
        store.write(|tx| async move { tx.define(&script).await }).await.unwrap();
        store.close().await;
    }

    pub async fn rows<T: DeserializeOwned + Send>(&self, sql: &str) -> Vec<T> {
        let store = self.open();
        let rows = store.all(sql, Vec::new()).await.unwrap();
        store.close().await;
        rows
    }

    pub async fn count(&self, rows: &str) -> i64 {
        self.rows(&format!("SELECT COUNT(*) FROM {rows}")).await[0]
    }

    /// Makes a change such as `UPDATE ON orders` fail whenever `condition` holds of `NEW`, until [`Self::mend`].
    pub async fn break_on(&self, change: &str, condition: &str) {
        self.run(&match self {
            Self::Sqlite(_) => format!(
                "CREATE TRIGGER fault BEFORE {change} WHEN {condition} BEGIN SELECT RAISE(ABORT, 'planted fault'); END"
            ),
            Self::Postgres(_) => format!(
                "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''planted fault''; END';
                 CREATE TRIGGER fault BEFORE {change} FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION fault()"
            ),
        })
        .await;
    }

    pub async fn mend(&self) {
        self.run(if let Self::Sqlite(_) = self {
            "DROP TRIGGER fault"
        } else {
            "DROP FUNCTION fault CASCADE"
        })
        .await;
    }
}

/// Any other server belongs to one test, and goes with it.
fn is_shared(server: &str) -> bool {
    std::env::var("SUANPAN_TEST_POSTGRES").is_ok_and(|shared| shared == server)
}

/// For statements that cannot run in a transaction.
async fn administer(server: &str, sql: &str) {
    let store = Store::postgres(&format!("{server}/postgres"), 1, None).unwrap();
    store.all::<i64>(sql, Vec::new()).await.unwrap();
}
