//! Read connections. A keyed read takes microseconds, less than handing it to another thread,
//! so it runs on the caller's.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use kernel::Result;
use parking_lot::Mutex;

use super::Connection;
use crate::{Value, db::OnRow};

const PRAGMAS: &str = "PRAGMA query_only = ON; PRAGMA cache_size = -4096; PRAGMA temp_store = MEMORY;";

pub(crate) struct Readers {
    file: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Readers {
    pub(crate) fn new(file: &Path) -> Arc<Self> {
        Arc::new(Self { file: file.into(), idle: Mutex::default() })
    }

    fn take(&self) -> Result<Connection> {
        let idle = self.idle.lock().pop();
        idle.map_or_else(|| Connection::open(&self.file, PRAGMAS), Ok)
    }

    pub fn query(&self, sql: &str, params: &[Value<'_>], on_row: OnRow<'_>) -> Result<u64> {
        let mut connection = self.take()?;
        let result = connection.query(sql, params, on_row);
        self.idle.lock().push(connection);
        result
    }

    pub fn snapshot(self: Arc<Self>, may_scan: bool) -> Result<Snapshot> {
        let mut connection = self.take()?;
        connection.run("BEGIN")?;
        connection.may_scan = may_scan;
        Ok(Snapshot { connection: Mutex::new(Some(connection)), readers: self })
    }

    pub(super) fn close(&self) {
        self.idle.lock().clear();
    }
}

pub(crate) struct Snapshot {
    connection: Mutex<Option<Connection>>,
    readers: Arc<Readers>,
}

impl Snapshot {
    pub fn query(&self, sql: &str, params: &[Value<'_>], on_row: OnRow<'_>) -> Result<u64> {
        self.connection.lock().as_mut().expect("held until dropped").query(sql, params, on_row)
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        if let Some(mut connection) = self.connection.get_mut().take()
            && connection.run("COMMIT").is_ok()
        {
            connection.may_scan = false;
            self.readers.idle.lock().push(connection);
        }
    }
}
