//! What every other crate shares: money, ids, time, errors and keys. It knows no business rule.

mod clock;
mod error;
mod ids;
mod keys;
pub mod limits;
mod money;
pub mod password;
mod shares;
mod task;
pub mod time;
pub mod validate;

pub use clock::{Clock, ManualTime};
pub use error::{Code, Error, OrInternal, Result, Text};
pub use ids::Ids;
pub use keys::{Key, digest, fingerprint};
pub use money::{Currency, Money};
pub use shares::{percent_of, share_of_first, spread};
pub use task::{heavy, to_the_end};
