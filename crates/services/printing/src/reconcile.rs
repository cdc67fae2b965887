//! Reconcile (对账) compares open orders with their snapshots, so that drift is found before a person notices it.
//! Orders go by when they were last checked, so a run that was cut short leaves none waiting for ever.

use contracts::{ReconcileProblem, ReconcileReport, ReconcileRequest};
use kernel::{Code, Result, time::SECOND};
use store::params;

use crate::{resync::Handling, turn::Turn};

/// A source that fails this often in a row is down, and the run ends.
const MOST_SILENCES: usize = 3;

impl Turn {
    /// Checks at most a second's worth of orders. Also returns the earliest time for the next turn.
    pub async fn reconcile(self, request: ReconcileRequest) -> Result<(ReconcileReport, i64)> {
        let (settings, id) = (&self.source.settings, self.id);
        let mut report = ReconcileReport {
            repaired: request.repair.unwrap_or(settings.repair),
            started_at: request.started_at.unwrap_or(self.began_at),
            ..ReconcileReport::default()
        };
        let sql = "SELECT number FROM printing_orders
                   WHERE source_id = $1 AND checked_at < $2
                     AND (is_open = 1 OR drifted = 1 OR problem IS NOT NULL)
                   ORDER BY checked_at LIMIT $3";
        let rate = settings.reconcile_per_second;
        let numbers: Vec<String> =
            self.context.store.all(sql, params![id, report.started_at, rate + 1]).await?;
        let mut silences = 0;
        for number in numbers {
            report.has_more = report.checked == rate || report.checked > 0 && silences == 0 && self.is_over();
            if report.has_more {
                break;
            }
            report.checked += 1;
            let aligned =
                self.align(&number, if report.repaired { Handling::Repair } else { Handling::Report }).await;
            silences =
                if aligned.as_ref().is_err_and(|error| !error.is_refusal()) { silences + 1 } else { 0 };
            match aligned {
                Ok(difference) => {
                    report.drifted.extend(Some(difference).filter(|difference| !difference.is_empty()))
                }
                Err(error) if silences == MOST_SILENCES || error.code() == Code::Internal => {
                    return Err(error);
                }
                Err(error) => report
                    .problems
                    .push(ReconcileProblem { external_order_id: number, reason: Some((&error).into()) }),
            }
        }
        if !report.has_more {
            let sql = "UPDATE printing_sources SET reconciled_at = $2 WHERE id = $1";
            self.write(move |tx| async move { tx.run(sql, params![id, tx.now]).await }).await?;
        }
        let next_at = self.began_at + report.checked * SECOND / rate;
        Ok((report, next_at))
    }
}
