//! The incremental feed: every `ID` in its current state, in the order in which the states were committed.

use bus::Context;
use contracts::{EndedOrder, FeedPage, FeedQuery, RecordStatus};
use kernel::{Result, digest, limits, refuse, validate};
use store::{Db, params};

use crate::books::{self, Head};

const USUAL_RECORDS: i64 = 100;
/// A page of large records ends early.
const PAGE_BYTES: usize = 8 << 20;

pub(crate) async fn read(context: &Context, query: FeedQuery) -> Result<FeedPage> {
    let limit = validate::within(
        ("limit", "每页条数"),
        query.limit.unwrap_or(USUAL_RECORDS),
        1..=limits::PAGE_ITEMS,
    )?;
    let db = context.store.snapshot().await?;
    let head = books::head(&db, &query.book).await?;
    let stored: String =
        db.one("SELECT cursor FROM records_keys WHERE id = $1", params![query.key_id]).await?;
    let cursor = query.cursor.unwrap_or_else(|| stored.clone());
    let page = page_after(&db, head, position_of(&db, head, &cursor).await?, limit).await?;
    drop(db);

    if cursor != stored && query.peek != Some(true) {
        let (sql, key_id) =
            ("UPDATE records_keys SET cursor = $2, confirmed_at = $3 WHERE id = $1", query.key_id);
        context.write(move |tx| async move { tx.run(sql, params![key_id, cursor, tx.now]).await }).await?;
    }
    Ok(page)
}

async fn page_after(db: &Db, head: Head, after: i64, limit: i64) -> Result<FeedPage> {
    let ended: Vec<(i64, String, RecordStatus)> = db
        .all(
            "SELECT position, number, status FROM records_orders
             WHERE book_id = $1 AND position > $2 AND position <= $3 AND (ended IS NULL OR ended > $3)
               AND total_count = 0
             ORDER BY position LIMIT $4",
            params![head.book_id, after, head.position, limit],
        )
        .await?;
    // The page ends where either list is full.
    let until = ended.get(limit as usize - 1).map_or(head.position, |(position, ..)| *position);
    let (mut page, mut last, mut bytes) = (FeedPage::default(), after, 0);
    db.for_each(
        "SELECT position, removed, body FROM records_entries
         WHERE book_id = $1 AND position > $2 AND position <= $5 AND (ended IS NULL OR ended > $3)
         ORDER BY position LIMIT $4",
        params![head.book_id, after, head.position, limit + 1, until],
        |(position, removed, body): (i64, bool, String)| {
            page.has_more = bytes > PAGE_BYTES || page.records.len() + page.removed.len() == limit as usize;
            if !page.has_more {
                (last, bytes) = (position, bytes + body.len());
                if removed { &mut page.removed } else { &mut page.records }.push(body);
            }
        },
    )
    .await?;
    let end = if page.has_more { last } else { until };
    for (_, external_order_id, status) in ended.into_iter().take_while(|(position, ..)| *position <= end) {
        page.ended_orders.push(EndedOrder { external_order_id, status: status.into() });
    }
    (page.next_cursor, page.has_more) = (cursor_at(db, head, end).await?, end < head.position);
    Ok(page)
}

/// The position, and a check that ties it to this book's history up to there.
async fn cursor_at(db: &Db, head: Head, position: i64) -> Result<String> {
    if position == 0 {
        return Ok("0".into());
    }
    let sql = "SELECT stamp FROM records_commits WHERE book_id = $1 AND head >= $2 ORDER BY head LIMIT 1";
    let stamp: i64 = db.one(sql, params![head.book_id, position]).await?;
    Ok(format!("{position}-{}", hex::encode(&digest(format!("{stamp} {position}").as_bytes())[..8])))
}

async fn position_of(db: &Db, head: Head, cursor: &str) -> Result<i64> {
    match cursor.split('-').next().and_then(|position| position.parse().ok()) {
        Some(position) if position <= head.position && cursor_at(db, head, position).await? == cursor => {
            Ok(position)
        }
        _ => refuse!(
            UnknownCursor,
            "This book never issued that cursor, or was restored from a backup made before it. Start over with cursor=0.",
            "该 cursor 不是本账簿发出的，或账簿已从更早的备份恢复。请用 cursor=0 从头同步。"
        ),
    }
}
