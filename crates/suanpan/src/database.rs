//! Opening the shop's database, and what it records about how it may be run.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use backon::{ConstantBuilder, Retryable};
use contracts::Service;
use kernel::{Code, Key};
use store::Store;

use crate::{
    data_folder::DataFolder,
    options::{Serve, Storage},
    wiring,
};

pub const USES_BROKER: &str = "uses broker";

fn open(storage: &Storage, folder: &DataFolder) -> Result<Store> {
    let file = folder.database();
    match &storage.database {
        Some(url) => {
            Ok(Store::postgres(url, storage.database_connections.into(), storage.ca_file.as_deref())?)
        }
        None => Store::sqlite(&file).with_context(|| format!("opening {}", file.display())),
    }
}

/// For commands, which create nothing and change no table.
pub async fn open_existing(storage: &Storage) -> Result<Store> {
    let folder = DataFolder::new(storage.data.as_deref(), false);
    let file = folder.database();
    ensure!(
        storage.database.is_some() || file.exists(),
        "there is no shop at {}; give --data",
        file.display()
    );
    let store = open(storage, &folder)?;
    store.check_migrated(&wiring::migrations(&Service::ALL)).await?;
    store.check_whole().await?;
    Ok(store)
}

pub async fn open_to_serve(options: &Serve, folder: &DataFolder) -> Result<Store> {
    let store = open(&options.access.storage, folder)?;
    patiently("the database", || store.migrate(wiring::migrations(&options.hosted()))).await?;
    store.check_whole().await?;
    // Play money must never meet real goods.
    let mode = if options.is_sandbox() { "sandbox" } else { "live" };
    match (store.stamp("mode", mode.into()).await?.as_str(), mode) {
        ("sandbox", "live") => {
            bail!("this database is a sandbox shop's. Add --sandbox, or go live with a new database")
        }
        ("live", "sandbox") => {
            bail!("this database is a live shop's. Leave out --sandbox and --demo, or use a new database")
        }
        _ => {}
    }
    if options.broker.is_some() {
        store.stamp(USES_BROKER, "yes".into()).await?;
    } else if store.fact(USES_BROKER).await?.is_some() {
        bail!(
            "this shop's messages may be waiting in RabbitMQ. Give --broker, or run `suanpan leave-broker` first"
        );
    }
    Ok(store)
}

/// Processes that share a database share its key. Those that do not have the cluster secret.
pub async fn signing_key(store: &Store) -> Result<Key> {
    Ok(Key::new(store.stamp("signing key", hex::encode(rand::random::<[u8; 32]>())).await?.as_bytes()))
}

/// Waits two minutes for something that may still be starting.
pub async fn patiently<T, F: Future<Output = kernel::Result<T>>>(
    what: &str,
    attempt: impl FnMut() -> F,
) -> Result<T> {
    let pauses = ConstantBuilder::new().with_delay(Duration::from_millis(500)).with_max_times(240);
    let waited = attempt.retry(pauses).when(|error| error.code() == Code::Unavailable);
    Ok(waited.notify(|error, _| tracing::warn!(%error, "waiting for {what}")).await?)
}
