//! RabbitMQ: one exchange, and a durable quorum queue for each consumer group, named after it.
//!
//! The broker only carries. Delays wait in the outbox, and retries and dead letters in the consumer's
//! database, so it needs no plugin and staff see the same with it as without.

mod consuming;
mod wire;

use std::{
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

pub(crate) use consuming::consume;
pub use consuming::take_back;
use contracts::{
    async_trait,
    topics::{Envelope, GROUPS, Group, Publisher},
};
use kernel::{Error, Result, refusal};
use lapin::{
    Channel, Confirmation, Connection, ConnectionBuilder, ExchangeKind,
    options::{BasicPublishOptions, ExchangeDeclareOptions, QueueDeclareOptions},
    tcp::OwnedTLSConfig,
    types::{AMQPValue, FieldTable},
    uri::AMQPUri,
};
use tokio::sync::Mutex;

const EXCHANGE: &str = "suanpan";
const PATIENCE: Duration = Duration::from_secs(20);
const HEARTBEAT_SECONDS: u16 = 10;

#[derive(Clone)]
pub struct Broker(Arc<Parts>);

struct Parts {
    uri: AMQPUri,
    authority: Option<String>,
    /// A broker that is short of memory blocks publishers, which must not stop the consumers that relieve it.
    publishing: Link,
    consuming: Link,
    /// For each of [`GROUPS`], the messages that this process has taken and not yet acknowledged.
    in_hand: Vec<AtomicI64>,
}

type Link = Mutex<Option<Arc<(Connection, Channel)>>>;

impl Broker {
    /// Connects on first use, and again whenever the connection is lost.
    pub fn new(url: &str, authority: Option<String>) -> Result<Self> {
        // The parser's own report may quote the password.
        let mut uri: AMQPUri = url.parse().map_err(|_| {
            refusal!(
                InvalidInput,
                "The broker's address must look like amqp://user:password@host/vhost.",
                "消息队列地址的格式应为 amqp://user:password@host/vhost。"
            )
        })?;
        uri.query.heartbeat.get_or_insert(HEARTBEAT_SECONDS);
        let in_hand = GROUPS.iter().map(|_| AtomicI64::new(0)).collect();
        Ok(Self(Arc::new(Parts {
            uri,
            authority,
            publishing: Link::default(),
            consuming: Link::default(),
            in_hand,
        })))
    }

    /// Answers once the broker has every message on disk, in the queue of every group that wants it.
    pub(crate) async fn publish(&self, messages: &[Envelope]) -> Result<()> {
        let published = in_time(async {
            let link = self.open(&self.0.publishing, declare_everything).await?;
            let options = BasicPublishOptions { mandatory: true, ..Default::default() };
            let sent = messages.iter().map(async |message| {
                let (topic, properties) = (message.topic.as_str().into(), wire::properties(message));
                link.1
                    .basic_publish(EXCHANGE.into(), topic, options, &message.payload, properties)
                    .await?
                    .await
            });
            futures_util::future::try_join_all(sent).await
        });
        let outcome = published.await.and_then(|confirmations| {
            let all_taken =
                confirmations.iter().all(|confirmation| matches!(confirmation, Confirmation::Ack(None)));
            all_taken.then_some(()).ok_or_else(|| Error::unavailable("RabbitMQ did not take a message"))
        });
        if outcome.is_err() {
            // The next connection declares the queues again, in case someone has deleted them.
            *self.0.publishing.lock().await = None;
        }
        outcome
    }

    /// The messages that wait in a group's queue or are being handled here.
    pub(crate) async fn waiting(&self, group: Group) -> Result<i64> {
        let queued = in_time(async {
            declare(&self.open(&self.0.consuming, |_| ready(Ok(()))).await?.1, group).await
        });
        Ok(i64::from(queued.await?) + self.in_hand(group).load(Relaxed))
    }

    fn in_hand(&self, group: Group) -> &AtomicI64 {
        &self.0.in_hand
            [GROUPS.iter().position(|known| known.name == group.name).expect("all groups are listed")]
    }

    async fn channel_for(&self, group: Group) -> lapin::Result<Channel> {
        let channel = self.open(&self.0.consuming, |_| ready(Ok(()))).await?.0.create_channel().await?;
        declare(&channel, group).await.map(|_| channel)
    }

    async fn open<F: Future<Output = lapin::Result<()>>>(
        &self,
        link: &Link,
        prepare: fn(Channel) -> F,
    ) -> lapin::Result<Arc<(Connection, Channel)>> {
        let mut link = link.lock().await;
        if let Some(open) = link.as_ref().filter(|open| open.1.status().connected()) {
            return Ok(open.clone());
        }
        let tls = OwnedTLSConfig { identity: None, cert_chain: self.0.authority.clone() };
        let connection =
            ConnectionBuilder::new()?.with_uri(self.0.uri.clone()).with_tls_config(tls).connect().await?;
        let channel = connection.create_channel().await?;
        prepare(channel.clone()).await?;
        Ok(link.insert(Arc::new((connection, channel))).clone())
    }
}

#[async_trait]
impl Publisher for Broker {
    async fn publish_alone(&self, message: Envelope) -> Result<()> {
        self.publish(&[Envelope { origin: telemetry::Origin::current(), ..message }]).await
    }
}

/// RabbitMQ confirms a message that some group's queue missed, so a publisher declares them all first.
async fn declare_everything(channel: Channel) -> lapin::Result<()> {
    let durable = ExchangeDeclareOptions { durable: true, ..Default::default() };
    channel.exchange_declare(EXCHANGE.into(), ExchangeKind::Direct, durable, FieldTable::default()).await?;
    for group in GROUPS {
        declare(&channel, *group).await?;
        for topic in group.topics {
            let (queue, key) = (group.name.into(), topic.name.into());
            channel
                .queue_bind(queue, EXCHANGE.into(), key, Default::default(), FieldTable::default())
                .await?;
        }
    }
    channel.confirm_select(Default::default()).await
}

/// Returns the number of messages that are ready.
async fn declare(channel: &Channel, group: Group) -> lapin::Result<u32> {
    let mut arguments = FieldTable::default();
    arguments.insert("x-queue-type".into(), AMQPValue::LongString("quorum".into()));
    // From version 4, RabbitMQ would otherwise drop a message whose consumer died 20 times.
    arguments.insert("x-delivery-limit".into(), AMQPValue::LongInt(i32::MAX));
    let durable = QueueDeclareOptions { durable: true, ..Default::default() };
    Ok(channel.queue_declare(group.name.into(), durable, arguments).await?.message_count())
}

async fn in_time<T>(work: impl Future<Output = lapin::Result<T>>) -> Result<T> {
    let answered = tokio::time::timeout(PATIENCE, work).await;
    answered.map_err(|_| Error::unavailable("RabbitMQ did not answer"))?.map_err(fault)
}

fn fault(error: lapin::Error) -> Error {
    Error::unavailable(format!("RabbitMQ: {error}"))
}
