//! Taking messages from a group's queue. One is acknowledged only once it is handled or parked.

use std::sync::atomic::Ordering::Relaxed;

use contracts::topics::{Envelope, GROUPS};
use futures_util::StreamExt;
use kernel::{Error, Result};
use lapin::{message::Delivery, options::BasicAckOptions};

use super::{Broker, fault, in_time, wire};
use crate::{
    Context,
    consumer::Consumer,
    parked,
    workers::{PACE, Progress},
};

const BATCH: u16 = 256;

/// Goes on until something fails. Closing the channel then gives back whatever was not acknowledged.
pub(crate) async fn consume(context: &Context, broker: &Broker, consumer: &Consumer) -> Result<Progress> {
    let group = consumer.group;
    let channel = in_time(broker.channel_for(group)).await?;
    let stopped = async {
        in_time(channel.basic_qos(2 * BATCH, Default::default())).await?;
        let deliveries =
            channel.basic_consume(group.name.into(), "".into(), Default::default(), Default::default());
        let mut batches = in_time(deliveries).await?.ready_chunks(BATCH.into());
        while let Some(batch) = batches.next().await {
            let batch = batch.into_iter().collect::<Result<Vec<_>, _>>().map_err(fault)?;
            broker.in_hand(group).store(batch.len() as i64, Relaxed);
            parked::deliver_or_park(context, consumer, &envelopes(&batch)).await?;
            acknowledge(&batch).await?;
            broker.in_hand(group).store(0, Relaxed);
            if batch.len() < BATCH.into() {
                tokio::time::sleep(PACE).await;
            }
        }
        Err(Error::unavailable("RabbitMQ cancelled the consumer"))
    }
    .await;
    broker.in_hand(group).store(0, Relaxed);
    let _ = in_time(channel.close(200, "".into())).await;
    stopped
}

/// Empties every queue into the database, where the groups' retries will find the messages. Returns their number.
pub async fn take_back(context: &Context, broker: &Broker) -> Result<usize> {
    let mut taken = 0;
    for group in GROUPS {
        let channel = in_time(broker.channel_for(*group)).await?;
        while let Some(got) = in_time(channel.basic_get(group.name.into(), Default::default())).await? {
            let waiting = Error::unavailable("taken back from the broker");
            parked::park(context, *group, vec![(wire::envelope(&got.delivery), waiting)]).await?;
            acknowledge(&[got.delivery]).await?;
            taken += 1;
        }
        in_time(channel.close(200, "".into())).await?;
    }
    Ok(taken)
}

fn envelopes(batch: &[Delivery]) -> Vec<Envelope> {
    batch.iter().map(wire::envelope).collect()
}

async fn acknowledge(batch: &[Delivery]) -> Result<()> {
    let Some(last) = batch.last() else { return Ok(()) };
    in_time(last.ack(BasicAckOptions { multiple: true })).await.map(drop)
}
