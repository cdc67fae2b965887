//! What a long command shows while it works.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result};
use indicatif::ProgressBar;

/// On standard error, and only if that is a terminal.
pub(super) fn spinner(message: String) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// Waits for the import of a file. `progress` says how much is written and of how much, once it is read.
pub(super) async fn importing<T>(
    file: &Path,
    import: impl Future<Output = kernel::Result<T>>,
    progress: impl AsyncFn() -> Option<(i64, i64)>,
) -> Result<T> {
    let spinner = spinner(format!("Reading {}", file.display()));
    let watch = async {
        loop {
            tokio::time::sleep(Duration::from_millis(250)).await;
            if let Some((done, total @ 1..)) = progress().await {
                spinner.set_message(format!("Writing: {}%", 100 * done / total));
            }
        }
    };
    tokio::select! {
        outcome = import => outcome.with_context(|| file.display().to_string()),
        never = watch => never,
    }
}
