//! One SQLite connection, with its statements translated and prepared once.

use std::{path::Path, rc::Rc, time::Duration};

use kernel::{Error, Result};
use rusqlite::{
    ErrorCode, OpenFlags, Statement,
    types::{Null, ValueRef},
    vtab::array,
};

use tracing::Level;

use crate::{
    Value,
    db::OnRow,
    dialect,
    row::{Cell, Row},
};

const CACHED_STATEMENTS: usize = 512;
/// How long to wait for a command that is writing beside the server.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Connection {
    raw: rusqlite::Connection,
    translations: foldhash::HashMap<String, String>,
    explained: foldhash::HashSet<String>,
    /// Set while it serves work that is meant to read whole tables.
    pub(super) may_scan: bool,
}

impl Connection {
    pub(super) fn open(file: &Path, pragmas: &str) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_CREATE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let raw = rusqlite::Connection::open_with_flags(file, flags).map_err(fault)?;
        raw.busy_timeout(BUSY_TIMEOUT).map_err(fault)?;
        raw.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Without the planner's stability guarantee, SQLite prepares a statement again
        // whenever a parameter that its plan looked at is bound.
        raw.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map_err(fault)?;
        array::load_module(&raw).map_err(fault)?;
        raw.execute_batch(pragmas).map_err(fault)?;
        Ok(Self { raw, translations: Default::default(), explained: Default::default(), may_scan: false })
    }

    pub fn query(&mut self, sql: &str, params: &[Value<'_>], on_row: OnRow<'_>) -> Result<u64> {
        if !self.may_scan
            && tracing::enabled!(target: "query_plan", Level::DEBUG)
            && self.explained.insert(sql.into())
        {
            self.log_scans(sql);
        }
        let translated = match self.translations.get(sql) {
            Some(translated) => translated,
            None => &*self.translations.entry(sql.into()).or_insert(dialect::sqlite_statement(sql)),
        };
        let mut statement = self.raw.prepare_cached(translated).map_err(fault)?;
        if statement.parameter_count() != params.len() {
            return Err(Error::internal(format!("{} parameters for {sql}", params.len())));
        }
        for (position, value) in (1..).zip(params) {
            bind(&mut statement, position, value).map_err(fault)?;
        }
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next().map_err(fault)? {
            on_row(row)?;
        }
        Ok(self.raw.changes())
    }

    /// Names each table that a statement reads whole. A partial index holds only what is wanted.
    fn log_scans(&self, sql: &str) {
        let Ok(mut plan) =
            self.raw.prepare(&format!("EXPLAIN QUERY PLAN {}", dialect::sqlite_statement(sql)))
        else {
            return;
        };
        let steps: Vec<String> = plan.raw_query().mapped(|step| step.get("detail")).flatten().collect();
        let is_partial = |index: &str| {
            let sql = "SELECT 1 FROM sqlite_schema WHERE type = 'index' AND name = ?1 AND sql LIKE '%WHERE%'";
            self.raw.query_row(sql, [index], |_| Ok(())).is_ok()
        };
        for step in steps.iter().filter(|step| step.starts_with("SCAN ") || step.contains("AUTOMATIC")) {
            let words: Vec<_> = step.split(' ').collect();
            let is_subquery = ["CO-ROUTINE", "MATERIALIZE"]
                .iter()
                .any(|made| steps.contains(&format!("{made} {}", words[1])));
            let is_no_table = is_subquery || step.contains("VIRTUAL TABLE") || step.contains("CONSTANT ROW");
            if !is_no_table && !words.last().is_some_and(|index| is_partial(index)) {
                tracing::debug!(target: "query_plan", "a statement scans {step} in: {sql:?}");
            }
        }
    }

    pub(super) fn run(&mut self, sql: &str) -> Result<()> {
        self.query(sql, &[], &mut |_| Ok(())).map(drop)
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        self.raw.execute_batch(sql).map_err(fault)
    }

    pub(super) fn in_transaction(&self) -> bool {
        !self.raw.is_autocommit()
    }
}

fn bind(statement: &mut Statement<'_>, position: usize, value: &Value<'_>) -> rusqlite::Result<()> {
    fn list<T: Clone + Into<rusqlite::types::Value>>(items: &[T]) -> array::Array {
        Rc::new(items.iter().cloned().map(Into::into).collect())
    }
    match value {
        Value::Null => statement.raw_bind_parameter(position, Null),
        Value::Integer(number) => statement.raw_bind_parameter(position, number),
        Value::Text(text) => statement.raw_bind_parameter(position, &**text),
        Value::Bytes(bytes) => statement.raw_bind_parameter(position, &**bytes),
        Value::Integers(numbers) => statement.raw_bind_parameter(position, list(numbers)),
        Value::Texts(texts) => statement.raw_bind_parameter(position, list(texts)),
    }
}

impl Row for rusqlite::Row<'_> {
    fn width(&self) -> usize {
        self.as_ref().column_count()
    }

    fn name(&self, column: usize) -> &str {
        self.as_ref().column_name(column).unwrap_or_default()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        match self.get_ref(column) {
            Ok(ValueRef::Null) => Cell::Null,
            Ok(ValueRef::Integer(number)) => Cell::Integer(number),
            Ok(ValueRef::Text(text)) => str::from_utf8(text).map_or(Cell::Unsupported, Cell::Text),
            Ok(ValueRef::Blob(bytes)) => Cell::Bytes(bytes),
            Ok(ValueRef::Real(_)) | Err(_) => Cell::Unsupported,
        }
    }
}

fn fault(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            Error::unavailable(format!("SQLite: {error}"))
        }
        _ => Error::internal(format!("SQLite: {error}")),
    }
}
