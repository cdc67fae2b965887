//! How PostgreSQL plans our statements.
//!
//! Outside a scan, every statement has an index to use. Left to itself, the planner would read a table whole
//! while it is small, keep that plan as it grows, and plan a statement with a list anew on every call.

use std::borrow::Cow;

use deadpool_postgres::{Hook, HookError};

use crate::Value;

/// A bitmap scan is off too, since it never marks an index's dead entries, and queues have many.
const SESSION: &str = "
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET jit = off";

pub(super) const BEGIN_SCAN: &str = "
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL enable_seqscan = DEFAULT;
    SET LOCAL enable_bitmapscan = DEFAULT;
    SET LOCAL enable_hashjoin = DEFAULT;
    SET LOCAL enable_mergejoin = DEFAULT";

pub(super) fn on_connecting() -> Hook {
    Hook::async_fn(|client, _| {
        Box::pin(async { client.batch_execute(SESSION).await.map_err(HookError::Backend) })
    })
}

/// Puts each list behind a subquery. The planner then cannot see its length, and keeps one plan for all.
pub(super) fn with_lists_hidden<'a>(sql: &'a str, params: &[Value<'_>]) -> Cow<'a, str> {
    (1..).zip(params).fold(sql.into(), |sql, (number, value)| {
        let list = match value {
            Value::Integers(_) => "BIGINT[]",
            Value::Texts(_) => "TEXT[]",
            _ => return sql,
        };
        sql.replace(&format!("ANY(${number})"), &format!("ANY((SELECT ${number}::{list})::{list})")).into()
    })
}
