//! Carriers behind one trait. An error from a call means that its outcome is unknown,
//! unless its code is `provider_refused`.

mod express;
pub mod jd;
mod local;
mod manual;
pub mod sf;
pub mod sto;

use contracts::{Address, Order, TrackingEvent, async_trait};
pub use express::Sender;
use kernel::{OrInternal, Result};
pub use local::Local;
pub use manual::Manual;

#[async_trait]
pub trait Carrier: Send + Sync {
    /// The name that staff choose, such as `local`.
    fn code(&self) -> &'static str;

    /// Whether staff type the tracking number instead of the carrier issuing one.
    fn takes_typed_numbers(&self) -> bool {
        false
    }

    /// Whether [`Self::track`] can ever report anything.
    fn tracks(&self) -> bool;

    /// For a carrier that finds a waybill only by its own number: one to store before the waybill is asked for.
    async fn draw_number(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Returns the tracking number. Repeating a parcel's reference never makes a second waybill.
    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String>;

    /// Succeeds also when there is nothing to cancel.
    async fn cancel_waybill(&self, reference: i64, tracking_no: Option<&str>) -> Result<()>;

    /// Every scan so far of each parcel, with its reference, in any order.
    async fn track(&self, parcels: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>>;
}

pub struct Parcel<'a> {
    /// Our number for this shipment.
    pub reference: i64,
    pub order: &'a Order,
    /// Typed by staff, or drawn beforehand.
    pub tracking_no: Option<&'a str>,
}

impl Parcel<'_> {
    pub fn receiver(&self) -> Result<&Address> {
        self.order.receiver.as_ref().ok_or("an order without a receiver").or_internal()
    }

    /// Each line's name and the units to send, which leave out those refunded.
    pub fn lines(&self) -> impl Iterator<Item = (&str, i64)> {
        self.order.lines.iter().map(|line| (&*line.name, line.quantity - line.refunded_quantity))
    }
}

pub struct Tracked {
    pub reference: i64,
    pub tracking_no: String,
    pub shipped_at: i64,
}
