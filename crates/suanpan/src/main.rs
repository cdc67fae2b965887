//! The `suanpan` command: options, wiring, and nothing that a shop would call business.

mod audit;
mod data_folder;
mod demo;
mod options;
mod serve;
mod wiring;

use std::{io::IsTerminal, process::ExitCode};

use options::Command;
use tracing_subscriber::EnvFilter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    run().await.unwrap_or_else(|error| {
        eprintln!("suanpan: {error:#}");
        // 1 is kept for "the books do not balance".
        ExitCode::from(2)
    })
}

async fn run() -> anyhow::Result<ExitCode> {
    let cli = options::parse()?;
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_new(&cli.log)?)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .init();
    match cli.command {
        Command::Serve(options) => serve::run(options).await.map(|()| ExitCode::SUCCESS),
        Command::Audit(options) => audit::run(options).await,
    }
}
