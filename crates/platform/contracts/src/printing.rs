//! Long work on a printing source, turn by turn, for whoever asks for all of it.

use kernel::{Error, Result, limits};

use crate::*;

impl Directory {
    /// Reads the feed to its end. `progress` gets the totals after each turn.
    pub async fn sync_source(
        &self,
        mut request: PollRequest,
        mut progress: impl FnMut(&PollReport) + Send,
    ) -> Result<PollReport> {
        let mut total = PollReport { has_more: true, ..PollReport::default() };
        while total.has_more {
            total.add(self.printing_sync().poll_source(request).await?);
            request.start_over = false;
            progress(&total);
        }
        Ok(total)
    }

    /// Checks every open order. `progress` gets each turn's report; the total lists the first thousand findings.
    pub async fn reconcile_source(
        &self,
        mut request: ReconcileRequest,
        mut progress: impl FnMut(&ReconcileReport) + Send,
    ) -> Result<ReconcileReport> {
        let mut total = ReconcileReport { has_more: true, ..ReconcileReport::default() };
        while total.has_more {
            let turn = self.printing_sync().reconcile_source(request).await?;
            request.started_at = Some(turn.started_at);
            progress(&turn);
            let (mut drifted, mut problems) = (total.drifted, total.problems);
            drifted.extend(turn.drifted.into_iter().take(limits::PAGE_ITEMS as usize - drifted.len()));
            problems.extend(turn.problems.into_iter().take(limits::PAGE_ITEMS as usize - problems.len()));
            total = ReconcileReport { checked: total.checked + turn.checked, drifted, problems, ..turn };
        }
        Ok(total)
    }
}

impl PollReport {
    pub fn add(&mut self, later: Self) {
        self.read += later.read;
        self.added += later.added;
        self.updated += later.updated;
        self.removed += later.removed;
        self.failed += later.failed;
        self.unsettled += later.unsettled;
        self.has_more = later.has_more;
    }
}

impl OrderDifference {
    pub fn is_empty(&self) -> bool {
        self.header.is_empty() && self.jobs.is_empty()
    }

    /// How many jobs differ beyond those that `jobs` describes.
    pub fn undescribed(&self) -> usize {
        self.added.len() + self.updated.len() + self.removed.len() + self.failed.len() - self.jobs.len()
    }
}

impl From<&Error> for PrintingReason {
    fn from(error: &Error) -> Self {
        Self { en: error.message().en.clone(), zh: error.message().zh.clone() }
    }
}
