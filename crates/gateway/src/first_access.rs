//! Announces a member's first authenticated request of the day. The member service rewards it once,
//! so what is remembered here only spares repeats.

use std::sync::Arc;

use contracts::{
    FirstAccess,
    topics::{Event, Publisher},
};
use moka::sync::Cache;
use tracing::Instrument;

use crate::Gateway;

pub(crate) struct Visits {
    publisher: Arc<dyn Publisher>,
    /// The last day announced for each member.
    announced: Cache<i64, i64>,
}

impl Visits {
    pub fn new(publisher: Arc<dyn Publisher>) -> Self {
        Self { publisher, announced: Cache::new(100_000) }
    }
}

impl Gateway {
    /// Call once the answer is ready. It does not wait for the publishing, and a failure
    /// is made good by the member's next request.
    pub async fn note_visit(&self, member_id: i64) {
        let today =
            self.services.settings().await.and_then(|settings| settings.zone()?.day(self.clock.now()));
        let Some(day) = today.ok().filter(|day| self.visits.announced.get(&member_id) != Some(*day)) else {
            return;
        };
        self.visits.announced.insert(member_id, day);
        let gateway = self.clone();
        let publishing = async move {
            if let Err(error) =
                gateway.visits.publisher.publish_alone(FirstAccess { member_id, day }.seal()).await
            {
                tracing::warn!(%error, "a first access was not published");
                gateway.visits.announced.invalidate(&member_id);
            }
        };
        tokio::spawn(publishing.in_current_span());
    }
}
