//! The state of messages and sweeps, measured when metrics are scraped.

use contracts::topics::GROUPS;
use kernel::{Result, time::SECOND};
use metrics::gauge;
use store::params;

use crate::{Context, outbox};

impl Context {
    pub async fn measure(&self) -> Result<()> {
        let now = self.clock.now();
        for topic in self.published_topics() {
            let age = outbox::oldest_due(self, topic).await?.map_or(0, |due_at| now - due_at);
            gauge!("suanpan_outbox_age_seconds", "topic" => topic.name).set(age as f64 / SECOND as f64);
        }
        for group in GROUPS.iter().filter(|group| self.hosted.contains(&group.service)) {
            let sql = "SELECT
                (SELECT COUNT(*) FROM bus_parked WHERE service = $1 AND consumer_group = $2 AND retry_at IS NOT NULL),
                (SELECT COUNT(*) FROM bus_parked WHERE service = $1 AND consumer_group = $2 AND retry_at IS NULL)";
            let (retrying, dead): (u32, u32) =
                self.store.one(sql, params![group.service.name(), group.name]).await?;
            gauge!("suanpan_retrying_messages", "group" => group.name).set(retrying);
            gauge!("suanpan_dead_letters", "group" => group.name).set(dead);
            if let Some(broker) = &self.broker {
                let queued = broker.waiting(*group).await.map_or(f64::NAN, |count| count as f64);
                gauge!("suanpan_queued_messages", "group" => group.name).set(queued);
            }
        }
        for service in &self.hosted {
            let sql = "SELECT COUNT(*) FROM bus_sweep_failures WHERE service = $1";
            let failures: u32 = self.store.one(sql, params![service.name()]).await?;
            gauge!("suanpan_sweep_failures", "service" => service.name()).set(failures);
        }
        Ok(())
    }
}
