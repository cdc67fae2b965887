//! Who answers each call. The binary fills it in once; a caller cannot tell a neighbour in its own
//! process from one across the network.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use kernel::Result;
use prost::bytes::Bytes;

use crate::{
    Method, Service, Transport, async_trait,
    messages::*,
    remote::{Answer, Remote, answer},
    settings::SettingsCache,
};

include!(concat!(env!("OUT_DIR"), "/calls.rs"));

#[derive(Default)]
pub struct Directory {
    traits: Traits,
    books: [Slot<dyn Books>; Service::ALL.len()],
    operations: [Slot<dyn Operations>; Service::ALL.len()],
    pub(crate) settings: SettingsCache,
    pub(crate) has_remotes: AtomicBool,
}

impl Directory {
    pub fn books(&self, service: Service) -> &dyn Books {
        self.books[service as usize].get()
    }

    pub fn operations(&self, service: Service) -> &dyn Operations {
        self.operations[service as usize].get()
    }

    pub fn provide_operations(&self, service: Service, operations: Arc<dyn Operations>) {
        self.operations[service as usize].fill(operations);
    }

    pub fn provide_remote(&self, service: Service, transport: Arc<dyn Transport>) {
        self.has_remotes.store(true, Relaxed);
        let remote = Arc::new(Remote { service, transport });
        self.provide_operations(service, remote.clone());
        self.provide_traits_of(service, remote);
    }
}

/// Filled after construction, because services call each other in a circle.
struct Slot<T: ?Sized>(OnceLock<Arc<T>>);

impl<T: ?Sized> Default for Slot<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: ?Sized> Slot<T> {
    fn fill(&self, service: Arc<T>) {
        assert!(self.0.set(service).is_ok(), "a service is provided once");
    }

    fn get(&self) -> &T {
        self.0.get().expect("every service is provided before the first call")
    }
}
