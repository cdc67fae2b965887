//! The only source of "now", so that a test can pass a deadline without waiting for it.

use std::{path::Path, sync::Arc, time::Duration};

use tokio::sync::watch;

use crate::time::SECOND;

/// How soon a sleeper notices that a shifted clock has jumped.
const JUMP_NOTICED_WITHIN: i64 = 25;

#[derive(Clone, Debug, Default)]
pub enum Clock {
    #[default]
    System,
    /// The system's time plus the seconds written in a file, which several processes can share.
    Shifted(Arc<Path>),
    /// Stands still until its owner sends another time.
    Manual(watch::Receiver<i64>),
}

impl Clock {
    pub fn now(&self) -> i64 {
        self.now_micros() / 1_000
    }

    pub(crate) fn now_micros(&self) -> i64 {
        let shift = match self {
            Self::System => 0,
            Self::Manual(now) => return *now.borrow() * 1_000,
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
            Self::Manual(now) => {
                if now.clone().wait_for(|now| *now >= deadline).await.is_err() {
                    std::future::pending().await
                }
                return;
            }
        };
        while let left @ 1.. = deadline - self.now() {
            tokio::time::sleep(Duration::from_millis(left.min(longest_nap).unsigned_abs())).await;
        }
    }
}
