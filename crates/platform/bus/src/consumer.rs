//! A consumer group's handler, with its message type erased.

use contracts::{
    async_trait,
    topics::{Envelope, Event, Group},
};
use kernel::Error;
use telemetry::Origin;
use tracing::Span;

use crate::Handler;

pub(crate) struct Consumer {
    pub group: Group,
    pub handler: Box<dyn Consume>,
}

#[async_trait]
pub(crate) trait Consume: Send + Sync {
    async fn consume(&self, messages: &[Envelope], spans: &[Span]) -> Vec<(usize, Error)>;
}

#[async_trait]
impl<E: Event> Consume for Handler<E> {
    async fn consume(&self, messages: &[Envelope], spans: &[Span]) -> Vec<(usize, Error)> {
        self.run(spans, |position| messages[position].open()).await
    }
}

impl Consumer {
    /// The position and error of each message that was not acknowledged.
    pub async fn take(&self, messages: &[Envelope]) -> Vec<(usize, Error)> {
        let group = self.group.name;
        let spans: Vec<_> =
            messages.iter().map(|message| Origin::read(&message.origin).span("consumer", group)).collect();
        let failures = self.handler.consume(messages, &spans).await;
        for (position, error) in &failures {
            tracing::warn!(parent: &spans[*position], group, id = ?messages[*position].id, %error, "a message failed");
        }
        failures
    }
}
