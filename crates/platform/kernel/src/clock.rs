//! The only source of "now", so that a test can pass a deadline without waiting for it.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::Duration,
};

use tokio::sync::Notify;

use crate::time::SECOND;

/// How soon a sleeper notices that a shifted clock has jumped.
const JUMP_NOTICED_WITHIN: i64 = 25;

#[derive(Clone, Debug, Default)]
pub enum Clock {
    #[default]
    System,
    /// The system's time plus the seconds written in a file, which several processes can share.
    Shifted(Arc<Path>),
    Manual(Arc<ManualTime>),
}

/// Stands still until it is set. Sleepers wake in a fixed order, which a `watch` channel would shuffle.
#[derive(Debug)]
pub struct ManualTime {
    now: AtomicI64,
    changed: Notify,
}

impl ManualTime {
    pub fn starting_at(now: i64) -> Arc<Self> {
        Arc::new(Self { now: now.into(), changed: Notify::new() })
    }

    pub fn now(&self) -> i64 {
        self.now.load(SeqCst)
    }

    pub fn set(&self, now: i64) {
        self.now.store(now, SeqCst);
        self.changed.notify_waiters();
    }

    async fn reach(&self, deadline: i64) {
        loop {
            let changed = self.changed.notified();
            if self.now() >= deadline {
                return;
            }
            changed.await;
        }
    }
}

impl Clock {
    pub fn now(&self) -> i64 {
        self.now_micros() / 1_000
    }

    pub(crate) fn now_micros(&self) -> i64 {
        let shift = match self {
            Self::System => 0,
            Self::Manual(time) => return time.now() * 1_000,
            Self::Shifted(file) => std::fs::read_to_string(file)
                .ok()
                .and_then(|seconds| seconds.trim().parse().ok())
                .unwrap_or(0),
        };
        jiff::Timestamp::now().as_microsecond() + shift * 1_000_000
    }

    pub async fn sleep_until(&self, deadline: i64) {
        // Naps are bounded because the system's clock can be set, too.
        let longest_nap = match self {
            Self::System => SECOND,
            Self::Shifted(_) => JUMP_NOTICED_WITHIN,
            Self::Manual(time) => return time.reach(deadline).await,
        };
        while let left @ 1.. = deadline - self.now() {
            tokio::time::sleep(Duration::from_millis(left.min(longest_nap).unsigned_abs())).await;
        }
    }
}
