//! Starts a release build on loopback, seeds it, and drives it over HTTP in a closed loop.
//! A run counts only if the consumers kept up and the books balance.

mod measure;
mod workloads;

use std::{path::PathBuf, time::Duration};

use clap::Parser;
use testkit::{Setup, Shape};
use workloads::{Fixture, Workload};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures Suanpan. Build it first with `cargo build --release`.
#[derive(Parser)]
struct Options {
    #[arg(required = true)]
    workloads: Vec<Workload>,
    /// Any but `sqlite` needs `scripts/with-servers`
    #[arg(long, default_value = "sqlite")]
    shape: Shape,
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=1000))]
    shoppers: u16,
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..=3600))]
    seconds: u16,
    #[arg(long, default_value_t = 3)]
    warmup: u8,
    #[arg(long, default_value = "target/release/suanpan")]
    program: PathBuf,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let options = Options::parse();
    let shop =
        Setup { shape: options.shape, movable_clock: false, ..Setup::new(options.program) }.start().await;
    let fixture = Fixture::seed(&shop, options.shoppers.into()).await;
    for workload in options.workloads {
        measure::run(&shop, &fixture, workload, Duration::from_secs(options.warmup.into())).await;
        println!(
            "{}",
            measure::run(&shop, &fixture, workload, Duration::from_secs(options.seconds.into())).await
        );
    }
}
