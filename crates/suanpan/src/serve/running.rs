//! A process's tasks, and their orderly end.

use std::time::Duration;

use anyhow::Result;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const LONGEST_SHUTDOWN: Duration = Duration::from_secs(20);

pub struct Running {
    pub tasks: TaskTracker,
    pub stop: CancellationToken,
}

impl Running {
    pub fn new() -> Result<Self> {
        let (asked_to_stop, stop) = (stop_signal()?, CancellationToken::new());
        let guard = stop.clone().drop_guard();
        tokio::spawn(async move {
            asked_to_stop.await;
            drop(guard);
        });
        Ok(Self { tasks: TaskTracker::new(), stop })
    }

    pub async fn until_stopped(self) {
        self.stop.cancelled().await;
        tracing::info!("stopping");
        self.tasks.close();
        if tokio::time::timeout(LONGEST_SHUTDOWN, self.tasks.wait()).await.is_err() {
            tracing::warn!("some requests were still running");
        }
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Past a limit on file size, a write then fails like one to a full disk, instead of ending the process.
    let _ = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
