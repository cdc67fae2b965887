//! The shop's settings: their defaults, and each process's copy of them.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use kernel::{Currency, Result, time::Zone};
use parking_lot::RwLock;

use crate::{Directory, Empty, Settings, SettingsPatch};

/// Another process's change is seen within a second.
const FRESH_FOR: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(2);

impl Settings {
    pub fn defaults() -> Self {
        Self {
            shop_name: "Suanpan".into(),
            currency: "CNY".into(),
            time_zone: "Asia/Shanghai".into(),
            daily_points: 10,
            points_per_unit: 1,
            growth_per_unit: 1,
            max_unpaid_orders: 5,
            payment_timeout_seconds: 30 * 60,
            provider_silence_seconds: 10 * 60,
            auto_receipt_seconds: 10 * 24 * 3600,
            order_sweep_seconds: 60,
            auto_receipt_sweep_seconds: 3600,
            refund_sweep_seconds: 60,
            tracking_sweep_seconds: 5 * 60,
            redeem_points: 1,
            redeem_value: 1,
            points_life_seconds: 365 * 24 * 3600,
            after_sale_seconds: 7 * 24 * 3600,
            return_seconds: 7 * 24 * 3600,
            most_cards: 3,
            tax_percent: 13,
            seller_name: String::new(),
            seller_tax_id: String::new(),
            hold_sweep_seconds: 60,
        }
    }

    pub fn money(&self) -> Result<Currency> {
        Currency::from_code(&self.currency)
    }

    pub fn zone(&self) -> Result<Zone> {
        Zone::named(&self.time_zone)
    }
}

#[derive(Default)]
pub(crate) struct SettingsCache(RwLock<Option<(Instant, Arc<Settings>)>>);

impl Directory {
    /// While `admin` is down, nobody can change the settings, so the last ones stand.
    pub async fn settings(&self) -> Result<Arc<Settings>> {
        let known = self.settings.0.read().clone();
        if let Some((read_at, settings)) = &known
            && read_at.elapsed() < FRESH_FOR
        {
            return Ok(settings.clone());
        }
        let asked_at = Instant::now();
        let asking = self.shop_settings().get_settings(Empty {});
        let settings = match known {
            None => Arc::new(asking.await?),
            Some((_, last)) => match tokio::time::timeout(PATIENCE, asking).await {
                Ok(Ok(settings)) => Arc::new(settings),
                _ => return Ok(self.remember(Instant::now(), last)),
            },
        };
        Ok(self.remember(asked_at, settings))
    }

    /// `json` is an object with the fields that change. They take effect at once in this process.
    /// A split shop answers when the copies in its other processes have run out, too.
    pub async fn change_settings(&self, json: String) -> Result<Settings> {
        let settings = self.shop_settings().update_settings(SettingsPatch { json }).await?;
        self.remember(Instant::now(), Arc::new(settings.clone()));
        if self.has_remotes.load(Relaxed) {
            tokio::time::sleep(FRESH_FOR).await;
        }
        Ok(settings)
    }

    /// A slow read that began before a change must not replace it.
    fn remember(&self, as_of: Instant, settings: Arc<Settings>) -> Arc<Settings> {
        let mut cached = self.settings.0.write();
        match &*cached {
            Some((newer, settings)) if *newer > as_of => settings.clone(),
            _ => cached.insert((as_of, settings)).1.clone(),
        }
    }
}
