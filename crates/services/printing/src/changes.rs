//! What a feed page or a snapshot does to the local copy. It is worked out during a turn, when nothing else
//! changes what the source owns, and applied in one transaction. Production states move meanwhile,
//! so SQL decides on those.

use std::collections::HashMap;

use bus::{Change, Context};
use contracts::{FailureStatus, PollReport, RecordStatus};
use kernel::Result;
use serde::Deserialize;
use store::{Db, Json, params};

use crate::{
    failures::{self, Failure},
    images::{self, Wanted},
    mapping::{self, Edit, Incoming},
};

#[derive(Default, Deserialize)]
pub(crate) struct LocalOrder {
    pub id: i64,
    pub number: String,
    pub status: RecordStatus,
    pub customer: String,
    pub job_count: i64,
    pub pinned: bool,
    pub doubtful: bool,
    pub has_problem: bool,
    #[serde(skip)]
    pub is_new: bool,
    /// It has to be written.
    #[serde(skip)]
    pub touched: bool,
}

#[derive(Deserialize)]
pub(crate) struct LocalJob {
    pub record_id: i64,
    pub number: String,
    pub withdrawn: bool,
    pub started: bool,
    pub raw: String,
}

struct Put {
    record_id: i64,
    order_id: i64,
    raw: String,
    /// Whether it flags a job whose production has begun.
    matters: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    source_id: i64,
    pub orders: HashMap<String, LocalOrder>,
    /// As they are before the changes, by `ID`.
    pub jobs: HashMap<i64, LocalJob>,
    puts: Vec<Put>,
    drops: Vec<i64>,
    images: Vec<Wanted>,
    pub failures: Vec<Failure>,
    /// The subjects of failures that this is newer word of.
    pub superseded: Vec<String>,
    pub report: PollReport,
}

impl Changes {
    /// Reads the jobs with these `ID`s, their orders, and the orders with these numbers, which need not exist yet.
    pub async fn read(
        context: &Context,
        db: &Db,
        source_id: i64,
        ids: &[i64],
        mut numbers: Vec<String>,
    ) -> Result<Self> {
        let mut changes = Self { source_id, ..Self::default() };
        changes.read_jobs(db, ids).await?;
        numbers.extend(changes.jobs.values().map(|job| job.number.clone()));
        numbers.sort_unstable();
        numbers.dedup();
        let sql = "SELECT id, number, status, customer, job_count, pinned, doubtful,
                          problem IS NOT NULL AS has_problem
                   FROM printing_orders WHERE number = ANY($1) AND source_id + 0 = $2";
        let orders: Vec<LocalOrder> = db.all(sql, params![&*numbers, source_id]).await?;
        changes.orders.extend(orders.into_iter().map(|order| (order.number.clone(), order)));
        for number in numbers {
            let new = || LocalOrder {
                id: context.ids.next(),
                number: number.clone(),
                is_new: true,
                ..LocalOrder::default()
            };
            changes.orders.entry(number.clone()).or_insert_with(new);
        }
        Ok(changes)
    }

    /// Reads the order's other jobs too, and returns their `ID`s, ascending.
    pub async fn read_other_jobs(&mut self, db: &Db, number: &str, besides: &[i64]) -> Result<Vec<i64>> {
        let sql =
            "SELECT record_id FROM printing_jobs WHERE order_id = $1 AND withdrawn = 0 ORDER BY record_id";
        let mut ids: Vec<i64> = db.all(sql, params![self.orders[number].id]).await?;
        ids.retain(|id| besides.binary_search(id).is_err());
        self.read_jobs(db, &ids).await?;
        Ok(ids)
    }

    async fn read_jobs(&mut self, db: &Db, ids: &[i64]) -> Result<()> {
        let sql = "SELECT j.record_id, o.number, j.withdrawn, j.state <> 'pending' AS started, j.raw
                   FROM printing_jobs j JOIN printing_orders o ON o.id = j.order_id
                   WHERE j.record_id = ANY($1) AND j.source_id = $2";
        db.for_each(sql, params![ids, self.source_id], |job: LocalJob| {
            self.jobs.insert(job.record_id, job);
        })
        .await
    }

    /// The job of a record that the source still had when last heard from.
    pub fn live(&self, id: i64) -> Option<&LocalJob> {
        self.jobs.get(&id).filter(|job| !job.withdrawn)
    }

    /// Marks it to be written.
    pub fn touch(&mut self, number: &str) -> &mut LocalOrder {
        let order = self.orders.get_mut(number).expect("every order that is named was read");
        order.touched = true;
        order
    }

    pub fn edit(&self, id: i64, record: &Incoming) -> Edit {
        self.live(id).map_or(Edit::Content, |job| mapping::edit(&job.raw, &record.raw))
    }

