//! Calls between processes, over gRPC. The messages are already bytes here: `contracts` encodes them.

mod client;
mod codec;
mod server;
mod status;

pub use client::Client;
pub use server::{Server, ServerIdentity};

/// Says which of a process's services is meant, for the calls that every service answers.
const SERVICE_HEADER: &str = "suanpan-service";
const MODE_HEADER: &str = "suanpan-mode";
const ORIGIN_HEADER: &str = "suanpan-origin";
/// Above the largest upload once it is unpacked.
const MOST_BYTES: usize = 320 << 20;

/// What all processes of one shop have in common.
#[derive(Clone)]
pub struct Cluster {
    pub secret: String,
    /// Whether the shop trades in play money. A command does not know.
    pub sandbox: Option<bool>,
}

impl Cluster {
    fn authorization(&self) -> String {
        format!("Bearer {}", self.secret)
    }

    fn mode(&self) -> Option<&'static str> {
        self.sandbox.map(|sandbox| if sandbox { "sandbox" } else { "live" })
    }
}
