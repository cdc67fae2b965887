//! A service's part of the audit, as rules in SQL.

use contracts::Findings;
use kernel::Result;
use store::params;

use crate::Context;

pub struct Rule {
    pub kind: &'static str,
    /// Selects a subject and a detail for each thing that breaks the rule.
    pub broken_by: &'static str,
}

impl Context {
    /// Checks every rule at one instant. `pending` counts the service's unfinished work.
    pub async fn audit(&self, rules: &'static [Rule], pending: Option<&'static str>) -> Result<Findings> {
        self.store
            .scan(move |db| async move {
                let mut findings = Findings::default();
                if let Some(pending) = pending {
                    findings.pending = db.one(pending, params![]).await?;
                }
                for Rule { kind, broken_by } in rules {
                    db.for_each(broken_by, params![], |(subject, detail)| {
                        findings.problem(kind, subject, detail)
                    })
                    .await?;
                }
                Ok(findings)
            })
            .await
    }
}
