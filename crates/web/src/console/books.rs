//! The audit.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin/audit", get(audit))
}

async fn audit(page: Page) -> Shown {
    page.me()?;
    let report = page.services().auditor().audit(Empty {}).await?;
    render!(page, "console/audit.html", report: AuditReport)
}
