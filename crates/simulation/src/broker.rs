//! A broker that drops, repeats, delays and reorders. Like a real one, it keeps what was not acknowledged.

use std::sync::Arc;

use anyhow::ensure;
use contracts::topics::{self, Envelope, Topic};
use kernel::Result;

use crate::world::World;

/// Nothing but a sweep makes up for one of these, so they may be lost for good.
const EXPENDABLE: [Topic; 4] =
    [topics::ORDER_EXPIRATION, topics::ORDER_AUTO_RECEIPT, topics::CHECKOUT_FAILED, topics::REFUND_REQUESTED];

#[derive(Default)]
pub struct Queues {
    /// The group's position, a serial number and the message.
    waiting: Vec<(usize, usize, Envelope)>,
    serial: usize,
}

pub async fn turn(world: Arc<World>) -> Result<()> {
    let (chance, topics) = (&world.chance, world.workers.topics());
    match chance.below(10) {
        0..2 => relay(&world, topics::ORDER_STATUS_CHANGED).await.map(drop),
        2 => relay(&world, topics::AFTER_SALE_COMMAND).await.map(drop),
        3..5 => relay(&world, topics[chance.below(topics.len())]).await.map(drop),
        5 => world.workers.retry(chance.below(world.workers.groups().count())).await,
        _ => {
            let waiting = world.queues.lock().waiting.iter().map(|(group, ..)| *group).collect::<Vec<_>>();
            let Some(group) = chance.pick(&waiting) else { return Ok(()) };
            deliver(&world, group).await
        }
    }
}

async fn relay(world: &World, topic: Topic) -> Result<usize> {
    let publish = |messages: Vec<Envelope>| {
        world.chance.outside(move || {
            let mut queues = world.queues.lock();
            for (group, _) in
                world.workers.groups().enumerate().filter(|(_, group)| group.topics.contains(&topic))
            {
                for message in &messages {
                    if !(EXPENDABLE.contains(&topic) && world.chance.fault("message dropped", 20)) {
                        queues.serial += 1;
                        let queued = (group, queues.serial, message.clone());
                        queues.waiting.push(queued);
                    }
                }
            }
            Ok(())
        })
    };
    world.workers.relay(topic, publish).await
}

/// Some of a group's messages in any order, whether or not another consumer has them in hand.
async fn deliver(world: &World, group: usize) -> Result<()> {
    let chance = &world.chance;
    let is_chosen = |queued: &&(usize, _, _)| queued.0 == group && !(chance.is_stormy() && chance.one_in(3));
    let mut batch: Vec<_> = world.queues.lock().waiting.iter().filter(is_chosen).cloned().collect();
    batch.sort_by_cached_key(|_| chance.below(1_000));
    let (serials, messages): (Vec<_>, Vec<_>) =
        batch.into_iter().map(|(_, serial, message)| (serial, message)).unzip();
    if messages.is_empty() {
        return Ok(());
    }
    world.workers.deliver(group, &messages).await?;
    if !chance.fault("message repeated", 10) {
        world.queues.lock().waiting.retain(|(_, serial, _)| !serials.contains(serial));
    }
    Ok(())
}

pub async fn drain(world: &World) -> anyhow::Result<()> {
    for round in 0.. {
        ensure!(round < 50, "messages never stop");
        for group in 0..world.workers.groups().count() {
            world.workers.retry(group).await?;
            deliver(world, group).await?;
        }
        let mut relayed = 0;
        for topic in world.workers.topics() {
            relayed += relay(world, topic).await?;
        }
        if relayed == 0 {
            break;
        }
    }
    Ok(())
}