    /// Makes a record a job of its order.
    pub fn put(&mut self, id: i64, number: &str, record: Incoming, edit: Edit) {
        let from = self.live(id).map(|job| job.number.clone());
        let afresh = edit == Edit::Content && from.is_some();
        self.images.extend(record.image_path.map(|path| Wanted {
            path,
            number: number.into(),
            record_id: id,
            afresh,
        }));
        if edit == Edit::None {
            return;
        }
        match &from {
            Some(from) => {
                self.report.updated += 1;
                self.touch(from).job_count -= 1;
            }
            None => self.report.added += 1,
        }
        // An order that a withdrawn job leaves may lose its flag.
        if let Some(from) = self.jobs.get(&id).map(|job| job.number.clone()) {
            self.touch(&from);
        }
        let order = self.touch(number);
        (order.job_count, order.status) = (order.job_count + 1, RecordStatus::Active);
        let order_id = order.id;
        self.puts.push(Put { record_id: id, order_id, raw: record.raw, matters: edit == Edit::Content });
    }

    pub fn remove(&mut self, id: i64) {
        if let Some(number) = self.live(id).map(|job| job.number.clone()) {
            self.report.removed += 1;
            self.touch(&number).job_count -= 1;
            self.drops.push(id);
        }
    }

    pub fn fail(&mut self, record: Incoming, error: &kernel::Error) {
        self.report.failed += 1;
        self.failures.push(Failure::of_record(record, error));
    }

    /// `outcome` is what becomes of the failures that it ends.
    pub async fn apply(mut self, tx: &Change, outcome: FailureStatus) -> Result<PollReport> {
        let source_id = self.source_id;
        self.write_jobs(tx).await?;
        let mut orders: Vec<_> = self.orders.into_values().filter(|order| order.touched).collect();
        orders.sort_unstable_by_key(|order| order.id);
        write_orders(tx, source_id, &orders).await?;
        images::want(tx, source_id, self.images).await?;
        // A record that fails again keeps its row.
        let again: std::collections::HashSet<_> =
            self.failures.iter().map(|failure| &failure.subject).collect();
        self.superseded.retain(|subject| !again.contains(subject));
        failures::settle(tx, source_id, &self.superseded, outcome).await?;
        for failure in self.failures {
            failure.store(tx, source_id).await?;
        }
        Ok(self.report)
    }

    async fn write_jobs(&self, tx: &Change) -> Result<()> {
        if !self.drops.is_empty() {
            let sql = "DELETE FROM printing_jobs
                       WHERE record_id = ANY($1) AND source_id = $2 AND state = 'pending'";
            tx.run(sql, params![&self.drops, self.source_id]).await?;
            let sql = "UPDATE printing_jobs SET withdrawn = 1, flag = 'removed'
                       WHERE record_id = ANY($1) AND source_id = $2";
            tx.run(sql, params![&self.drops, self.source_id]).await?;
        }
        for put in &self.puts {
            tx.run(
                "INSERT INTO printing_jobs (record_id, source_id, order_id, raw) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (record_id, source_id) DO UPDATE
                 SET order_id = $3, raw = $4, withdrawn = 0,
                     flag = CASE WHEN $5 AND printing_jobs.state <> 'pending' THEN 'changed'
                                 ELSE printing_jobs.flag END",
                params![put.record_id, self.source_id, put.order_id, &put.raw, put.matters],
            )
            .await?;
        }
        Ok(())
    }
}

async fn write_orders(tx: &Change, source_id: i64, orders: &[LocalOrder]) -> Result<()> {
    let sql =
        "SELECT raw FROM printing_jobs WHERE order_id = $1 AND withdrawn = 0 ORDER BY record_id LIMIT 1";
    let firsts: Vec<Option<String>> =
        tx.optional_each(sql, orders.iter().map(|order| params![order.id]).collect()).await?;
    for (order, first) in orders.iter().zip(firsts) {
        // An order that has lost its last job keeps its header.
        let header = first.map(|raw| Json(mapping::header(&mapping::stored(&raw))));
        tx.run(
            "INSERT INTO printing_orders (id, source_id, number, status, customer, job_count, pinned,
                                          doubtful, updated_at, header)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, COALESCE($10, $11))
             ON CONFLICT (id) DO UPDATE
             SET status = $4, customer = $5, job_count = $6, pinned = $7, doubtful = $8, updated_at = $9,
                 header = COALESCE($10, printing_orders.header)",
            params![
                order.id,
                source_id,
                &order.number,
                order.status.name(),
                &order.customer,
                order.job_count,
                order.pinned,
                order.doubtful,
                tx.now,
                header,
                Json(contracts::PrintingHeader::default()),
            ],
        )
        .await?;
    }
    summarise(tx, orders.iter().map(|order| order.id).collect()).await
}

/// Sets what orders say of their jobs' states and flags.
pub(crate) async fn summarise(tx: &Change, order_ids: Vec<i64>) -> Result<()> {
    tx.run(
        "UPDATE printing_orders
         SET flagged = CASE WHEN EXISTS (SELECT 1 FROM printing_jobs
                                         WHERE order_id = printing_orders.id AND flag IS NOT NULL)
                       THEN 1 ELSE 0 END,
             is_open = CASE WHEN status = 'active' AND (job_count = 0 OR EXISTS (
                           SELECT 1 FROM printing_jobs
                           WHERE order_id = printing_orders.id AND withdrawn = 0 AND state <> 'done'))
                       THEN 1 ELSE 0 END
         WHERE id = ANY($1)",
        params![order_ids],
    )
    .await
}
