//! Strict stand-ins for payment providers and carriers, written from their protocols. They share no code
//! with the adapters. A request that breaks its protocol fails the test.

pub mod alipay;
pub mod jd;
pub mod keys;
mod server;
pub mod sf;
pub mod smtp;
pub mod sto;
mod trades;
mod waybills;
pub mod wechat;

pub use server::{Call, Fault, StandIn};
pub use trades::{Notice, PaymentStandIn};
pub use waybills::{CarrierStandIn, Stage, Waybill};
