//! Starts a release build on loopback, seeds it, and drives it over HTTP.
//! A run counts only if the consumers kept up and the books balance.

mod catalogue;
mod commands;
mod crowded;
mod faults;
mod large;
mod measure;
mod records;
mod sizes;
mod soak;
mod workloads;

use std::{path::PathBuf, time::Duration};

use clap::{Parser, ValueEnum};
use testkit::{Setup, Shape};
use workloads::{Fixture, Loop};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures Suanpan, and prints a line of JSON for each workload. Build it first with `cargo build --release`.
#[derive(Parser)]
struct Options {
    #[arg(required = true)]
    workloads: Vec<Workload>,
    /// sqlite, postgres or split. Any but the first needs `scripts/with-servers`
    #[arg(long, default_value = "sqlite")]
    shape: Shape,
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=1000))]
    shoppers: u16,
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..=3600))]
    seconds: u16,
    #[arg(long, default_value_t = 3)]
    warmup: u8,
    /// Begin with this many orders, and a tenth as many SKUs and members. Not on the split shape
    #[arg(long, value_parser = clap::value_parser!(i64).range(10_000..))]
    orders: Option<i64>,
    /// Keep the shop that --orders fills in this SQLite file, or begin from it if it is there
    #[arg(long, value_name = "FILE", requires = "orders", conflicts_with = "shape")]
    keep: Option<PathBuf>,
    /// For `soak`
    #[arg(long, default_value_t = 20)]
    minutes: u16,
    /// For `records`
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(i64).range(100..))]
    records: i64,
    /// For `faults`
    #[arg(long, default_value_t = 100)]
    faults: u32,
    #[arg(long, default_value = "target/release/suanpan")]
    program: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// Read a random product
    Browse,
    /// Read a random product's page
    Page,
    /// Read a random product from its service. It needs --shape split
    Grpc,
    /// Import, search and export 100,000 SKUs
    Catalogue,
    /// Download a one-page invoice and a 600-line one
    Invoice,
    /// Two cart adds, submit, prepare, pay
    Purchase,
    /// The same purchase through the pages
    Checkout,
    /// Purchases beside floods of PDFs, password hashes and imports
    Crowded,
    /// Everyone buys one unit of the same SKU
    Hot,
    /// The same, in a flash sale
    Flash,
    /// Claim a coupon, then purchase with it and with points
    Discounted,
    /// Purchase, ask for a refund of one line, and have it approved
    Refund,
    /// Preview, submit and add to the cart, with 1 to 1,000 lines
    Lines,
    /// Every list, search and detail, and the audit. It needs --orders
    Reads,
    /// The audit, backup and restore commands. Not on the split shape
    Commands,
    /// From start to the first answer, and idle memory
    Startup,
    /// Purchases for a long time
    Soak,
    /// The feed and snapshots of a large book, and a first printing sync of it
    Records,
    /// Kill processes, crash servers and fill the disk under load, then look for losses
    Faults,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let options = Options::parse();
    let setup = || Setup {
        shape: options.shape,
        movable_clock: false,
        checks_plans: false,
        ..Setup::new(&options.program)
    };
    let mut shared = None;
    for &workload in &options.workloads {
        if let Workload::Faults = workload {
            println!("{}", faults::run(setup(), options.faults).await);
            continue;
        }
        if let Workload::Records = workload {
            println!("{}", records::run(setup, options.records).await);
            continue;
        }
        let (shop, fixture) = match &mut shared {
            Some(shared) => shared,
            None => {
                let mut shop = setup().lay_out().await;
                options.orders.inspect(|orders| large::fill(&shop, *orders, options.keep.as_deref()));
                shop.start().await;
                shop.log_in().await;
                let fixture = Fixture::seed(&shop, options.shoppers.into()).await;
                shared.insert((shop, fixture))
            }
        };
        let repeat = async |work| {
            measure::drive(shop, fixture, work, Duration::from_secs(options.warmup.into())).await;
            measure::run(shop, fixture, work, Duration::from_secs(options.seconds.into())).await
        };
        let figures = match workload {
            Workload::Browse => repeat(Loop::Browse).await,
            Workload::Page => repeat(Loop::Page).await,
            Workload::Grpc => repeat(Loop::Grpc).await,
            Workload::Checkout => repeat(Loop::Checkout).await,
            Workload::Crowded => {
                crowded::run(shop, fixture, Duration::from_secs(options.seconds.into())).await
            }
            Workload::Commands => commands::run(shop).await,
            Workload::Catalogue => catalogue::run(shop).await,
            Workload::Invoice => sizes::invoices(shop, fixture).await,
            Workload::Purchase => repeat(Loop::Purchase).await,
            Workload::Hot => repeat(Loop::Hot).await,
            Workload::Flash => repeat(Loop::Flash).await,
            Workload::Discounted => repeat(Loop::Discounted).await,
            Workload::Refund => repeat(Loop::Refund).await,
            Workload::Lines => sizes::lines(fixture).await,
            Workload::Reads => large::reads(shop).await,
            Workload::Startup => sizes::startup(shop).await,
            Workload::Soak => soak::run(shop, fixture, options.minutes).await,
            Workload::Faults | Workload::Records => unreachable!("it has a shop of its own"),
        };
        println!("{figures}");
    }
}
