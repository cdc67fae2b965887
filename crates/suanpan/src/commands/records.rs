//! `suanpan records`

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use clap::Subcommand;
use contracts::{BookChanges, BookImport, Empty};
use indicatif::ProgressBar;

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

/// On standard error, and only if that is a terminal.
pub(super) fn spinner(message: String) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

pub async fn records(Records::Import { file, book, access }: Records) -> Result<()> {
    let name = || file.display().to_string();
    let import = BookImport { book: book.clone(), file: super::import::read_upload(&file)? };
    let (services, spinner) = (wiring::reach(&access).await?, spinner(format!("Reading {}", name())));
    let watch = async {
        loop {
            tokio::time::sleep(Duration::from_millis(250)).await;
            let books = services.record_books().list_books(Empty {}).await.unwrap_or_default();
            if let Some(book) = books.items.iter().find(|it| it.name == book && it.to_stage > 0) {
                spinner.set_message(format!("Writing: {}%", 100 * book.staged / book.to_stage));
            }
        }
    };
    let BookChanges { orders, added, updated, removed, unchanged } = tokio::select! {
        changes = services.record_books().import_book(import) => changes.with_context(name)?,
        never = watch => never,
    };
    spinner.finish_and_clear();
    println!(
        "Orders: {orders}. Records added: {added}, updated: {updated}, removed: {removed}, unchanged: {unchanged}."
    );
    Ok(())
}
