//! The background tasks of a process: services register them, and the binary starts and stops them.

use std::{sync::Arc, time::Duration};

use contracts::{
    Service, Settings,
    topics::{Event, Subscription},
};
use kernel::{
    Result,
    time::{HOUR, SECOND},
};
use tokio::sync::Notify;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{Context, Handler, Prune, Sweep, broker, consumer::Consumer, outbox, parked, sweep::Bound};

/// For delayed messages, retries, and commits of other processes.
const POLL: i64 = SECOND / 2;
/// Under load, this pause between rounds turns single messages into batches.
pub(crate) const PACE: Duration = Duration::from_millis(40);

pub(crate) enum Progress {
    Idle,
    Some,
    More,
}

pub struct Workers {
    pub(crate) context: Context,
    pub(crate) consumers: Vec<Arc<Consumer>>,
    pub(crate) sweeps: Vec<(Service, Sweep, Bound, Handler<i64>)>,
    prunes: Vec<Prune>,
}

impl Workers {
    pub fn new(context: Context) -> Self {
        Self { context, consumers: Vec::new(), sweeps: Vec::new(), prunes: Vec::new() }
    }

    pub fn consume<E: Event>(&mut self, subscription: Subscription<E>, handler: Handler<E>) {
        self.consumers.push(Arc::new(Consumer { group: subscription.0, handler: Box::new(handler) }));
    }

    pub fn sweep(&mut self, service: Service, sweep: Sweep, handler: Handler<i64>) {
        self.sweeps.push((service, sweep, |now| now, handler));
    }

    pub fn prune(&mut self, prune: Prune) {
        self.prunes.push(prune);
    }

    /// Stopping drops work wherever it is, which is as safe as a crash.
    pub fn start(self, tasks: &TaskTracker, stop: &CancellationToken) {
        let Self { context, consumers, sweeps, prunes } = self;
        let spawn = |task: std::pin::Pin<Box<dyn Future<Output = ()> + Send>>| {
            tasks.spawn(stop.clone().run_until_cancelled_owned(task));
        };
        let chosen = |wanted: &dyn Fn(&Consumer) -> bool| -> Vec<_> {
            consumers.iter().filter(|consumer| wanted(consumer)).cloned().collect()
        };
        for topic in context.published_topics() {
            let (context, consumers) =
                (context.clone(), chosen(&|consumer| consumer.group.topics.contains(&topic)));
            spawn(Box::pin(async move {
                let round = || outbox::deliver_due(&context, topic, &consumers);
                keep_up(&context, topic.name, context.bell(topic.name), round).await
            }));
        }
        if let Some(broker) = &context.broker {
            for consumer in &consumers {
                let (context, broker, consumer) = (context.clone(), broker.clone(), consumer.clone());
                spawn(Box::pin(async move {
                    keep_up(&context, consumer.group.name, None, || {
                        broker::consume(&context, &broker, &consumer)
                    })
                    .await
                }));
            }
        }
        for service in Service::ALL {
            let (context, consumers) =
                (context.clone(), chosen(&|consumer| consumer.group.service == service));
            if !consumers.is_empty() {
                spawn(Box::pin(async move {
                    keep_up(&context, "retries", None, || parked::retry_due(&context, service, &consumers))
                        .await
                }));
            }
        }
        for (service, sweep, bound, handler) in sweeps {
            let context = context.clone();
            spawn(Box::pin(async move {
                repeat(&context, sweep.name, sweep.every_seconds, || {
                    sweep.run(&context, service, bound, &handler)
                })
                .await
            }));
        }
        for prune in prunes {
            let context = context.clone();
            spawn(Box::pin(async move {
                repeat(&context, prune.name, |_| HOUR / SECOND, || prune.run(&context)).await
            }));
        }
    }
}

async fn keep_up<F>(context: &Context, name: &str, bell: Option<&Notify>, round: impl Fn() -> F)
where
    F: Future<Output = Result<Progress>>,
{
    let silent = Notify::new();
    loop {
        let next_poll = context.clock.now() + POLL;
        match round().await {
            Ok(Progress::More) => tokio::task::yield_now().await,
            Ok(Progress::Some) => tokio::time::sleep(PACE).await,
            Ok(Progress::Idle) => tokio::select! {
                () = bell.unwrap_or(&silent).notified() => {}
                () = context.clock.sleep_until(next_poll) => {}
            },
            Err(error) => {
                tracing::warn!(task = name, %error, "delivery failed and will be tried again");
                context.clock.sleep_until(context.clock.now() + SECOND).await;
            }
        }
    }
}

/// Runs at start-up, and then as often as the settings say at the time.
async fn repeat<F>(context: &Context, name: &str, every_seconds: fn(&Settings) -> i64, run: impl Fn() -> F)
where
    F: Future<Output = Result<()>>,
{
    loop {
        let started_at = context.clock.now();
        if let Err(error) = context.store.in_turn(name, run()).await {
            tracing::warn!(sweep = name, %error, "a sweep failed and will run again");
        }
        loop {
            let settings = context.services.settings().await.unwrap_or_else(|_| Settings::defaults().into());
            let (now, due_at) = (context.clock.now(), started_at + every_seconds(&settings) * SECOND);
            if now >= due_at {
                break;
            }
            context.clock.sleep_until(due_at.min(now + SECOND)).await;
        }
    }
}
