//! The workers, turned by hand: a simulation decides when each runs, and is the broker.

use contracts::topics::{Envelope, Group, Topic};
use kernel::Result;

use crate::{Workers, outbox, parked};

impl Workers {
    pub fn topics(&self) -> Vec<Topic> {
        self.context.published_topics()
    }

    pub fn groups(&self) -> impl Iterator<Item = Group> {
        self.consumers.iter().map(|consumer| consumer.group)
    }

    /// Hands a batch of due messages to `send`, and forgets them if that succeeds.
    pub async fn relay<F>(&self, topic: Topic, send: impl FnOnce(Vec<Envelope>) -> F) -> Result<usize>
    where
        F: Future<Output = Result<()>>,
    {
        outbox::send_batch(&self.context, topic, send).await
    }

    /// `group` is a position in [`Self::groups`]. After `Ok`, the messages are acknowledged.
    pub async fn deliver(&self, group: usize, messages: &[Envelope]) -> Result<()> {
        parked::deliver_or_park(&self.context, &self.consumers[group], messages).await
    }

    pub async fn retry(&self, group: usize) -> Result<()> {
        parked::retry_batch(&self.context, &self.consumers[group]).await
    }

    pub fn sweep_count(&self) -> usize {
        self.sweeps.len()
    }

    pub async fn run_sweep(&self, position: usize) -> Result<()> {
        let (service, sweep, bound, handler) = &self.sweeps[position];
        sweep.run(&self.context, *service, *bound, handler).await
    }
}
