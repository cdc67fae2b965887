//! The only source of time and of randomness.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use kernel::{Clock, Error, ManualTime, Result};
use parking_lot::Mutex;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// 2027-01-01T04:00:00Z
const BEGINNING: i64 = 1_798_776_000_000;

pub struct Chance {
    random: Mutex<Xoshiro256PlusPlus>,
    time: Arc<ManualTime>,
    /// In a thousand. Each seed has its own weather.
    fault_rate: AtomicUsize,
    pub tally: Mutex<Tally>,
}

impl Chance {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Mutex::new(Xoshiro256PlusPlus::seed_from_u64(seed)),
            time: ManualTime::starting_at(BEGINNING),
            fault_rate: AtomicUsize::new(0),
            tally: Mutex::default(),
        }
    }

    pub fn clock(&self) -> Clock {
        Clock::Manual(self.time.clone())
    }

    pub fn now(&self) -> i64 {
        self.time.now()
    }

    pub fn pass(&self, time: i64) {
        self.time.set(self.now() + time);
    }

    pub fn below(&self, bound: usize) -> usize {
        self.random.lock().random_range(0..bound)
    }

    pub fn one_in(&self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn up_to(&self, most: i64) -> i64 {
        self.random.lock().random_range(1..=most)
    }

    /// Mostly one of the latest, so that actors meet on the same thing.
    pub fn pick<T: Clone>(&self, items: &[T]) -> Option<T> {
        let among = if self.one_in(3) { items.len() } else { items.len().min(3) };
        (among > 0).then(|| items[items.len() - 1 - self.below(among)].clone())
    }

    pub fn start_faults(&self) {
        self.fault_rate.store([1, 4, 10, 25][self.below(4)], Relaxed);
    }

    pub fn stop_faults(&self) {
        self.fault_rate.store(0, Relaxed);
    }

    pub fn is_stormy(&self) -> bool {
        self.fault_rate.load(Relaxed) > 0
    }

    /// `weight` makes this fault that many times as likely as the usual.
    pub fn fault(&self, name: &str, weight: usize) -> bool {
        let happens = self.below(1_000) < weight * self.fault_rate.load(Relaxed);
        if happens {
            self.count("fault", name);
        }
        happens
    }

    pub fn count(&self, kind: &str, name: &str) {
        *self.tally.lock().0.entry(format!("{kind}: {name}")).or_default() += 1;
    }

    /// Lets others get ahead, and may then fail.
    pub async fn hazard(&self, name: &str, weight: usize) -> Result<()> {
        if self.is_stormy() && self.one_in(3) {
            self.clock().sleep_until(self.now() + self.up_to(30)).await;
        }
        if self.fault(name, weight) { Err(Error::unavailable(name)) } else { Ok(()) }
    }

    /// An outside call, which may fail before or after it takes effect.
    pub async fn outside<T>(&self, effect: impl FnOnce() -> Result<T>) -> Result<T> {
        self.hazard("outside call lost", 4).await?;
        let answer = effect();
        self.hazard("outside answer lost", 4).await.and(answer)
    }
}

#[derive(Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, count)| *self.0.entry(name).or_default() += count);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, count)| writeln!(formatter, "{count:>10}  {name}"))
    }
}
