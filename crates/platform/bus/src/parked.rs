//! A message that a group did not acknowledge is parked in that group's own database, so that it holds
//! up neither the messages behind it nor the other groups. It is retried there, or becomes a dead letter.

use std::sync::Arc;

use contracts::{
    Service,
    topics::{Envelope, Group},
};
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
    let failures = consumer.take(messages).await;
    if let Some(due_at) = messages.iter().map(|message| message.due_at).filter(|due_at| *due_at > 0).min() {
        let lag = (context.clock.now() - due_at) as f64 / SECOND as f64;
        metrics::histogram!("suanpan_consumer_lag_seconds", "group" => consumer.group.name).record(lag);
    }
    if failures.is_empty() {
        return Ok(());
    }
    let failed = failures.into_iter().map(|(position, error)| (messages[position].clone(), error));
    park(context, consumer.group, failed.collect()).await
}

pub(crate) async fn park(context: &Context, group: Group, failed: Vec<(Envelope, Error)>) -> Result<()> {
    context
        .write(move |tx| async move {
            // A malformed message may hold anything, and must still be stored.
            let text = |text: String| text.replace('\0', "\u{fffd}");
            for (message, error) in failed {
                tx.run(
                    "INSERT INTO bus_parked (id, service, consumer_group, topic, message_id, message_key, payload,
                                             origin, attempts, error, failed_at, retry_at)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 1, $9, $10, $11)",
                    params![
                        tx.next_id(),
                        group.service.name(),
                        group.name,
                        text(message.topic),
                        text(message.id),
                        text(message.key),
                        message.payload,text(message.origin),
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

pub(crate) async fn retry_batch(context: &Context, consumer: &Consumer) -> Result<()> {
    let rows: Vec<(i64, i64, String, String, String, Bytes, String)> = context
        .store
        .all(
            "SELECT id, attempts, topic, message_id, message_key, payload, origin FROM bus_parked
             WHERE service = $1 AND retry_at <= $2 AND consumer_group = $3 ORDER BY retry_at LIMIT $4",
            params![consumer.group.service.name(), context.clock.now(), consumer.group.name, BATCH as i64],
        )
        .await?;
    let (mut outcomes, messages): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .map(|(row_id, attempts, topic, id, key, Bytes(payload), origin)| {
            ((row_id, attempts + 1, None), Envelope { topic, id, key, payload, origin, due_at: 0 })
        })
        .unzip();
    for (position, error) in consumer.take(&messages).await {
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
