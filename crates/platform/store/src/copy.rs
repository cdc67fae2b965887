//! Copying a whole database, as of one instant, into another of either kind.

use std::sync::mpsc;

use kernel::{Error, OrInternal, Result, refuse};

use crate::{
    Backend, Db, Migrations, Store, Value, params,
    row::{Cell, Row},
};

const MOST_PARAMETERS: usize = 2_000;
const MOST_BYTES_AT_ONCE: usize = 4 << 20;
/// A fact of a database whose copy has not finished.
const UNFINISHED: &str = "unfinished copy";

struct Table {
    name: String,
    columns: Vec<String>,
}

/// Rows of one table, with their values in one list.
struct Chunk {
    table: usize,
    values: Vec<Value<'static>>,
}

impl Store {
    /// Fills `target`, which must be empty or left by a copy that did not finish. Safe while this store is in use.
    /// `progress` hears of each table and number of rows copied. Returns the number of all rows.
    pub async fn copy_to(
        &self,
        target: &Store,
        owners: Vec<Migrations>,
        progress: impl Fn(&str, usize),
    ) -> Result<usize> {
        let steps = self.applied(&owners).await?;
        let tables = std::sync::Arc::new(target.prepare_for_copy(steps).await?);
        let (sender, chunks) = mpsc::sync_channel(4);
        let read = tables.clone();
        let reading = self.scan(async move |db| {
            for (position, table) in read.iter().enumerate() {
                read_table(&db, position, table, &sender).await?;
            }
            Ok(())
        });
        let writing = async {
            let (mut chunks, mut rows) = (chunks, 0);
            loop {
                let received =
                    tokio::task::spawn_blocking(move || (chunks.recv(), chunks)).await.or_internal()?;
                let Ok(Chunk { table, values }) = received.0 else { return Ok(rows) };
                let (table, count) = (&tables[table], values.len() / tables[table].columns.len());
                let sql = insert(table, count);
                target.write(move |tx| async move { tx.run(&sql, values).await }).await?;
                progress(&table.name, count);
                (chunks, rows) = (received.1, rows + count);
            }
        };
        let (read, written): (_, Result<usize>) = tokio::join!(reading, writing);
        let rows = written.and_then(|rows| read.map(|()| rows))?;
        target.forget(UNFINISHED).await.map(|()| rows)
    }

    pub async fn check_whole(&self) -> Result<()> {
        if self.fact(UNFINISHED).await?.is_some() {
            refuse!(
                InvalidInput,
                "This database is a copy that did not finish. Run the copy or the restore again.",
                "该数据库的复制尚未完成，请重新执行复制或恢复。"
            );
        }
        Ok(())
    }

    /// Leaves the tables there and empty, and returns them.
    async fn prepare_for_copy(&self, steps: Vec<Migrations>) -> Result<Vec<Table>> {
        let existing = self.tables().await?;
        let has_facts = existing.iter().any(|table| table.name == "store_facts");
        if !(existing.is_empty() || has_facts && self.fact(UNFINISHED).await?.is_some()) {
            refuse!(
                AlreadyExists,
                "The target database is not empty. Nothing was changed.",
                "目标数据库不为空，未做任何改动。"
            );
        }
        self.write(|tx| async move {
            crate::migrations::apply(&tx, steps).await?;
            tx.run(
                "INSERT INTO store_facts (name, value) VALUES ($1, '') ON CONFLICT DO NOTHING",
                params![UNFINISHED],
            )
            .await
        })
        .await?;
        let tables = self.tables().await?;
        let deletions: String = tables
            .iter()
            .map(|table| match &*table.name {
                "store_facts" => format!("DELETE FROM store_facts WHERE name <> '{UNFINISHED}';"),
                name => format!("DELETE FROM {name};"),
            })
            .collect();
        self.write(|tx| async move { tx.define(&deletions).await }).await.map(|()| tables)
    }

    async fn tables(&self) -> Result<Vec<Table>> {
        let sql = match self.backend {
            Backend::Postgres(_) => {
                "SELECT c.relname, a.attname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
                 WHERE c.relkind = 'r' AND c.relnamespace = CAST(current_schema() AS regnamespace)
                   AND a.attnum > 0 AND NOT a.attisdropped
                 ORDER BY c.relname, a.attnum"
            }
            _ => {
                "SELECT t.name, c.name FROM sqlite_schema t JOIN pragma_table_info(t.name) c
                 WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid"
            }
        };
        let columns: Vec<(String, String)> = self.all(sql, params![]).await?;
        let table = |columns: &[(String, String)]| Table {
            name: columns[0].0.clone(),
            columns: columns.iter().map(|(_, column)| format!("\"{column}\"")).collect(),
        };
        Ok(columns.chunk_by(|one, next| one.0 == next.0).map(table).collect())
    }
}

async fn read_table(db: &Db, position: usize, table: &Table, sender: &mpsc::SyncSender<Chunk>) -> Result<()> {
    let send = |values| {
        sender.send(Chunk { table: position, values }).map_err(|_| Error::unavailable("the copy stopped"))
    };
    let (mut values, mut bytes) = (Vec::new(), 0);
    let mut take = |row: &dyn Row| {
        for column in 0..row.width() {
            let (value, size) = match row.cell(column) {
                Cell::Null => (Value::Null, 0),
                Cell::Integer(number) => (number.into(), 0),
                Cell::Text(text) => (text.to_owned().into(), text.len()),
                Cell::Bytes(content) => (content.to_vec().into(), content.len()),
                Cell::Unsupported => {
                    return Err(Error::internal(format!("{} has a value of an unknown type", table.name)));
                }
            };
            values.push(value);
            bytes += size;
        }
        if values.len() >= MOST_PARAMETERS || bytes >= MOST_BYTES_AT_ONCE {
            bytes = 0;
            send(std::mem::take(&mut values))?;
        }
        Ok(())
    };
    db.query(&format!("SELECT {} FROM {}", table.columns.join(", "), table.name), &[], &mut take).await?;
    if values.is_empty() { Ok(()) } else { send(values) }
}

fn insert(table: &Table, rows: usize) -> String {
    let width = table.columns.len();
    let row = |row: usize| {
        (1..=width).map(|column| format!("${}", row * width + column)).collect::<Vec<_>>().join(", ")
    };
    let rows = (0..rows).map(row).collect::<Vec<_>>().join("), (");
    format!("INSERT INTO {} ({}) VALUES ({rows})", table.name, table.columns.join(", "))
}
