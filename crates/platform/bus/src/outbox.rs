//! Empties the outbox, one topic at a time, to the broker or else to the consumers themselves.
//!
//! Rows are deleted once delivered rather than passed by a cursor, so a transaction that commits
//! late cannot be skipped, and the table holds only what is still owed.

use std::sync::Arc;

use contracts::topics::{Envelope, Topic};
use futures_util::future::join_all;
use kernel::Result;
use store::{Bytes, params};

use crate::{Context, consumer::Consumer, parked, workers::Progress};

const BATCH: usize = 256;

pub(crate) async fn deliver_due(
    context: &Context,
    topic: Topic,
    consumers: &[Arc<Consumer>],
) -> Result<Progress> {
    if oldest_due(context, topic).await?.is_none() {
        return Ok(Progress::Idle);
    }
    let send = |messages: Vec<Envelope>| async move {
        if let Some(broker) = &context.broker {
            return broker.publish(&messages).await;
        }
        let deliveries =
            consumers.iter().map(|consumer| parked::deliver_or_park(context, consumer, &messages));
        join_all(deliveries).await.into_iter().collect()
    };
    let delivered = context.store.in_turn(topic.name, send_batch(context, topic, send)).await?;
    Ok(if delivered == Some(BATCH) { Progress::More } else { Progress::Some })
}

pub(crate) async fn oldest_due(context: &Context, topic: Topic) -> Result<Option<i64>> {
    let sql = "SELECT due_at FROM bus_outbox WHERE topic = $1 AND due_at <= $2 ORDER BY due_at LIMIT 1";
    context.store.optional(sql, params![topic.name, context.clock.now()]).await
}

pub(crate) async fn send_batch<F>(
    context: &Context,
    topic: Topic,
    send: impl FnOnce(Vec<Envelope>) -> F,
) -> Result<usize>
where
    F: Future<Output = Result<()>>,
{
    let rows: Vec<(i64, String, String, Bytes, String)> = context
        .store
        .all(
            "SELECT due_at, id, key, payload, origin FROM bus_outbox
             WHERE topic = $1 AND due_at <= $2 ORDER BY due_at, id LIMIT $3",
            params![topic.name, context.clock.now(), BATCH as i64],
        )
        .await?;
    let (Some(&(first_due, ..)), Some(&(last_due, ..))) = (rows.first(), rows.last()) else {
        return Ok(0);
    };
    let messages: Vec<_> = rows
        .into_iter()
        .map(|(due_at, id, key, Bytes(payload), origin)| Envelope {
            topic: topic.name.into(),
            id,
            key,
            payload,
            origin,
            due_at,
        })
        .collect();

    let ids: Vec<_> = messages.iter().map(|message| message.id.clone()).collect();
    send(messages).await?;
    let count = ids.len();
    context
        .write(move |tx| async move {
            tx.run(
                "DELETE FROM bus_outbox WHERE topic = $1 AND due_at BETWEEN $2 AND $3 AND id = ANY($4)",
                params![topic.name, first_due, last_due, ids],
            )
            .await
        })
        .await?;
    Ok(count)
}
