//! A seeded simulation over the real services, on one thread, a database in memory and a clock of its own.
//!
//! Shoppers, staff, a provider and a carrier act at random while everything between them fails. Then the faults
//! stop and time passes. The audit must be clean, and a model that shares no code with the services must agree.

mod actions;
mod broker;
mod carrier;
mod chance;
mod model;
mod network;
mod provider;
mod world;

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
pub use chance::Tally;
use contracts::Empty;
use kernel::time::{DAY, HOUR, MINUTE, SECOND};
use world::World;

const TICKS: usize = 1_200;

/// The same seed always does the same. Returns how often each thing happened.
pub fn run(seed: u64) -> Result<Tally> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        let world = World::new(seed).await?;
        storm(&world).await;
        calm(&world).await?;
        model::check(&world).await.map(|()| world.dismantle())
    });
    outcome.map_err(|error| anyhow!("Seed {seed} failed: {error:#}\nReplay it with: simulate --seed {seed}"))
}

async fn storm(world: &Arc<World>) {
    let chance = &world.chance;
    chance.start_faults();
    for _ in 0..TICKS {
        let world = world.clone();
        match chance.below(100) {
            0..14 => drop(tokio::spawn(actions::act(world))),
            14..40 => drop(tokio::spawn(broker::turn(world))),
            40..42 => {
                let sweep = chance.below(world.workers.sweep_count());
                tokio::spawn(async move { world.workers.run_sweep(sweep).await });
            }
            _ => {}
        }
        chance.pass(match chance.below(1_000) {
            0 => 4 * DAY,
            1..5 => 20 * MINUTE,
            5..25 => 12 * SECOND,
            _ => 10,
        });
        tokio::task::yield_now().await;
    }
    chance.stop_faults();
}

/// Lets late calls arrive, and then every deadline pass.
async fn calm(world: &Arc<World>) -> Result<()> {
    for _ in 0..60 {
        world.chance.pass(10 * SECOND);
        tokio::task::yield_now().await;
    }
    actions::repeat_visits(world).await?;
    for pause in [HOUR, HOUR, 11 * DAY, HOUR] {
        world.chance.pass(pause);
        broker::drain(world).await?;
        for sweep in 0..world.workers.sweep_count() {
            world.workers.run_sweep(sweep).await?;
        }
        broker::drain(world).await?;
    }
    world.chance.pass(HOUR);
    let report = world.services.auditor().audit(Empty {}).await?;
    ensure!(report.ok && report.pending == 0, "the audit says {report:#?}");
    let failures = world.services.sweep_failures().await?.items;
    ensure!(failures.is_empty(), "sweeps still fail: {failures:#?}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_books_balance_under_faults() {
        let mut total = Tally::default();
        (0..36).for_each(|seed| total.add(run(seed).unwrap_or_else(|failure| panic!("{failure}"))));
        for reached in
            ["order: completed", "case: completed", "payment: surplus", "fault: crash", "fault: late call"]
        {
            assert!(total.to_string().contains(reached), "no seed reached {reached}:\n{total}");
        }
    }

    #[test]
    fn a_seed_repeats_exactly() {
        for seed in 7..10 {
            assert_eq!(run(seed).unwrap().to_string(), run(seed).unwrap().to_string());
        }
    }
}
