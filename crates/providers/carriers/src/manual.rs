//! Any carrier that we do not talk to: staff type its name and the tracking number.

use contracts::{TrackingEvent, async_trait};
use kernel::{Result, validate};

use crate::{Carrier, Parcel, Tracked};

pub struct Manual;

#[async_trait]
impl Carrier for Manual {
    fn code(&self) -> &'static str {
        "manual"
    }

    fn takes_typed_numbers(&self) -> bool {
        true
    }

    fn tracks(&self) -> bool {
        false
    }

    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String> {
        validate::required(("tracking number", "运单号"), parcel.tracking_no.unwrap_or_default(), 64)
    }

    async fn cancel_waybill(&self, _: i64, _: Option<&str>) -> Result<()> {
        Ok(())
    }

    async fn track(&self, _: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>> {
        Ok(Vec::new())
    }
}
