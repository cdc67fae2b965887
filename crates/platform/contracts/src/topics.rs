//! Every topic, who publishes it and which consumer groups get it.

use std::marker::PhantomData;

use kernel::{Result, refusal, refuse};
use serde::Serialize;

use crate::{Service, async_trait, messages::*};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topic {
    pub name: &'static str,
    /// The service whose outbox holds it. The gateway has none and uses the consumer's.
    pub outbox: Service,
}

pub const FIRST_ACCESS: Topic = Topic { name: "gateway.first-access", outbox: Service::Member };
pub const MAIL_REQUESTED: Topic = Topic { name: "mail.requested", outbox: Service::Member };
pub const CHECKOUT_FAILED: Topic = Topic { name: "checkout.failed", outbox: Service::Order };
pub const ORDER_STATUS_CHANGED: Topic = Topic { name: "order.status.changed", outbox: Service::Order };
pub const ORDER_AMENDED: Topic = Topic { name: "order.amended", outbox: Service::Order };
pub const ORDER_EXPIRATION: Topic = Topic { name: "order.expiration", outbox: Service::Order };
pub const ORDER_AUTO_RECEIPT: Topic = Topic { name: "order.auto-receipt", outbox: Service::Order };
pub const REFUND_REQUESTED: Topic = Topic { name: "refund.requested", outbox: Service::Order };
pub const AFTER_SALE_COMMAND: Topic = Topic { name: "after-sale.command", outbox: Service::Order };

/// A consumer group gets every message of its topics at least once, whatever other groups do.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub name: &'static str,
    pub service: Service,
    pub topics: &'static [Topic],
    /// Shows a payload to staff.
    pub to_json: fn(&[u8]) -> Option<String>,
}

/// A group together with the type of its messages.
pub struct Subscription<E>(pub Group, PhantomData<E>);

macro_rules! groups {
    ($($constant:ident: $name:literal in $service:ident gets $event:ident;)*) => {
        $(pub const $constant: Subscription<$event> = Subscription(
            Group { name: $name, service: Service::$service, topics: $event::TOPICS, to_json: to_json::<$event> },
            PhantomData,
        );)*
        pub const GROUPS: &[Group] = &[$($constant.0),*];
    };
}

groups! {
    MEMBER_FIRST_ACCESS: "member-first-access" in Member gets FirstAccess;
    MEMBER_ORDER_STATUS: "member-order-status" in Member gets OrderChanged;
    MEMBER_CHECKOUT_FAILED: "member-checkout-failed" in Member gets Release;
    MEMBER_ORDER_MAIL: "member-order-mail" in Member gets OrderChanged;
    MEMBER_MAIL: "member-mail" in Member gets Mail;
    PRODUCT_ORDER_STATUS: "product-order-status" in Product gets OrderChanged;
    PRODUCT_CHECKOUT_FAILED: "product-checkout-failed" in Product gets Release;
    CART_CHECKOUT_FAILED: "cart-checkout-failed" in Cart gets Release;
    PROMOTION_ORDER_STATUS: "promotion-order-status" in Promotion gets OrderChanged;
    PROMOTION_CHECKOUT_FAILED: "promotion-checkout-failed" in Promotion gets Release;
    ORDER_AFTER_SALE_COMMAND: "order-after-sale-command" in Order gets AfterSaleCommand;
    ORDER_EXPIRER: "order-expiration" in Order gets OrderExpiration;
    ORDER_AUTO_RECEIVER: "order-auto-receipt" in Order gets OrderAutoReceipt;
    ORDER_REFUNDER: "order-refund" in Order gets RefundRequested;
    ADMIN_ORDER_STATUS: "admin-order-status" in Admin gets OrderChanged;
    RECORDS_ORDER_STATUS: "records-order-status" in Records gets OrderChanged;
}

pub fn all() -> Vec<Topic> {
    let mut topics: Vec<_> = GROUPS.iter().flat_map(|group| group.topics).copied().collect();
    topics.sort_by_key(|topic| topic.name);
    topics.dedup();
    topics
}

