//! `suanpan records`

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use contracts::{BookChanges, BookImport, Empty};
use serde_json::json;

use super::{audit_log::logged, import::read_upload, progress::importing};
use crate::{options::Access, wiring};

#[derive(Subcommand)]
pub enum Records {
    /// Write a file's orders into a book, all or none. An order in the file replaces that order whole
    Import {
        /// CSV or XLSX: a row for each record, with the columns ID and BianHaoID
        file: PathBuf,
        /// A new name creates the book
        #[arg(long, value_name = "NAME")]
        book: String,
        #[command(flatten)]
        access: Access,
    },
}

pub async fn records(Records::Import { file, book, access }: Records) -> Result<()> {
    let import = BookImport { book: book.clone(), file: read_upload(&file)? };
    let services = wiring::reach(&access).await?;
    let progress = async || {
        let books = services.record_books().list_books(Empty {}).await.ok()?;
        books.items.iter().find(|it| it.name == book).map(|it| (it.staged, it.to_stage))
    };
    let import = importing(&file, services.record_books().import_book(import), progress);
    let detail = json!({"file": file.to_string_lossy(), "book": book});
    let BookChanges { orders, added, updated, removed, unchanged } =
        logged(&services, "records import", detail, import).await?;
    println!(
        "Orders: {orders}. Records added: {added}, updated: {updated}, removed: {removed}, unchanged: {unchanged}."
    );
    Ok(())
}
