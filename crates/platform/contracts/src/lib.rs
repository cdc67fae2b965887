//! Everything that services know of one another: the calls and events in `proto/`, and what is
//! generated from them. A call is a method of a trait; the [`Directory`] says who answers it.

mod access;
mod address;
mod category;
mod coupon;
mod directory;
mod findings;
mod json;
mod operations;
mod page;
mod printing;
mod readings;
mod record;
mod refusals;
mod remote;
mod scope;
mod service;
mod settings;
pub mod topics;

#[allow(clippy::large_enum_variant)]
mod messages {
    include!(concat!(env!("OUT_DIR"), "/suanpan.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/enum_names.rs"));
}

pub use async_trait::async_trait;
pub use directory::*;
pub use json::from_json;
pub use messages::*;
pub use page::Window;
pub use readings::normal_login;
pub use record::{API_KEY_PREFIX, Record, SHOP_BOOK};
pub use refusals::*;
pub use remote::{Method, Transport};
pub use scope::is_in_regions;
pub use service::Service;

/// The compiled .proto files, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
