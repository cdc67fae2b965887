//! Between services, and between a service and its disk.

use std::sync::{Arc, Weak};

use bytes::Bytes;
use contracts::{Directory, Method, Service, Transport, async_trait};
use futures_util::FutureExt;
use kernel::{Error, OrInternal, Result, time::SECOND};

use crate::chance::Chance;

const DEADLINE: i64 = 30 * SECOND;

pub struct Network {
    pub services: Weak<Directory>,
    pub chance: Arc<Chance>,
}

#[async_trait]
impl Transport for Network {
    async fn call(&self, service: Service, method: Method, request: Bytes) -> Result<Bytes> {
        let (services, chance) = (self.services.upgrade().expect("the world is there"), &self.chance);
        let answer =
            async move { services.answer_call(service, method.path, request).expect("a known method").await };
        // The settings are asked for again after real time, which must not disturb the sequence.
        if !chance.is_stormy() || method.path.ends_with("/GetSettings") {
            return answer.await;
        }
        chance.hazard("call lost", 1).await?;
        let clock = chance.clock();
        if chance.fault("late call", 1) {
            let arrives_at = chance.now() + [50, SECOND, 200 * SECOND][chance.below(3)];
            tokio::spawn(async move { clock.sleep_until(arrives_at).then(|()| answer).await });
            return Err(Error::unavailable("a late call"));
        }
        let answered = tokio::select! {
            biased;
            answered = tokio::spawn(answer) => answered.or_internal()?,
            () = clock.sleep_until(chance.now() + DEADLINE) => Err(Error::unavailable("the deadline passed")),
        };
        chance.hazard("answer lost", 1).await.and(answered)
    }
}

/// A service keeps nothing in memory, so to restart is for its work to stop for good just before or after a
/// commit.
pub fn disk(chance: Arc<Chance>) -> store::Gate {
    Box::new(move || {
        let chance = chance.clone();
        Box::pin(async move {
            if chance.fault("crash", 1) {
                std::future::pending::<()>().await;
            }
            chance.hazard("commit in doubt", 1).await
        })
    })
}
