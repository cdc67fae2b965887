//! The commands beside `serve`. They call the same services as the API, here or in a running split shop.

mod audit;
mod broker;
mod copying;

pub use audit::audit;
pub use broker::leave_broker;
pub use copying::{backup, copy, restore};
