//! Reading the local copy, and moving jobs through production, which no sync overwrites.

use std::collections::HashMap;

use contracts::*;
use kernel::{Result, limits, refusal, refuse, validate};
use store::{Bytes, Db, Select, params};

use crate::{PrintingService, changes, image_path, mapping, sources};

const SELECT: &str =
    "SELECT id, source_id, number AS external_order_id, status, header, job_count, drifted, flagged, problem,
            updated_at
     FROM printing_orders";
/// Spelled as in its index.
const FOR_A_PERSON: &str = "(drifted = 1 OR flagged = 1 OR problem IS NOT NULL)";

#[async_trait]
impl PrintingOrders for PrintingService {
    async fn get_printing_order(&self, query: PrintingOrderQuery) -> Result<PrintingOrder> {
        query
            .limit
            .map(|limit| validate::within(("limit", "每页条数"), limit, 1..=limits::PAGE_ITEMS))
            .transpose()?;
        self.context.store.scan(move |db| async move { read(&db, query).await }).await
    }

    async fn list_printing_orders(&self, query: PrintingOrderListQuery) -> Result<PrintingOrderList> {
        let window = Window::new(query.cursor, query.limit)?;
        let attention = query.attention == Some(true);
        // The sums keep planners on the narrower index.
        let narrowed = query.external_order_id.is_some();
        let mut select = Select::new(SELECT);
        select.and_maybe(
            if narrowed || attention { "source_id + 0 = $" } else { "source_id = $" },
            query.source_id,
        );
        select.and_maybe("number = $", query.external_order_id);
        select.and_maybe(&format!("{FOR_A_PERSON} AND $"), attention.then_some(true));
        let rows = select
            .page(&self.context.store, if narrowed { "id + 0" } else { "id" }, window.before, window.rows)
            .await?;
        let (items, next_cursor) = window.cut(rows, |order: &PrintingOrder| order.id);
        Ok(PrintingOrderList { items, next_cursor })
    }

    async fn update_printing_job(&self, change: PrintingJobChange) -> Result<Empty> {
        let (source_id, id, state) =
            (change.source_id, change.external_record_id, change.state.map(|_| change.state().name()));
        self.context
            .write(move |tx| async move {
                sources::lock(&tx, source_id).await?;
                let updated = tx.optional(
                    "UPDATE printing_jobs
                     SET state = COALESCE($3, state), flag = CASE WHEN $4 THEN NULL ELSE flag END
                     WHERE record_id = $1 AND source_id = $2 RETURNING order_id",
                    params![id, source_id, state, change.clear_flag],
                );
                let Some(order_id) = updated.await? else {
                    refuse!(NotFound, "There is no job {id}.", "任务 {id} 不存在。");
                };
                // It was kept only because production had begun.
                let sql = "DELETE FROM printing_jobs
                           WHERE record_id = $1 AND source_id = $2 AND withdrawn = 1 AND state = 'pending'";
                tx.run(sql, params![id, source_id]).await?;
                changes::summarise(&tx, vec![order_id]).await.map(|()| Empty {})
            })
            .await
    }

    async fn get_printing_image(&self, Ref { id }: Ref) -> Result<PrintingImage> {
        let sql =
            "SELECT content_type, content FROM printing_images WHERE id = $1 AND content_type IS NOT NULL";
        let image = self.context.store.optional(sql, params![id]).await?;
        let (content_type, Bytes(content)) =
            image.ok_or_else(|| refusal!(NotFound, "There is no picture {id}.", "图片 {id} 不存在。"))?;
        Ok(PrintingImage { content_type, content })
    }

    async fn get_printing_attention(&self, _: Empty) -> Result<PrintingAttention> {
        let sql = format!(
            "SELECT (SELECT COUNT(*) FROM (SELECT 1 FROM printing_orders WHERE {FOR_A_PERSON} LIMIT $1) AS o)
                    AS orders,
                    (SELECT COUNT(*) FROM (SELECT 1 FROM printing_failures WHERE status = 'open' LIMIT $1) AS f)
                    AS open_failures,
                    (SELECT COUNT(*) FROM printing_sources WHERE last_error IS NOT NULL) AS failing_sources"
        );
        self.context.store.one(&sql, params![limits::PAGE_ITEMS]).await
    }
}

async fn read(db: &Db, query: PrintingOrderQuery) -> Result<PrintingOrder> {
    let (source, number) = (sources::get(db, query.source_id).await?, &query.external_order_id);
    let sql = format!("{SELECT} WHERE number = $1 AND source_id = $2");
    let Some(mut order) = db.optional::<PrintingOrder>(&sql, params![number, source.id]).await? else {
        refuse!(NotFound, "There is no printing order {number}.", "印染订单 {number} 不存在。");
    };
    let mut paths = Vec::new();
    db.for_each(
        "SELECT record_id, state, flag, withdrawn, raw FROM printing_jobs
         WHERE order_id = $1 AND record_id >= $2 ORDER BY record_id LIMIT $3",
        params![
            order.id,
            query.after.map_or(i64::MIN, |after| after.saturating_add(1)),
            query.limit.unwrap_or(i64::MAX)
        ],
        |(external_record_id, state, flag, withdrawn, raw): (
            i64,
            JobState,
            Option<JobFlag>,
            bool,
            String,
        )| {
            let (record, state, flag) = (mapping::stored(&raw), state.into(), flag.map(Into::into));
            paths.push(image_path::of(&source.image_path, &record));
            order.jobs.push(PrintingJob {
                external_record_id,
                state,
                flag,
                withdrawn,
                raw,
                ..mapping::job(&record)
            });
        },
    )
    .await?;
    let sql = "SELECT path, id FROM printing_images
               WHERE path = ANY($1) AND source_id + 0 = $2 AND content_type IS NOT NULL";
    let wanted: Vec<_> = paths.iter().flatten().cloned().collect();
    let fetched: HashMap<String, i64> = db.all(sql, params![wanted, source.id]).await?.into_iter().collect();
    for (job, path) in order.jobs.iter_mut().zip(paths) {
        job.image_id = path.and_then(|path| fetched.get(&path).copied());
    }
    let sql = "SELECT actor, added, updated, removed, created_at FROM printing_resyncs WHERE order_id = $1
               ORDER BY id DESC LIMIT 20";
    order.resyncs = db.all(sql, params![order.id]).await?;
    Ok(order)
}
