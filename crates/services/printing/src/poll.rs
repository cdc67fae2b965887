//! Polling (增量同步): reads the feed page by page, then asks for the snapshots of the orders that it left in doubt.

use std::collections::HashSet;

use contracts::{FailureStatus, PollReport, PrintingReason};
use kernel::{Code, Result, refuse};
use store::{Bytes, Json, params};

use crate::{answers::Page, failures::Failure, page, resync::Handling, turn::Turn};

impl Turn {
    pub async fn poll(self, start_over: bool) -> Result<PollReport> {
        let (polled, id) = (self.read_and_settle(start_over).await, self.id);
        let outcome = polled.as_ref().map(|report| report.has_more).map_err(PrintingReason::from);
        let noted = self.write(move |tx| async move {
            let (sql, params) = match outcome {
                Ok(true) => ("last_error = NULL, failed_at = NULL", params![id]),
                Ok(false) => ("last_error = NULL, failed_at = NULL, synced_at = $2", params![id, tx.now]),
                Err(reason) => ("last_error = $2, failed_at = $3", params![id, Json(reason), tx.now]),
            };
            tx.run(&format!("UPDATE printing_sources SET {sql} WHERE id = $1"), params).await
        });
        let noted = noted.await;
        polled.and_then(|report| noted.map(|()| report))
    }

    async fn read_and_settle(&self, start_over: bool) -> Result<PollReport> {
        let (settings, mut report) = (&self.source.settings, PollReport::default());
        let sql = "SELECT id, body FROM printing_pages WHERE source_id = $1 ORDER BY id";
        for (page_id, Bytes(body)) in self.context.store.all(sql, params![self.id]).await? {
            report.add(self.apply_kept_page(page_id, body).await?);
        }

        let first = Some(settings.first_cursor.clone()).filter(|first| !first.is_empty());
        let mut cursor = match (start_over, settings.keeps_cursor) {
            (true, _) => first,
            (false, true) => None,
            (false, false) => settings.cursor.clone().or(first),
        };
        let mut asked = HashSet::new();
        loop {
            let answer = self.source.feed(cursor.as_deref()).await?;
            if answer.status != 200 {
                return Err(self.source.complaint(&answer));
            }
            if settings.keeps_cursor {
                cursor = None;
                report.add(
                    self.apply_kept_page(self.keep_page(answer.body.clone()).await?, answer.body).await?,
                );
            } else {
                let page = Page::read(&answer.body, settings)?;
                asked.insert(cursor.clone());
                cursor = page.next_cursor.clone().or(cursor);
                report.add(self.apply_page(page, cursor.clone(), None).await?);
                if report.has_more && asked.contains(&cursor) {
                    refuse!(ProviderRefused, "The source's cursor does not move on.", "来源的游标没有前进。");
                }
            }
            if !report.has_more {
                return self.settle_doubts(report).await;
            }
            if self.is_over() {
                return Ok(report);
            }
        }
    }

    /// Not under the lease: this page will never come again, whoever's turn it is by now.
    async fn keep_page(&self, body: Vec<u8>) -> Result<i64> {
        let (sql, id) =
            ("INSERT INTO printing_pages (id, source_id, body) VALUES ($1, $2, $3) RETURNING id", self.id);
        self.context.write(move |tx| async move { tx.one(sql, params![tx.next_id(), id, body]).await }).await
    }

    async fn apply_kept_page(&self, page_id: i64, body: Vec<u8>) -> Result<PollReport> {
        let error = match Page::read(&body, &self.source.settings) {
            Ok(page) => return self.apply_page(page, None, Some(page_id)).await,
            Err(error) => error,
        };
        let (failure, id) = (Failure::of_page(&body, &error), self.id);
        self.write(move |tx| async move {
            tx.run("DELETE FROM printing_pages WHERE id = $1", params![page_id]).await?;
            failure.store(&tx, id).await
        })
        .await?;
        Err(error)
    }

    /// The page and the note that it was taken are one transaction.
    async fn apply_page(&self, page: Page, cursor: Option<String>, kept: Option<i64>) -> Result<PollReport> {
        let (has_more, id, context) = (page.has_more, self.id, self.context.clone());
        if page.is_empty && kept.is_none() && cursor == self.source.settings.cursor {
            return Ok(PollReport { has_more, ..PollReport::default() });
        }
        let changes = self
            .context
            .store
            .scan(move |db| async move { page::changes(&context, &db, id, page).await })
            .await?;
        self.write(move |tx| async move {
            match kept {
                Some(page_id) => tx.run("DELETE FROM printing_pages WHERE id = $1", params![page_id]).await?,
                None => {
                    tx.run("UPDATE printing_sources SET cursor = $2 WHERE id = $1", params![id, cursor])
                        .await?
                }
            }
            Ok(PollReport { has_more, ..changes.apply(&tx, FailureStatus::Superseded).await? })
        })
        .await
    }

    /// An order whose snapshot fails stays in doubt, and waits behind the others for the next poll.
    async fn settle_doubts(&self, mut report: PollReport) -> Result<PollReport> {
        let (mut tried, mut progressed) = (HashSet::new(), false);
        loop {
            let sql = "SELECT number FROM printing_orders WHERE source_id = $1 AND doubtful = 1
                       ORDER BY checked_at LIMIT 1";
            let next: Option<String> = self.context.store.optional(sql, params![self.id]).await?;
            let Some(number) = next.filter(|number| !tried.contains(number)) else { return Ok(report) };
            if self.is_over() && (progressed || !tried.is_empty()) {
                return Ok(PollReport { has_more: progressed, ..report });
            }
            match self.align(&number, Handling::Apply { actor: "poll".into(), fingerprint: None }).await {
                Ok(difference) => {
                    progressed = true;
                    report.added += difference.added.len() as i64;
                    report.updated += difference.updated.len() as i64;
                    report.removed += difference.removed.len() as i64;
                }
                Err(error) if error.code() == Code::Internal => return Err(error),
                Err(_) => {
                    report.unsettled += 1;
                    tried.insert(number);
                }
            }
        }
    }
}
