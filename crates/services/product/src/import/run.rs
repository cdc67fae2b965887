//! Makes an import all or nothing without one long transaction.
//!
//! A run takes the catalogue, stores its steps, and decides in one short commit. If it dies before that commit
//! nothing has changed. If it dies after, the sweep applies the steps that are left.

use bus::{Change, Handler, Prune, Sweep, Workers};
use contracts::*;
use kernel::{
    Error, OrInternal, Result, refuse,
    time::{DAY, MINUTE, SECOND},
};
use store::{Bytes, params};

use super::step::Step;
use crate::{ProductService, revision};

const TIME_TO_DECIDE: i64 = 5 * MINUTE;
const TIME_FOR_A_STEP: i64 = 10 * SECOND;
/// Milliseconds in which a server beside the command line can take SQLite's writer.
const PAUSE: i64 = 4;

const DEAD_RUNS: Sweep = Sweep {
    name: "product-imports",
    every_seconds: |settings| settings.hold_sweep_seconds,
    due: "SELECT run_id FROM product_catalogue WHERE run_id > $1 AND expires_at < $2 LIMIT $3",
};
const OLD_IMPORTS: Prune = Prune {
    name: "old-imports",
    keep_for: DAY,
    delete: "DELETE FROM product_imports WHERE id IN (SELECT id FROM product_imports WHERE id < $1 LIMIT $2)",
};
/// Fewer at a time than other rows, since a piece is large.
const OLD_PIECES: Prune = Prune {
    name: "old-import-pieces",
    keep_for: 2 * DAY,
    delete: "DELETE FROM product_import_pieces WHERE id IN (
                 SELECT id FROM product_import_pieces
                 WHERE id < $1 AND owner_id <> (SELECT COALESCE(run_id, 0) FROM product_catalogue)
                 LIMIT CAST($2 AS BIGINT) / 20)",
};

impl ProductService {
    pub(crate) fn tend_imports(&self, workers: &mut Workers) {
        workers.sweep(Service::Product, DEAD_RUNS, Handler::each(self, Self::end_run));
        workers.prune(OLD_IMPORTS);
        workers.prune(OLD_PIECES);
    }

    pub(super) async fn run(self, import: ProductImport) -> Result<ProductImportReport> {
        let run_id = self.context.ids.next();
        let sql = "UPDATE product_catalogue SET run_id = $1, is_decided = FALSE, expires_at = $2 WHERE run_id IS NULL";
        let taking =
            move |tx: Change| async move { tx.changed(sql, params![run_id, tx.now + TIME_TO_DECIDE]).await };
        if !self.context.write(taking).await? {
            return Err(revision::importing());
        }
        let decided = self.decide(run_id, import).await;
        self.end_run(run_id).await?;
        decided
    }

    async fn decide(&self, run_id: i64, import: ProductImport) -> Result<ProductImportReport> {
        let (report, steps) = self.plan(&import).await?;
        if let Some(first) = report.problems.first().filter(|_| !import.skip_bad_rows) {
            let (count, RowProblem { line, detail, detail_zh }) = (report.bad_rows, first);
            let refusal = kernel::refusal!(
                InvalidInput,
                "Nothing was imported. Bad rows: {count}. Line {line}: {detail}",
                "有 {count} 行有误，未导入任何内容。第 {line} 行：{detail_zh}"
            );
            return Err(refusal.with("problems", &report.problems));
        }
        let count = steps.len() as i64;
        for mut step in steps {
            step.staff.clone_from(&import.staff);
            self.store_piece(run_id, serde_json::to_vec(&step).or_internal()?).await?;
        }
        self.context
            .write(move |tx| async move {
                let sql = "UPDATE product_catalogue SET is_decided = TRUE, expires_at = $2 WHERE run_id = $1";
                if !tx.changed(sql, params![run_id, tx.now + TIME_FOR_A_STEP]).await? {
                    refuse!(
                        Unavailable,
                        "The import took too long, and nothing was imported.",
                        "导入超时，未导入任何内容。"
                    );
                }
                let sql = "UPDATE product_imports SET run_id = $2, steps = $3 WHERE id = $1";
                tx.run(sql, params![import.id, run_id, count]).await
            })
            .await?;
        Ok(ProductImportReport { applied: true, ..report })
    }

    /// Gives up a run that is not decided, and finishes one that is. Several processes may do so at once.
    async fn end_run(self, run_id: i64) -> Result<()> {
        let Self { context, .. } = self;
        while context.write(move |tx| async move { next_step(&tx, run_id).await }).await? {
            context.clock.sleep_until(context.clock.now() + PAUSE).await;
        }
        Ok(())
    }
}

/// Says whether there was one. If not, the catalogue is free again.
async fn next_step(tx: &Change, run_id: i64) -> Result<bool> {
    let sql = "UPDATE product_catalogue SET revision = revision + 1, expires_at = $2 WHERE run_id = $1
               RETURNING revision, is_decided";
    if let Some((revision, true)) = tx.optional(sql, params![run_id, tx.now + TIME_FOR_A_STEP]).await? {
        let sql = "DELETE FROM product_import_pieces
                   WHERE id = (SELECT MIN(id) FROM product_import_pieces WHERE owner_id = $1) RETURNING content";
        if let Some(Bytes(step)) = tx.optional(sql, params![run_id]).await? {
            serde_json::from_slice::<Step>(&step).map_err(Error::internal)?.apply(tx, revision).await?;
            return Ok(true);
        }
    }
    tx.run("UPDATE product_catalogue SET run_id = NULL WHERE run_id = $1", params![run_id])
        .await
        .map(|()| false)
}
