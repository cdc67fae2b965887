//! `suanpan audit`

use std::process::ExitCode;

use anyhow::{Result, ensure};
use contracts::Empty;
use kernel::{Clock, Key};

use crate::{
    data_folder::DataFolder,
    options::Storage,
    wiring::{self, Surroundings},
};

pub async fn run(storage: Storage) -> Result<ExitCode> {
    let folder = DataFolder::new(storage.data.as_deref(), false);
    let file = folder.database();
    ensure!(
        storage.database.is_some() || file.exists(),
        "there is no shop at {}; give --data",
        file.display()
    );
    let store = wiring::open_store(&storage, &folder)?;
    store.check_migrated(&wiring::migrations()).await?;
    // The audit signs nothing and calls no provider.
    let key = Key::new(&rand::random::<[u8; 32]>());
    let surroundings = Surroundings { clock: Clock::System, key, sandbox: false, public_url: String::new() };
    let shop = wiring::assemble(store.clone(), &surroundings).await?;
    let report = shop.context.services.auditor().audit(Empty {}).await?;
    store.close().await;

    for problem in &report.problems {
        println!("{}: {}: {}", problem.kind, problem.subject, problem.detail);
    }
    match report.problems.len() {
        0 => println!("The books balance. Pending: {}.", report.pending),
        count => println!("The books do not balance. Problems: {count}. Pending: {}.", report.pending),
    }
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
