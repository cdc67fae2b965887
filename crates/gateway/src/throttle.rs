//! Limits on guessing passwords and on signing up. Each gateway counts for itself.

use std::{
    net::{IpAddr, Ipv6Addr},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use kernel::{Clock, Code, Result, refuse, time::MINUTE};
use moka::sync::Cache;

use crate::Audience;

const WINDOW_MINUTES: i64 = 15;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Counter {
    /// By the digest of the login, since a caller chooses its length.
    FailuresOf(Vec<u8>),
    FailuresFrom(IpAddr),
    SignUps(IpAddr),
    ResetsOf(Vec<u8>),
    ResetsFrom(IpAddr),
}

impl Counter {
    pub fn failures_of(audience: Audience, login: &str) -> Self {
        Self::FailuresOf(kernel::digest(
            format!("{audience:?} {}", contracts::normal_login(login)).as_bytes(),
        ))
    }

    fn key_and_limit(&self) -> (Self, i64) {
        // One IPv6 subscriber has a whole /64.
        let subscriber = |address: &IpAddr| match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        match self {
            Self::FailuresOf(_) => (self.clone(), 10),
            Self::FailuresFrom(address) => (Self::FailuresFrom(subscriber(address)), 100),
            Self::SignUps(address) => (Self::SignUps(subscriber(address)), 20),
            Self::ResetsOf(_) => (self.clone(), 3),
            Self::ResetsFrom(address) => (Self::ResetsFrom(subscriber(address)), 20),
        }
    }
}

struct Tally {
    since: i64,
    count: AtomicI64,
}

pub(crate) struct Throttle {
    clock: Clock,
    tallies: Cache<Counter, Arc<Tally>>,
}

impl Throttle {
    pub fn new(clock: Clock) -> Self {
        let window = Duration::from_mins(WINDOW_MINUTES.unsigned_abs());
        Self { clock, tallies: Cache::builder().max_capacity(100_000).time_to_live(window).build() }
    }

    pub fn count(&self, counter: &Counter) -> Result<()> {
        self.add(counter).map(drop)
    }

    /// The attempt counts from its start, so that guesses sent together cannot outrun the limit.
    pub async fn count_failure<T>(
        &self,
        counters: &[Counter],
        attempt: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let tallies = counters.iter().map(|counter| self.add(counter)).collect::<Result<Vec<_>>>()?;
        let outcome = attempt.await;
        if !outcome
            .as_ref()
            .is_err_and(|error| matches!(error.code(), Code::Unauthenticated | Code::Forbidden))
        {
            for tally in tallies {
                tally.count.fetch_sub(1, Relaxed);
            }
        }
        outcome
    }

    fn add(&self, counter: &Counter) -> Result<Arc<Tally>> {
        let ((key, limit), now) = (counter.key_and_limit(), self.clock.now());
        let fresh = || Arc::new(Tally { since: now, count: AtomicI64::new(0) });
        let is_over = |tally: &Arc<Tally>| now >= tally.since + WINDOW_MINUTES * MINUTE;
        let tally = self.tallies.entry(key).or_insert_with_if(fresh, is_over).into_value();
        if tally.count.fetch_update(Relaxed, Relaxed, |count| (count < limit).then_some(count + 1)).is_err() {
            refuse!(
                TooManyRequests,
                "Too many attempts. Try again in {WINDOW_MINUTES} minutes.",
                "尝试次数过多，请 {WINDOW_MINUTES} 分钟后再试。"
            );
        }
        Ok(tally)
    }
}
