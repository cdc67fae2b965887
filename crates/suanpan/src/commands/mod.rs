//! The commands beside `serve`. They call the same services as the API, here or in a running split shop.

mod audit;
mod audit_log;
mod broker;
mod completions;
mod copying;
mod import;
mod passwords;
mod printing;
mod progress;
mod records;

pub use audit::audit;
pub use broker::leave_broker;
pub use completions::completions;
pub use copying::{backup, copy, restore};
pub use import::{Import, import};
pub use passwords::reset_password;
pub(crate) use passwords::{random_password, show_once};
pub use printing::{Printing, printing};
pub use records::{Records, records};
