//! A message that a group did not acknowledge is parked in that group's own database, so that it holds
//! up neither the messages behind it nor the other groups. It is retried there, or becomes a dead letter.

use std::sync::Arc;

use contracts::{Service, topics::Envelope};
use kernel::{
    Code, Error, Result,
    time::{MINUTE, SECOND},
};
use store::{Bytes, params};

use crate::{Context, consumer::Consumer, workers::Progress};

/// With the pauses below, about an hour.
const MOST_ATTEMPTS: i64 = 20;
const LONGEST_PAUSE: i64 = 5 * MINUTE;
const BATCH: usize = 256;

/// When to try again, or never.
fn retry_at(error: &Error, attempts: i64, now: i64) -> Option<i64> {
    let hopeless = error.code() == Code::InvalidInput || attempts >= MOST_ATTEMPTS;
    (!hopeless).then(|| now + (SECOND << (attempts - 1)).min(LONGEST_PAUSE))
}

/// After `Ok`, the sender may forget the messages.
pub(crate) async fn deliver_or_park(
    context: &Context,
    consumer: &Consumer,
    messages: &[Envelope],
) -> Result<()> {
    let group = consumer.group;
    let failures = consumer.handler.consume(messages).await;
    let Some((_, error)) = failures.first() else {
        return Ok(());
    };
    tracing::warn!(group = group.name, messages = failures.len(), %error, "parking messages");
    let failed: Vec<_> =
        failures.into_iter().map(|(position, error)| (messages[position].clone(), error)).collect();
    context
        .write(move |tx| async move {
            // A malformed message may hold anything, and must still be stored.
            let text = |text: String| text.replace('\0', "\u{fffd}");
            for (message, error) in failed {
                tx.run(
                    "INSERT INTO bus_parked (id, service, consumer_group, topic, message_id, message_key, payload,
                                             attempts, error, failed_at, retry_at)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, 1, $8, $9, $10)",
                    params![
                        tx.next_id(),
                        group.service.name(),
                        group.name,
                        text(message.topic),
                        text(message.id),
                        text(message.key),
                        message.payload,
                        text(error.to_string()),
                        tx.now,
                        retry_at(&error, 1, tx.now),
                    ],
                )
                .await?;
            }
            Ok(())
        })
        .await
}

pub(crate) async fn retry_due(
    context: &Context,
    service: Service,
    consumers: &[Arc<Consumer>],
) -> Result<Progress> {
    let due = "SELECT consumer_group FROM bus_parked WHERE service = $1 AND retry_at <= $2 ORDER BY retry_at LIMIT 1";
    let group: Option<String> =
        context.store.optional(due, params![service.name(), context.clock.now()]).await?;
    let Some(consumer) = consumers.iter().find(|consumer| Some(consumer.group.name) == group.as_deref())
    else {
        return Ok(Progress::Idle);
    };
    context.store.in_turn(consumer.group.name, retry_batch(context, consumer)).await?;
    Ok(Progress::Some)
}

async fn retry_batch(context: &Context, consumer: &Consumer) -> Result<()> {
    let rows: Vec<(i64, i64, String, String, String, Bytes)> = context
        .store
        .all(
            "SELECT id, attempts, topic, message_id, message_key, payload FROM bus_parked
             WHERE service = $1 AND retry_at <= $2 AND consumer_group = $3 ORDER BY retry_at LIMIT $4",
            params![consumer.group.service.name(), context.clock.now(), consumer.group.name, BATCH as i64],
        )
        .await?;
    let (mut outcomes, messages): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .map(|(row_id, attempts, topic, id, key, Bytes(payload))| {
            ((row_id, attempts + 1, None), Envelope { topic, id, key, payload })
        })
        .unzip();
    for (position, error) in consumer.handler.consume(&messages).await {
        outcomes[position].2 = Some(error);
    }
    context
        .write(move |tx| async move {
            for (id, attempts, error) in outcomes {
                match error {
                    None => tx.run("DELETE FROM bus_parked WHERE id = $1", params![id]).await?,
                    Some(error) => {
                        tx.run(
                            "UPDATE bus_parked SET attempts = $2, error = $3, failed_at = $4, retry_at = $5
                             WHERE id = $1",
                            params![
                                id,
                                attempts,
                                error.to_string(),
                                tx.now,
                                retry_at(&error, attempts, tx.now)
                            ],
                        )
                        .await?
                    }
                }
            }
            Ok(())
        })
        .await
}
