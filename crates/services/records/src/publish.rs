//! Writes drafts into a book, all or none.
//!
//! New versions go beyond the book's head, where no reader looks, and moving the head publishes them.
//! A short write does both in one transaction. A long one stages them in chunks under a lease, so that
//! the database's other writers pass in between; whatever it leaves behind, the next writer discards.

use std::sync::Arc;

use bus::{Change, Context, Lease};
use kernel::{Result, refusal, time::SECOND};
use store::params;

use crate::{
    CHUNK, RecordsService,
    books::Head,
    draft::Draft,
    plan::{Outcome, Planner, Step},
};

const PATIENCE: i64 = 20 * SECOND;
const TABLES: [&str; 2] = ["records_entries", "records_orders"];

impl RecordsService {
    pub(crate) async fn publish(&self, book_id: i64, drafts: Vec<Draft>) -> Result<Outcome> {
        let drafts = Arc::<[Draft]>::from(drafts);
        if drafts.iter().map(|draft| draft.records.len()).sum::<usize>() <= CHUNK {
            let (context, drafts) = (self.context.clone(), drafts.clone());
            let short =
                self.context.write(move |tx| async move { at_once(&context, &tx, book_id, &drafts).await });
            if let Some(outcome) = short.await? {
                return Ok(outcome);
            }
        }
        let context = self.context.clone();
        let long = move |lease| in_chunks(context, lease, book_id, drafts);
        self.context.with_lease(("book", book_id), PATIENCE, long).await?.ok_or_else(|| {
            refusal!(
                Unavailable,
                "The book is busy with a long write. Nothing was written; try again shortly.",
                "账簿正在进行大批量写入，本次未写入任何内容，请稍后再试。"
            )
        })
    }
}

/// `None` if the write is long after all, or a long one has begun.
async fn at_once(context: &Context, tx: &Change, book_id: i64, drafts: &[Draft]) -> Result<Option<Outcome>> {
    let sql = "SELECT head, staged FROM records_books WHERE id = $1 FOR UPDATE";
    let (position, None::<i64>) = tx.one(sql, params![book_id]).await? else { return Ok(None) };
    let head = Head { book_id, position };
    let planner = Planner::new(context, tx, head, drafts).await?;
    if planner.stored_records() > CHUNK {
        return Ok(None);
    }
    let (steps, outcome) = planner.steps(context, tx).await?;
    if steps.len() > 3 * CHUNK {
        return Ok(None);
    }
    if !steps.is_empty() {
        let head = stage(tx, head, &steps).await?;
        move_head(tx, head).await?;
        delete_ended(tx, head).await?;
    }
    Ok(Some(outcome))
}

async fn in_chunks(context: Context, lease: Lease, book_id: i64, drafts: Arc<[Draft]>) -> Result<Outcome> {
    let sql = "UPDATE records_books SET staged = 0, to_stage = 0 WHERE id = $1 RETURNING id AS book_id, head AS position";
    let old: Head = lease.write(move |tx| async move { tx.one(sql, params![book_id]).await }).await?;
    while lease.write(move |tx| async move { discard_staged(&tx, old).await }).await? {}

    let planned =
        context
            .clone()
            .store
            .scan(move |db| async move {
                Planner::new(&context, &db, old, &drafts).await?.steps(&context, &db).await
            })
            .await;
    let (steps, outcome) = planned?;
    let (total, mut steps, mut head) = (steps.len() as i64, steps.into_iter().peekable(), old);
    while steps.peek().is_some() {
        let chunk: Vec<_> = steps.by_ref().take(CHUNK).collect();
        let staged = lease.write(move |tx| async move {
            let sql = "UPDATE records_books SET staged = staged + $2, to_stage = $3 WHERE id = $1";
            tx.run(sql, params![book_id, chunk.len() as i64, total]).await?;
            stage(&tx, head, &chunk).await
        });
        head = staged.await?;
    }
    lease
        .write(move |tx| async move {
            tx.run("UPDATE records_books SET staged = NULL, to_stage = NULL WHERE id = $1", params![book_id])
                .await?;
            if total > 0 { move_head(&tx, head).await } else { Ok(()) }
        })
        .await?;

    // The write stands whatever happens now: a later one deletes what is left here.
    let tidy = move |tx: Change| async move {
        tx.one::<i64>("SELECT id FROM records_books WHERE id = $1 FOR UPDATE", params![book_id]).await?;
        delete_ended(&tx, head).await
    };
    while lease.write(tidy).await.is_ok_and(|deleted| deleted) {}
    Ok(outcome)
}

/// Returns the last position taken.
async fn stage(tx: &Change, after: Head, steps: &[Step]) -> Result<Head> {
    let book_id = after.book_id;
    for (position, step) in (after.position + 1..).zip(steps) {
        let (ends, end) = match step {
            Step::Entry { ends, order_id, record_id, removed, body } => {
                tx.run(
                    "INSERT INTO records_entries (book_id, position, order_id, record_id, removed, body)
                     VALUES ($1, $2, $3, $4, $5, $6)",
                    params![book_id, position, *order_id, *record_id, *removed, &**body],
                )
                .await?;
                (ends, "UPDATE records_entries SET ended = $3 WHERE book_id = $1 AND position = $2")
            }
            Step::Order { ends, order } => {
                tx.run(
                    "INSERT INTO records_orders (book_id, position, order_id, number, customer, status, total_count,
                                                 revision, shop_version, updated_at)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                    params![
                        book_id,
                        position,
                        order.order_id,
                        &order.number,
                        &order.customer,
                        order.status.name(),
                        order.total_count,
                        order.revision,
                        order.shop_version,
                        order.updated_at,
                    ],
                )
                .await?;
                (ends, "UPDATE records_orders SET ended = $3 WHERE book_id = $1 AND position = $2")
            }
        };
        if let Some(ends) = *ends {
            tx.run(end, params![book_id, ends, position]).await?;
        }
    }
    Ok(Head { book_id, position: after.position + steps.len() as i64 })
}

async fn move_head(tx: &Change, Head { book_id, position }: Head) -> Result<()> {
    tx.run(
        "UPDATE records_books SET head = $2, updated_at = $3 WHERE id = $1",
        params![book_id, position, tx.now],
    )
    .await?;
    let sql = "INSERT INTO records_commits (book_id, head, stamp) VALUES ($1, $2, $3)";
    tx.run(sql, params![book_id, position, tx.next_id()]).await
}

/// Deletes a chunk of the versions that no new reader can see. Says whether there were any.
async fn delete_ended(tx: &Change, head: Head) -> Result<bool> {
    change_chunk(tx, head, "DELETE FROM {table}", "ended <= $2").await
}

/// Undoes a chunk of a write that was never published. Says whether there was any.
async fn discard_staged(tx: &Change, head: Head) -> Result<bool> {
    Ok(change_chunk(tx, head, "DELETE FROM {table}", "position > $2").await?
        | change_chunk(tx, head, "UPDATE {table} SET ended = NULL", "ended > $2").await?)
}

async fn change_chunk(tx: &Change, head: Head, change: &str, condition: &str) -> Result<bool> {
    let mut any = false;
    for table in TABLES {
        let sql = format!("SELECT position FROM {table} WHERE book_id = $1 AND {condition} LIMIT {CHUNK}");
        let positions: Vec<i64> = tx.all(&sql, params![head.book_id, head.position]).await?;
        if !positions.is_empty() {
            let sql =
                format!("{} WHERE book_id = $1 AND position = ANY($2)", change.replace("{table}", table));
            any |= tx.changed(&sql, params![head.book_id, positions]).await?;
        }
    }
    Ok(any)
}