fn to_json<E: Event>(payload: &[u8]) -> Option<String> {
    serde_json::to_string(&E::decode(payload).ok()?).ok()
}

/// A message's id and key follow from its content, so they are the same on every delivery.
pub trait Event: prost::Message + Default + Serialize + 'static {
    const TOPICS: &[Topic];

    /// The thing that the message is about.
    fn key(&self) -> i64;

    /// Tells apart the messages about one thing.
    fn sequence(&self) -> i64 {
        0
    }

    fn topic(&self) -> Topic {
        Self::TOPICS[0]
    }

    fn id(&self) -> String {
        format!("{}.{}", self.key(), self.sequence())
    }

    fn seal(&self) -> Envelope {
        let (topic, key) = (self.topic().name.into(), self.key().to_string());
        Envelope { topic, id: self.id(), key, payload: self.encode_to_vec(), ..Envelope::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Envelope {
    pub topic: String,
    pub id: String,
    pub key: String,
    pub payload: Vec<u8>,
    /// The request that caused it, for logs and traces.
    pub origin: String,
    /// Zero if unknown.
    pub due_at: i64,
}

impl Envelope {
    pub fn open<E: Event>(&self) -> Result<E> {
        let event = E::decode(&*self.payload).map_err(|error| {
            refusal!(InvalidInput, "The message is malformed: {error}", "消息格式有误：{error}")
        })?;
        let fits =
            self.id == event.id() && self.key.parse() == Ok(event.key()) && self.topic == event.topic().name;
        if event.key() <= 0 || !fits {
            refuse!(
                InvalidInput,
                "The message's topic, id or key does not match its content.",
                "消息的主题、编号或键与内容不符。"
            );
        }
        Ok(event)
    }
}

/// Publishing for the gateway, which has no transaction to publish in.
#[async_trait]
pub trait Publisher: Send + Sync {
    /// Answers once the message is safely stored.
    async fn publish_alone(&self, message: Envelope) -> Result<()>;
}

macro_rules! events {
    ($($event:ident on $topic:ident, keyed by $key:ident $(and $sequence:ident)?;)*) => {$(
        impl Event for $event {
            const TOPICS: &[Topic] = &[$topic];

            fn key(&self) -> i64 {
                self.$key
            }

            $(fn sequence(&self) -> i64 {
                self.$sequence
            })?
        }
    )*};
}

events! {
    FirstAccess on FIRST_ACCESS, keyed by member_id and day;
    Mail on MAIL_REQUESTED, keyed by mail_id;
    Release on CHECKOUT_FAILED, keyed by order_no;
    OrderExpiration on ORDER_EXPIRATION, keyed by order_no;
    OrderAutoReceipt on ORDER_AUTO_RECEIPT, keyed by order_no;
    RefundRequested on REFUND_REQUESTED, keyed by refund_id and refund_no;
    AfterSaleCommand on AFTER_SALE_COMMAND, keyed by after_sale_no and command_id;
}

impl Event for OrderChanged {
    const TOPICS: &[Topic] = &[ORDER_STATUS_CHANGED, ORDER_AMENDED];

    fn key(&self) -> i64 {
        self.order.as_ref().map_or(0, |order| order.order_no)
    }

    fn sequence(&self) -> i64 {
        self.order.as_ref().map_or(0, |order| order.version)
    }

    fn topic(&self) -> Topic {
        match self.from == self.order.as_ref().map(|order| order.status) {
            true => ORDER_AMENDED,
            false => ORDER_STATUS_CHANGED,
        }
    }
}

impl OrderChanged {
    /// The highest version of each order in a batch, by order number, which is the order to lock them in.
    pub fn latest(batch: Vec<Self>) -> Vec<Order> {
        let mut orders: Vec<_> = batch.into_iter().filter_map(|changed| changed.order).collect();
        orders.sort_by_key(|order| (order.order_no, -order.version));
        orders.dedup_by_key(|order| order.order_no);
        orders
    }
}
