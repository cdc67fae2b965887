//! Commands that write are entered in the audit log, like the writes of staff.

use anyhow::Result;
use contracts::{Directory, StaffAction};
use serde_json::Value;

pub(super) const ACTOR: &str = "command line";

/// `detail` is chosen by the command, since its arguments can hold secrets.
pub(super) async fn logged<T>(
    services: &Directory,
    command: &str,
    detail: Value,
    write: impl Future<Output = Result<T>>,
) -> Result<T> {
    let action = StaffAction {
        staff: ACTOR.into(),
        method: "RUN".into(),
        path: command.into(),
        detail: detail.to_string(),
        ..StaffAction::default()
    };
    gateway::logged(services, action, write, status).await?
}

fn status<T>(outcome: &Result<T>) -> u16 {
    match outcome {
        Ok(_) => 200,
        Err(error) => error.downcast_ref::<kernel::Error>().map_or(500, |error| error.code().http_status()),
    }
}
