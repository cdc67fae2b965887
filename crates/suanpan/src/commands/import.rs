//! `suanpan import`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use contracts::*;
use kernel::limits;
use serde_json::json;

use super::{
    audit_log::{ACTOR, logged},
    progress::importing,
};
use crate::{options::Access, wiring};

#[derive(Subcommand)]
pub enum Import {
    /// Add and update products, all or none. Exits 1 if it skipped bad rows, or a dry run found some
    Products {
        /// CSV or XLSX: a row for each SKU, with the columns of Suanpan's export or Shopify's
        file: PathBuf,
        /// Report what would happen, with the bad rows, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Also set the stock on hand of SKUs that exist
        #[arg(long)]
        stocktake: bool,
        /// Import the good rows although some are bad
        #[arg(long)]
        skip_bad_rows: bool,
        #[command(flatten)]
        access: Access,
    },
}

pub(super) fn read_upload(file: &Path) -> Result<Vec<u8>> {
    let name = || file.display().to_string();
    let size = std::fs::metadata(file).with_context(name)?.len();
    ensure!(
        size <= limits::UPLOAD_BYTES as u64,
        "{} is larger than {} MiB",
        name(),
        limits::UPLOAD_BYTES >> 20
    );
    std::fs::read(file).with_context(name)
}

pub async fn import(
    Import::Products { file, dry_run, stocktake, skip_bad_rows, access }: Import,
) -> Result<ExitCode> {
    let (content, services) = (read_upload(&file)?, wiring::reach(&access).await?);
    let files = services.product_files();
    let Ref { id } = files.upload_product_file(Upload { content }).await?;
    let progress = async || files.get_import_progress(Ref { id }).await.ok().map(|it| (it.done, it.total));
    let import = ProductImport { id, staff: ACTOR.into(), dry_run, stocktake, skip_bad_rows };
    let import = importing(&file, files.import_products(import), progress);
    let detail =
        json!({"file": file.to_string_lossy(), "stocktake": stocktake, "skip_bad_rows": skip_bad_rows});
    let report =
        if dry_run { import.await? } else { logged(&services, "import products", detail, import).await? };
    print(&report);
    Ok(if report.bad_rows == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(report: &ProductImportReport) {
    for problem in &report.problems {
        println!("Line {}: {}", problem.line, problem.detail);
    }
    if !report.ignored_columns.is_empty() {
        println!("Columns not read: {}.", report.ignored_columns.join(", "));
    }
    println!(
        "Products new: {}, changed: {}. SKUs new: {}, changed: {}, unchanged: {}. Bad rows: {}.",
        report.new_products,
        report.changed_products,
        report.new_skus,
        report.changed_skus,
        report.unchanged_skus,
        report.bad_rows
    );
    if !report.applied {
        println!("Nothing was changed.");
    }
}
