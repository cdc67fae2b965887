//! Ids and order numbers: a microsecond and the number of the process that made them.
//!
//! They sort by time, so tables grow at one end and lists page by id. They hold no counter,
//! so two order numbers say nothing about how many orders lie between them.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use crate::Clock;

const PROCESS_BITS: u32 = 10;
/// 2023-01-01T00:00:00Z. Ids have 18 digits until late 2053, and fit 63 bits for 285 years.
const EPOCH_MICROS: i64 = 1_672_531_200_000_000;

#[derive(Clone, Debug)]
pub struct Ids {
    clock: Clock,
    process: i64,
    last_micros: Arc<AtomicI64>,
}

impl Ids {
    /// `process` must differ between the processes that share a database.
    pub fn new(clock: Clock, process: i64) -> Self {
        Self { clock, process: process % (1 << PROCESS_BITS), last_micros: Arc::default() }
    }

    pub fn next(&self) -> i64 {
        let now = self.clock.now_micros() - EPOCH_MICROS;
        self.last_micros.fetch_max(now, Relaxed);
        self.last_micros.fetch_add(1, Relaxed) << PROCESS_BITS | self.process
    }

    /// The lowest id that can be made at an instant.
    pub fn first_at(at: i64) -> i64 {
        (at * 1_000 - EPOCH_MICROS).saturating_mul(1 << PROCESS_BITS)
    }

    pub fn made_at(id: i64) -> i64 {
        ((id >> PROCESS_BITS) + EPOCH_MICROS) / 1_000
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn ids_rise_and_never_repeat_across_processes() {
        let (one, other) = (Ids::new(Clock::System, 1), Ids::new(Clock::System, 2));
        let pairs: Vec<_> = (0..50_000).map(|_| [one.next(), other.next()]).collect();
        assert!(pairs.is_sorted_by(|earlier, later| earlier[0] < later[0]));
        assert_eq!(pairs.iter().flatten().collect::<HashSet<_>>().len(), 100_000);
    }

    #[test]
    fn an_id_tells_when_it_was_made() {
        let before = Clock::System.now();
        let id = Ids::new(Clock::System, 7).next();
        assert!(Ids::first_at(before) <= id);
        assert!((before..=Clock::System.now()).contains(&Ids::made_at(id)));
    }
}
