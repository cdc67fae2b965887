//! SQLite: one writer thread that commits whatever is waiting together, and readers beside it.

mod connection;
mod memory;
mod readers;
mod writer;

use std::{path::Path, sync::Arc};

pub(crate) use connection::Connection;
use kernel::Result;
pub use memory::Gate;
pub(crate) use memory::Memory;
pub(crate) use readers::{Readers, Snapshot};
use writer::Writer;

use crate::db::{Body, Outcome};

pub(crate) struct Sqlite {
    writer: Writer,
    readers: Arc<Readers>,
}

impl Sqlite {
    pub fn open(file: &Path) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { writer: Writer::start(file)?, readers: Readers::new(file) }))
    }

    pub fn readers(&self) -> Arc<Readers> {
        self.readers.clone()
    }

    pub async fn write(&self, body: Body) -> Result<Outcome> {
        self.writer.write(body).await
    }

    /// The writer closes last, which folds the write-ahead log into the one file.
    pub async fn close(&self) {
        self.readers.close();
        self.writer.close().await;
    }
}
