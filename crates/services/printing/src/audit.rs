//! Orders against their jobs. Whether they agree with their source is for reconcile to say.

use bus::Rule;
use contracts::*;
use kernel::Result;

use crate::PrintingService;

const RULES: &[Rule] = &[Rule {
    kind: "printing",
    broken_by: "SELECT 'printing order ' || number,
                       'is ' || status || ' and counts ' || job_count || ' jobs, but has ' || found
                FROM (SELECT number, status, job_count,
                             (SELECT COUNT(*) FROM printing_jobs
                              WHERE order_id = o.id AND withdrawn = 0) AS found
                      FROM printing_orders o) AS counted
                WHERE found <> job_count OR found > 0 AND status <> 'active'",
}];

#[async_trait]
impl Books for PrintingService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(RULES, None).await
    }

    async fn audit_against_orders(&self, _: OrderStretch) -> Result<Findings> {
        Ok(Findings::default())
    }
}
