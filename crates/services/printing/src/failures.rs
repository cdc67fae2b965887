//! The failure table (失败表). Any newer word of a failure's subject ends it, so an open one is the latest
//! that is known, and retrying it cannot overwrite newer data.

use std::collections::HashMap;

use bus::{Change, Prune};
use contracts::*;
use kernel::{Error, Result, digest, refusal, refuse, time::DAY};
use store::{Db, Json, params};

use crate::{answers::Page, mapping::Incoming, page, sources, turn::Turn};

const SELECT: &str =
    "SELECT id, source_id, kind, status, number AS external_order_id, record_id AS external_record_id,
            raw, reason, attempts, failed_at
     FROM printing_failures";

pub(crate) const SETTLED: Prune = Prune {
    name: "settled printing failures",
    keep_for: 90 * DAY,
    delete: "DELETE FROM printing_failures
             WHERE id IN (SELECT id FROM printing_failures WHERE id < $1 AND status <> 'open' LIMIT $2)",
};

pub(crate) struct Failure {
    pub kind: FailureKind,
    pub subject: String,
    pub number: Option<String>,
    pub record_id: Option<i64>,
    /// JSON.
    pub raw: String,
    pub reason: PrintingReason,
}

pub(crate) fn record_subject(id: i64) -> String {
    format!("record {id}")
}

fn nameless_subject(raw: &[u8]) -> String {
    hex::encode(digest(raw))
}

impl Failure {
    pub fn of_record(record: Incoming, error: &Error) -> Self {
        Self {
            kind: FailureKind::Record,
            subject: record.id.map_or_else(|| nameless_subject(record.raw.as_bytes()), record_subject),
            number: record.number,
            record_id: record.id,
            raw: record.raw,
            reason: error.into(),
        }
    }

    pub fn of_page(body: &[u8], error: &Error) -> Self {
        let (subject, raw) =
            (nameless_subject(body), serde_json::json!(String::from_utf8_lossy(body)).to_string());
        Self { kind: FailureKind::Page, subject, number: None, record_id: None, raw, reason: error.into() }
    }

    pub async fn store(self, tx: &Change, source_id: i64) -> Result<()> {
        let Self { kind, subject, number, record_id, raw, reason } = self;
        tx.run(
            "INSERT INTO printing_failures (id, source_id, kind, subject, number, record_id, raw, reason,
                                            failed_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (subject, source_id) WHERE status = 'open' DO UPDATE
             SET number = $5, record_id = $6, raw = $7, reason = $8, failed_at = $9,
                 attempts = printing_failures.attempts + 1",
            params![
                tx.next_id(),
                source_id,
                kind.name(),
                subject,
                number,
                record_id,
                raw,
                Json(reason),
                tx.now
            ],
        )
        .await
    }
}

pub(crate) async fn settle(
    tx: &Change,
    source_id: i64,
    subjects: &[String],
    outcome: FailureStatus,
) -> Result<()> {
    let sql = "UPDATE printing_failures SET status = $3
               WHERE subject = ANY($1) AND source_id = $2 AND status = 'open'";
    tx.run(sql, params![subjects, source_id, outcome.name()]).await
}

/// The raw form of each, by subject.
pub(crate) async fn open_of_order(db: &Db, source_id: i64, number: &str) -> Result<HashMap<String, String>> {
    let sql =
        "SELECT subject, raw FROM printing_failures WHERE number = $1 AND source_id = $2 AND status = 'open'";
    Ok(db.all::<(String, String)>(sql, params![number, source_id]).await?.into_iter().collect())
}

pub(crate) async fn get(db: &Db, id: i64) -> Result<PrintingFailure> {
    let failure = db.optional(&format!("{SELECT} WHERE id = $1"), params![id]).await?;
    failure.ok_or_else(|| refusal!(NotFound, "There is no failure {id}.", "失败记录 {id} 不存在。"))
}

pub(crate) async fn list(db: &Db, query: PrintingFailureQuery) -> Result<PrintingFailureList> {
    let window = Window::new(query.cursor, query.limit)?;
    let sql = format!(
        "{SELECT} WHERE status = 'open' AND id < $1 AND source_id = COALESCE($2, source_id)
         ORDER BY id DESC LIMIT $3"
    );
    let rows = db.all(&sql, params![window.before, query.source_id, window.rows]).await?;
    let (items, next_cursor) = window.cut(rows, |failure: &PrintingFailure| failure.id);
    Ok(PrintingFailureList { items, next_cursor })
}

pub(crate) async fn dismiss(tx: &Change, id: i64) -> Result<PrintingFailure> {
    let failure = get(tx, id).await?;
    sources::lock(tx, failure.source_id).await?;
    let sql = "UPDATE printing_failures SET status = 'dismissed' WHERE id = $1 AND status = 'open'";
    if tx.changed(sql, params![id]).await? && failure.kind() == FailureKind::Image {
        crate::images::give_up(tx, &failure).await?;
    }
    get(tx, id).await
}

impl Turn {
    /// Replays the stored record, as a page of its own. It asks the source nothing.
    pub async fn retry(self, id: i64) -> Result<()> {
        let failure = get(&self.context.store, id).await?;
        if failure.status() != FailureStatus::Open {
            return Ok(());
        }
        if failure.kind() == FailureKind::Page {
            refuse!(
                InvalidTransition,
                "An unreadable page cannot be replayed. Resync the orders that it names, then dismiss it.",
                "无法读取的页面不能重试。请重同步其中的订单，然后忽略此记录。"
            );
        }
        let page =
            Page { records: vec![Incoming::read(&failure.raw, &self.source.settings)], ..Page::default() };
        let changes = page::changes(&self.context, &self.context.store, self.id, page).await?;
        let applied = changes.report.added + changes.report.updated > 0;
        let outcome = if applied { FailureStatus::Applied } else { FailureStatus::Superseded };
        self.write(move |tx| async move { changes.apply(&tx, outcome).await.map(drop) }).await
    }
}
