//! Queries outside a transaction share connections, so that the server answers several each time it wakes.

use std::sync::{Arc, Weak};

use deadpool_postgres::Client;
use kernel::Result;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

/// Bounds how many queries can wait behind a slow one.
const MOST_QUERIES: usize = 16;

/// The first query takes the connection from the pool, and the last gives it back.
type Shared = OnceCell<Result<Client>>;

/// The connection that was last begun, and how many queries have joined it.
#[derive(Default)]
pub(super) struct Sharing(Mutex<(Weak<Shared>, usize)>);

impl Sharing {
    pub fn join(&self) -> Arc<Shared> {
        let (latest, joined) = &mut *self.0.lock();
        let shared = latest.upgrade().filter(|_| *joined < MOST_QUERIES).unwrap_or_else(|| {
            let shared = Arc::default();
            (*latest, *joined) = (Arc::downgrade(&shared), 0);
            shared
        });
        *joined += 1;
        shared
    }
}
