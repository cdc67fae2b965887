//! The data folder: the SQLite file. Only its owner may read it.

use std::{
    fs::{DirBuilder, File, TryLockError},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn new(given: Option<&Path>, demo: bool) -> Self {
        Self(given.unwrap_or(Path::new(if demo { "suanpan-demo" } else { "suanpan-data" })).into())
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("suanpan.db")
    }

    fn create(&self) -> Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0).with_context(|| format!("creating {}", self.0.display()))
    }

    /// Held for as long as the returned file is open.
    pub fn claim_for_one_server(&self) -> Result<File> {
        self.create()?;
        let lock = private_file(&self.0.join("server.lock"))?;
        match lock.try_lock() {
            Ok(()) => private_file(&self.database()).map(|_| lock),
            Err(TryLockError::WouldBlock) => bail!(
                "another server is running on {}. SQLite serves one; several need --database postgres://…",
                self.0.display()
            ),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

pub fn private_file(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .with_context(|| format!("opening {}", path.display()))
}
