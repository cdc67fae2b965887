//! Work that outlives a request: messages, retries, dead letters and sweeps.
//!
//! A message is a row in the outbox, committed with the change that caused it. It is delivered
//! at least once and in no promised order, so every handler is idempotent by business key.

mod audit;
mod broker;
mod claims;
mod consumer;
mod context;
mod crank;
mod gauges;
mod handler;
mod holder;
mod lease;
mod operations;
mod outbox;
mod parked;
mod sweep;
mod workers;

pub use audit::Rule;
pub use broker::{Broker, take_back};
pub use claims::{Claims, Moved};
pub use context::{Change, Context};
pub use handler::Handler;
pub use holder::Holder;
pub use lease::Lease;
pub use operations::ServiceOperations;
pub use sweep::{Prune, Sweep};
pub use workers::Workers;

pub const MIGRATIONS: store::Migrations =
    store::Migrations { owner: "bus", steps: &[include_str!("../migrations/1.sql")] };
