//! Values on their way to and from PostgreSQL.

use std::error::Error;

use bytes::BytesMut;
use deadpool_postgres::ClientWrapper;
use futures_util::TryStreamExt;
use kernel::Result;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use super::{fault, planning::with_lists_hidden};
use crate::{
    Value,
    db::OnRow,
    row::{Cell, Row},
};

type Converted<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub(super) async fn query(
    client: &ClientWrapper,
    sql: &str,
    params: &[Value<'_>],
    on_row: OnRow<'_>,
) -> Result<u64> {
    let statement = client.prepare_cached(&with_lists_hidden(sql, params)).await.map_err(fault)?;
    let mut rows = std::pin::pin!(client.query_raw(&statement, params).await.map_err(fault)?);
    while let Some(row) = rows.try_next().await.map_err(fault)? {
        on_row(&row)?;
    }
    Ok(rows.rows_affected().unwrap_or(0))
}

impl ToSql for Value<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) if *wanted == Type::BOOL => (*number != 0).to_sql(wanted, out),
            Self::Integer(number) => number.to_sql_checked(wanted, out),
            Self::Text(text) => text.to_sql_checked(wanted, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(wanted, out),
            Self::Integers(numbers) => (&**numbers).to_sql_checked(wanted, out),
            Self::Texts(texts) => (&**texts).to_sql_checked(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Cell<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Converted<Self> {
        Ok(match *kind {
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::INT4 => Self::Integer(i32::from_sql(kind, raw)?.into()),
            Type::BOOL => Self::Integer(bool::from_sql(kind, raw)?.into()),
            Type::TEXT | Type::NAME => Self::Text(str::from_utf8(raw)?),
            Type::BYTEA => Self::Bytes(raw),
            _ => Self::Unsupported,
        })
    }

    fn from_sql_null(_: &Type) -> Converted<Self> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

impl Row for tokio_postgres::Row {
    fn width(&self) -> usize {
        self.len()
    }

    fn name(&self, column: usize) -> &str {
        self.columns()[column].name()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.try_get(column).unwrap_or(Cell::Unsupported)
    }
}
