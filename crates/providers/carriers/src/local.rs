//! The shop's own delivery. Staff add its tracking events.

use contracts::{ParcelState, TrackingEvent, async_trait};
use kernel::{Clock, Result, time::MINUTE};

use crate::{Carrier, Parcel, Tracked};

/// Minutes after shipping.
const SIMULATED_JOURNEY: [(i64, ParcelState); 4] = [
    (1, ParcelState::Collected),
    (3, ParcelState::InTransit),
    (6, ParcelState::OutForDelivery),
    (9, ParcelState::Delivered),
];

pub struct Local {
    /// In a sandbox shop, parcels travel by themselves on this clock.
    pub simulated_on: Option<Clock>,
}

#[async_trait]
impl Carrier for Local {
    fn code(&self) -> &'static str {
        "local"
    }

    fn tracks(&self) -> bool {
        self.simulated_on.is_some()
    }

    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String> {
        Ok(format!("L{}", parcel.reference))
    }

    async fn cancel_waybill(&self, _: i64, _: Option<&str>) -> Result<()> {
        Ok(())
    }

    async fn track(&self, parcels: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>> {
        let Some(now) = self.simulated_on.as_ref().map(Clock::now) else { return Ok(Vec::new()) };
        let journeys = parcels.iter().flat_map(|parcel| {
            SIMULATED_JOURNEY.map(|(minutes, state)| {
                let occurred_at = parcel.shipped_at + minutes * MINUTE;
                (
                    parcel.reference,
                    TrackingEvent { state: state.into(), description: String::new(), occurred_at },
                )
            })
        });
        Ok(journeys.filter(|(_, event)| event.occurred_at <= now).collect())
    }
}
