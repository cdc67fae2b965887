//! Everything that is spelled differently for the two databases.
//!
//! | Written | PostgreSQL | SQLite |
//! |---|---|---|
//! | `$2` | the same | `?2`, since it would number `$2` by first appearance |
//! | `= ANY($1)` | the same, behind a subquery | `IN rarray(?1)` |
//! | `FOR UPDATE` | the same | left out: there is one writer |
//! | `BIGINT` in a schema | the same | `INTEGER`, so that a primary key is the row id |
//! | `BYTEA` | the same | `BLOB` |
//! | `TEXT` in a schema | `TEXT COLLATE "C"`, to sort by bytes too | the same |
//! | `WITHOUT ROWID` | left out | the same |

pub(crate) fn sqlite_statement(sql: &str) -> String {
    sql.replace("= ANY(", "IN rarray(").replace("FOR UPDATE", "").replace('$', "?")
}

pub(crate) fn sqlite_schema(sql: &str) -> String {
    sql.replace("BIGINT", "INTEGER").replace("BYTEA", "BLOB")
}

pub(crate) fn postgres_schema(sql: &str) -> String {
    sql.replace(" WITHOUT ROWID", "").replace(" TEXT", " TEXT COLLATE \"C\"")
}
