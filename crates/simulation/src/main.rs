//! `simulate`: runs seeds of the simulation, and prints any that fails.

use std::{
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use clap::Parser;
use parking_lot::Mutex;
use suanpan_simulation::{Tally, run};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Trades at random under faults, then checks the books against an independent model.
#[derive(Parser)]
struct Options {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many seeds to run
    #[arg(long, default_value_t = 1)]
    seeds: u64,
}

fn main() -> ExitCode {
    let Options { seed, seeds } = Options::parse();
    let (next, end, total) = (AtomicU64::new(seed), seed + seeds, Mutex::new(Tally::default()));
    let work = || {
        loop {
            let seed = next.fetch_add(1, Relaxed);
            if seed >= end {
                return true;
            }
            match run(seed) {
                Ok(tally) => total.lock().add(tally),
                Err(failure) => {
                    next.store(end, Relaxed);
                    eprintln!("{failure}");
                    return false;
                }
            }
        }
    };
    let passed = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        threads.into_iter().all(|thread| thread.join().unwrap_or(false))
    });
    if !passed {
        return ExitCode::FAILURE;
    }
    println!("{seeds} seeds passed.\n{}", total.lock());
    ExitCode::SUCCESS
}
