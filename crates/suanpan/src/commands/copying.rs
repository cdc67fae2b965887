//! `suanpan backup`, `restore` and `copy`. Each copies every table as of one instant, and a backup is a
//! SQLite file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use contracts::{Service, Since};
use indicatif::{ProgressBar, ProgressStyle};
use kernel::{Clock, time::DAY};
use store::Store;

use crate::{
    data_folder::{DataFolder, private_file},
    database,
    options::Storage,
    wiring,
};

pub async fn backup(storage: &Storage, file: &Path) -> Result<()> {
    let source = database::open_existing(storage).await?;
    into_file(&source, file, async |_| Ok(())).await
}

pub async fn restore(storage: &Storage, file: &Path) -> Result<()> {
    ensure!(file.is_file(), "there is no file {}", file.display());
    let source = Store::sqlite_to_read(file);
    if let Some(url) = &storage.database {
        let target = postgres(storage, url)?;
        copy_rows(&source, &target).await?;
        return make_up_for_the_broker(&target).await;
    }
    let folder = DataFolder::new(storage.data.as_deref(), false);
    let _claim = folder.claim_for_one_server()?;
    into_file(&source, &folder.database(), make_up_for_the_broker).await
}

pub async fn copy(storage: &Storage, to: &str) -> Result<()> {
    let source = database::open_existing(storage).await?;
    let folder = DataFolder::new(storage.data.as_deref(), false);
    let _claim = storage
        .database
        .is_none()
        .then(|| folder.claim_for_one_server())
        .transpose()
        .context("stop the shop first, or what it sells during the copy would be left behind")?;
    copy_rows(&source, &postgres(storage, to)?).await
}

fn postgres(storage: &Storage, url: &str) -> Result<Store> {
    Ok(Store::postgres(url, 2, storage.ca_file.as_deref())?)
}

/// The file appears only when it is whole, and never replaces another.
async fn into_file(
    source: &Store,
    file: &Path,
    finish: impl AsyncFnOnce(&Store) -> Result<()>,
) -> Result<()> {
    let is_free = file.metadata().map_or(true, |file| file.len() == 0);
    ensure!(is_free, "{} already exists. Nothing was changed", file.display());
    let draft = PathBuf::from(format!("{}.partial", file.display()));
    private_file(&draft)?.set_len(0)?;
    let target = Store::sqlite(&draft)?;
    let copied = async {
        copy_rows(source, &target).await?;
        finish(&target).await
    }
    .await;
    target.close().await;
    copied.inspect_err(|_| drop(std::fs::remove_file(&draft)))?;
    ensure!(
        !Path::new(&format!("{}-wal", draft.display())).exists(),
        "{} could not be written whole",
        draft.display()
    );
    std::fs::rename(&draft, file)?;
    #[cfg(unix)]
    std::fs::File::open(file.canonicalize()?.parent().context("a file has a folder")?)?.sync_all()?;
    Ok(())
}

async fn copy_rows(source: &Store, target: &Store) -> Result<()> {
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{spinner} {human_pos} rows, {elapsed}: {msg}")?);
    let progress = |table: &str, rows: usize| {
        bar.set_message(table.to_owned());
        bar.inc(rows as u64);
    };
    let rows = source.copy_to(target, wiring::migrations(&Service::ALL), progress).await?;
    bar.finish_and_clear();
    println!("Rows copied: {rows}.");
    Ok(())
}

/// A backup lacks the messages that were in RabbitMQ. Sweeps cover all of them but the changes of orders.
async fn make_up_for_the_broker(store: &Store) -> Result<()> {
    if store.fact(database::USES_BROKER).await?.is_none() {
        return Ok(());
    }
    store.migrate(wiring::migrations(&Service::ALL)).await?;
    let services = wiring::on_store(store.clone()).await?;
    let newest =
        services.orders().list_all_orders(contracts::PageQuery { cursor: None, limit: Some(1) }).await?;
    let since_at = newest.items.first().map_or(Clock::System.now(), |order| order.created_at) - 7 * DAY;
    services.orders().announce_again(Since { since_at }).await?;
    store.forget(database::USES_BROKER).await?;
    println!(
        "This shop used RabbitMQ. If it will again, delete its queues first: their messages are newer than the backup."
    );
    Ok(())
}
