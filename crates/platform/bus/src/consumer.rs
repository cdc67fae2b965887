//! A consumer group's handler, with its message type erased.

use contracts::{
    async_trait,
    topics::{Envelope, Event, Group},
};
use kernel::Error;

use crate::Handler;

pub(crate) struct Consumer {
    pub group: Group,
    pub handler: Box<dyn Consume>,
}

#[async_trait]
pub(crate) trait Consume: Send + Sync {
    /// The position and error of each message that was not acknowledged.
    async fn consume(&self, messages: &[Envelope]) -> Vec<(usize, Error)>;
}

#[async_trait]
impl<E: Event> Consume for Handler<E> {
    async fn consume(&self, messages: &[Envelope]) -> Vec<(usize, Error)> {
        self.run(messages.len(), |position| messages[position].open()).await
    }
}
