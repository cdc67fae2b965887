//! A query with optional filters. Each mix of filters is a statement of its own, with its own plan.

use kernel::Result;
use serde::de::DeserializeOwned;

use crate::{Db, Value};

pub struct Select {
    sql: String,
    params: Vec<Value<'static>>,
}

impl Select {
    /// `sql` ends before its `WHERE`.
    pub fn new(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), params: Vec::new() }
    }

    /// In `condition`, `$` stands for the value.
    pub fn and(&mut self, condition: &str, value: impl Into<Value<'static>>) {
        self.sql += if self.params.is_empty() { " WHERE " } else { " AND " };
        self.params.push(value.into());
        self.sql += &condition.replace('$', &format!("${}", self.params.len()));
    }

    pub fn and_maybe(&mut self, condition: &str, value: Option<impl Into<Value<'static>>>) {
        if let Some(value) = value {
            self.and(condition, value);
        }
    }

    /// The first `rows` rows whose `key` is below `before`, descending.
    pub async fn page<T: DeserializeOwned + Send>(
        mut self,
        db: &Db,
        key: &str,
        before: i64,
        rows: i64,
    ) -> Result<Vec<T>> {
        self.and(&format!("{key} < $"), before);
        self.params.push(rows.into());
        db.all(&format!("{} ORDER BY {key} DESC LIMIT ${}", self.sql, self.params.len()), self.params).await
    }
}
