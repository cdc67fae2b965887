//! A write of staff is entered in the audit log before it is carried out, and then gets its outcome.

use contracts::{Directory, Ref, StaffAction};
use kernel::Result;

const LONGEST_TEXT: usize = 2_000;

/// A write that cannot be logged is not carried out. `status_of` gives its outcome as an HTTP status.
pub async fn logged<T>(
    services: &Directory,
    action: StaffAction,
    write: impl Future<Output = T>,
    status_of: fn(&T) -> u16,
) -> Result<T> {
    let log = services.staff_log();
    let [path, detail] = [&action.path, &action.detail].map(|text| text.chars().take(LONGEST_TEXT).collect());
    let Ref { id } = log.begin_staff_action(StaffAction { path, detail, ..action }).await?;
    let outcome = write.await;
    let ended = StaffAction { id, status: Some(status_of(&outcome).into()), ..StaffAction::default() };
    if let Err(error) = log.end_staff_action(ended).await {
        tracing::warn!(%error, "the outcome of a staff write was not logged");
    }
    Ok(outcome)
}
