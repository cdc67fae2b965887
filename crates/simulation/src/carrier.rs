//! A carrier with books of its own.

use std::{collections::BTreeMap, sync::Arc};

use carriers::{Carrier, Parcel, Tracked};
use contracts::{ParcelState, TrackingEvent, async_trait};
use kernel::{Result, refuse};
use parking_lot::Mutex;

use crate::chance::Chance;

pub const CODE: &str = "simulated";

#[derive(Clone)]
pub struct Courier {
    pub chance: Arc<Chance>,
    /// By reference: the order, and the units of each line in the parcel.
    pub waybills: Arc<Mutex<BTreeMap<i64, Waybill>>>,
}

pub type Waybill = (i64, Vec<i64>);

#[async_trait]
impl Carrier for Courier {
    fn code(&self) -> &'static str {
        CODE
    }

    fn tracks(&self) -> bool {
        true
    }

    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String> {
        let create = || {
            if self.chance.fault("waybill refused", 5) {
                refuse!(ProviderRefused, "No courier is free.", "暂无快递员。");
            }
            let units = parcel.lines().map(|(_, units)| units).collect();
            self.waybills.lock().entry(parcel.reference).or_insert((parcel.order.order_no, units));
            Ok(parcel.reference.to_string())
        };
        self.chance.outside(create).await
    }

    async fn cancel_waybill(&self, reference: i64, _: Option<&str>) -> Result<()> {
        self.chance.outside(|| Ok(self.waybills.lock().remove(&reference))).await.map(drop)
    }

    async fn track(&self, parcels: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>> {
        let delivered = |parcel: &Tracked| {
            let state = ParcelState::Delivered.into();
            (
                parcel.reference,
                TrackingEvent { state, description: String::new(), occurred_at: parcel.shipped_at + 1 },
            )
        };
        self.chance.outside(|| Ok(parcels.iter().map(delivered).collect())).await
    }
}
