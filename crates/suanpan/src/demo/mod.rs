//! The sample shop of `--demo`. Everything in it is made through the services.

mod catalogue;
mod factory;
mod promotions;
mod trade;

use std::net::SocketAddr;

use bus::Context;
use contracts::*;
use kernel::{Clock, Key, ManualTime, Result, time::DAY};
use serde_json::Value;

use crate::wiring::{self, Surroundings};

pub const BUYER: &str = "buyer@example.com";
const DAYS: i64 = 28;

pub struct Demo {
    pub password: String,
    /// Where this process answers, for the printing source that reads the shop's own book.
    pub listener: SocketAddr,
}

/// Where a sample is made, and when.
struct Stage<'a> {
    services: &'a Directory,
    now: i64,
    /// Absent where the services have clocks of their own.
    clock: Option<std::sync::Arc<ManualTime>>,
}

impl Stage<'_> {
    fn go_to(&self, at: i64) {
        if let Some(clock) = &self.clock {
            clock.set(at.min(self.now));
        }
    }
}

impl Demo {
    /// Gives the orders a past, on a clock of its own. Call it before the workers start, which then catch up.
    pub async fn fill_store(&self, context: &Context, key: Key) -> anyhow::Result<bool> {
        let now = context.clock.now();
        let clock = ManualTime::starting_at(now - (DAYS + 1) * DAY);
        let past = Context::new(
            context.store.clone(),
            Clock::Manual(clock.clone()),
            Default::default(),
            Service::ALL.into(),
            None,
        )
        .await?;
        wiring::host(&past, &past.services, Surroundings { sandbox: true, ..Surroundings::bare(key)? });
        Ok(self.play(Stage { services: &past.services, now, clock: Some(clock) }).await?)
    }

    /// For a split shop, whose orders are all of today.
    pub async fn fill(&self, services: &Directory, now: i64) -> Result<bool> {
        self.play(Stage { services, now, clock: None }).await
    }

    /// Leaves a shop that has any product or category alone, and says whether it filled this one.
    async fn play(&self, stage: Stage<'_>) -> Result<bool> {
        let services = stage.services;
        for service in Service::ALL {
            services.operations(service).get_backlog(Empty {}).await?;
        }
        let any_product = ProductQuery { for_staff: true, limit: Some(1), ..ProductQuery::default() };
        let has_products = !services.catalogue().list_products(any_product).await?.items.is_empty();
        if has_products || !services.categories().list_categories(Empty {}).await?.items.is_empty() {
            return Ok(false);
        }
        let products = catalogue::fill(services).await?;
        let coupon_id = promotions::fill(&stage, &products).await?;
        trade::fill(&stage, &products, coupon_id, &self.password).await?;
        factory::fill(services, self.listener).await.map(|()| true)
    }
}

/// A message, written as the API takes it.
fn message<T: serde::de::DeserializeOwned>(json: Value) -> Result<T> {
    from_json(json.to_string().as_bytes())
}
