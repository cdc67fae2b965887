//! A message in AMQP: the topic is the routing key, the id is `message_id`, and the rest are headers.

use contracts::topics::Envelope;
use lapin::{
    BasicProperties,
    message::Delivery,
    types::{AMQPValue, FieldTable},
};

const KEY: &str = "key";
const ORIGIN: &str = "origin";
const DUE_AT: &str = "due-at";
const PERSISTENT: u8 = 2;
const LONGEST_ID: usize = 255;

pub(super) fn properties(message: &Envelope) -> BasicProperties {
    let mut headers = FieldTable::default();
    headers.insert(KEY.into(), AMQPValue::LongString(message.key.as_str().into()));
    headers.insert(ORIGIN.into(), AMQPValue::LongString(message.origin.as_str().into()));
    headers.insert(DUE_AT.into(), AMQPValue::LongLongInt(message.due_at));
    BasicProperties::default()
        .with_message_id(message.id[..message.id.floor_char_boundary(LONGEST_ID)].into())
        .with_content_type("application/x-protobuf".into())
        .with_delivery_mode(PERSISTENT)
        .with_headers(headers)
}

/// Whatever is missing is left empty, and the consumer then rejects the message.
pub(super) fn envelope(delivery: &Delivery) -> Envelope {
    let header = |name: &str| delivery.properties.headers().as_ref()?.inner().get(name);
    let text =
        |name| header(name).and_then(AMQPValue::as_long_string).map(ToString::to_string).unwrap_or_default();
    Envelope {
        topic: delivery.routing_key.to_string(),
        id: delivery.properties.message_id().as_ref().map(ToString::to_string).unwrap_or_default(),
        key: text(KEY),
        payload: delivery.data.clone(),
        origin: text(ORIGIN),
        due_at: header(DUE_AT).and_then(AMQPValue::as_long_long_int).unwrap_or(0),
    }
}
