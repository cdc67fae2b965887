//! What a service is given to work with.

use std::{ops::Deref, sync::Arc};

use contracts::{
    Directory, Service, async_trait,
    topics::{self, Envelope, Event, Publisher, Topic},
};
use kernel::{Clock, Ids, Result};
use store::{Store, Tx, params};
use telemetry::Origin;
use tokio::sync::Notify;

use crate::Broker;

#[derive(Clone)]
pub struct Context(Arc<Parts>);

pub struct Parts {
    pub store: Store,
    pub clock: Clock,
    pub ids: Ids,
    pub services: Arc<Directory>,
    /// The services in this process.
    pub hosted: Vec<Service>,
    pub(crate) broker: Option<Broker>,
    /// Rung by a commit, so that delivery need not wait for the next poll.
    bells: Vec<(Topic, Notify)>,
}

impl Context {
    pub async fn new(
        store: Store,
        clock: Clock,
        services: Arc<Directory>,
        hosted: Vec<Service>,
        broker: Option<Broker>,
    ) -> Result<Self> {
        let ids = Ids::new(clock.clone(), store.process_number().await?);
        let bells = topics::all().into_iter().map(|topic| (topic, Notify::new())).collect();
        Ok(Self(Arc::new(Parts { store, clock, ids, services, hosted, broker, bells })))
    }

    /// The topics whose outbox is this process's to empty.
    pub(crate) fn published_topics(&self) -> Vec<Topic> {
        self.bells
            .iter()
            .map(|(topic, _)| *topic)
            .filter(|topic| self.hosted.contains(&topic.outbox))
            .collect()
    }

    /// [`Store::write`], with the time, new ids and the outbox at hand.
    pub async fn write<T, F>(&self, body: impl FnOnce(Change) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (context, origin) = (self.clone(), Origin::current());
        self.store.write(move |tx| body(Change { tx, now: context.clock.now(), context, origin })).await
    }

    pub(crate) fn bell(&self, topic: &str) -> Option<&Notify> {
        self.bells.iter().find(|(known, _)| known.name == topic).map(|(_, bell)| bell)
    }
}

impl Deref for Context {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

#[async_trait]
impl Publisher for Context {
    async fn publish_alone(&self, message: Envelope) -> Result<()> {
        self.write(move |tx| async move { tx.enqueue(message, tx.now).await }).await
    }
}

/// A write transaction that can publish.
pub struct Change {
    tx: Tx,
    context: Context,
    origin: String,
    /// When the transaction began.
    pub now: i64,
}

impl Change {
    pub fn next_id(&self) -> i64 {
        self.context.ids.next()
    }

    pub async fn publish(&self, event: &impl Event) -> Result<()> {
        self.enqueue(event.seal(), self.now).await
    }

    pub async fn schedule(&self, event: &impl Event, due_at: i64) -> Result<()> {
        self.enqueue(event.seal(), due_at).await
    }

    /// Takes back a scheduled message that would now do nothing.
    pub async fn withdraw(&self, event: &impl Event, due_at: i64) -> Result<()> {
        // One that is due may be in delivery, whose lock is not worth waiting for.
        if due_at <= self.now {
            return Ok(());
        }
        self.run(
            "DELETE FROM bus_outbox WHERE topic = $1 AND due_at = $2 AND id = $3",
            params![event.topic().name, due_at, event.id()],
        )
        .await
    }

    pub(crate) async fn enqueue(&self, message: Envelope, due_at: i64) -> Result<()> {
        let Envelope { topic, id, key, payload, .. } = message;
        self.run(
            "INSERT INTO bus_outbox (topic, due_at, id, key, payload, origin) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT DO NOTHING",
            params![&topic, due_at, id, key, payload, &self.origin],
        )
        .await?;
        if due_at <= self.now {
            let context = self.context.clone();
            self.after_commit(move || context.bell(&topic).into_iter().for_each(Notify::notify_one));
        }
        Ok(())
    }
}

impl Deref for Change {
    type Target = Tx;

    fn deref(&self) -> &Tx {
        &self.tx
    }
}
