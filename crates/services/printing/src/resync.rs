//! Resync (按单号重同步): makes one order equal to its source's snapshot. It leaves the cursor alone.

use bus::{Change, Context};
use contracts::*;
use kernel::{Code, Error, OrInternal, Result, digest, refuse};
use store::{Db, Json, params};

use crate::{
    answers::{self, Snapshot},
    changes::Changes,
    failures,
    mapping::{self, Edit, Incoming},
    turn::Turn,
};

const DESCRIBED_JOBS: usize = 200;

pub(crate) enum Handling {
    /// Changes nothing at all.
    Preview,
    /// Marks the order as drifted, or as not.
    Report,
    /// As `Apply` where there is a difference.
    Repair,
    Apply {
        actor: String,
        fingerprint: Option<String>,
    },
}

impl Turn {
    pub async fn resync(self, request: ResyncRequest) -> Result<OrderDifference> {
        let ResyncRequest { external_order_id, actor, dry_run, fingerprint, .. } = request;
        self.align(
            &external_order_id,
            if dry_run { Handling::Preview } else { Handling::Apply { actor, fingerprint } },
        )
        .await
    }

    pub async fn align(&self, number: &str, handling: Handling) -> Result<OrderDifference> {
        let (changes, difference) = match self.compare_with_source(number).await {
            Ok(compared) => compared,
            Err((error, _)) if matches!(handling, Handling::Preview) || error.code() == Code::Internal => {
                return Err(error);
            }
            Err((error, is_final)) => {
                return self.note_problem(number, &error, is_final).await.and(Err(error));
            }
        };
        let actor = match handling {
            Handling::Preview => return Ok(difference),
            Handling::Apply { fingerprint: Some(previewed), .. } if previewed != difference.fingerprint => {
                refuse!(
                    Outdated,
                    "The difference is no longer the one that was previewed. Nothing was changed; look again.",
                    "差异与预览时已不同，未做任何改动，请重新预览。"
                )
            }
            Handling::Apply { actor, .. } => Some(actor),
            Handling::Repair if !difference.is_empty() => Some("reconcile".into()),
            Handling::Repair | Handling::Report => None,
        };
        let order_id = changes.orders[number].id;
        self.write(move |tx| async move {
            let drifted = actor.is_none() && !difference.is_empty();
            if let Some(actor) = actor {
                changes.apply(&tx, FailureStatus::Superseded).await?;
                log(&tx, order_id, &actor, &difference).await?;
            }
            let sql =
                "UPDATE printing_orders SET drifted = $2, problem = NULL, checked_at = $3 WHERE id = $1";
            tx.run(sql, params![order_id, drifted, tx.now]).await?;
            Ok(difference)
        })
        .await
    }

    /// An error comes with whether it is the source's last word, which asking again would not change.
    async fn compare_with_source(&self, number: &str) -> Result<(Changes, OrderDifference), (Error, bool)> {
        let answer = self.source.snapshot(number).await.map_err(|error| (error, false))?;
        match answer.status {
            200 => {}
            // A server without this path answers 404 too.
            404 if answer.json()["status"] == "not_found" => return Err((answers::not_found(number), true)),
            409 => {
                return Err((
                    Error::new(Code::Ambiguous, self.source.complaint(&answer).message().clone()),
                    true,
                ));
            }
            status => return Err((self.source.complaint(&answer), [400, 404].contains(&status))),
        }
        let (context, settings, number) =
            (self.context.clone(), self.source.settings.clone(), number.to_owned());
        let compared = self.context.store.scan(move |db| async move {
            compare(&context, &db, settings.id, &number, Snapshot::read(&answer.body, &number, &settings)?)
                .await
        });
        compared.await.map_err(|error| (error.clone(), error.code() == Code::NotFound))
    }

    async fn note_problem(&self, number: &str, error: &Error, is_final: bool) -> Result<()> {
        let (id, number, reason) = (self.id, number.to_owned(), PrintingReason::from(error));
        self.write(move |tx| async move {
            tx.run(
                "UPDATE printing_orders SET problem = $3, checked_at = $4, doubtful = CASE WHEN $5 THEN 0 ELSE doubtful END
                 WHERE number = $1 AND source_id = $2",
                params![number, id, Json(reason), tx.now, is_final],
            )
            .await
        })
        .await
    }
}

async fn log(tx: &Change, order_id: i64, actor: &str, difference: &OrderDifference) -> Result<()> {
    let [added, updated, removed] =
        [&difference.added, &difference.updated, &difference.removed].map(|ids| ids.len() as i64);
    tx.run(
        "INSERT INTO printing_resyncs (id, order_id, actor, added, updated, removed, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        params![tx.next_id(), order_id, actor, added, updated, removed, tx.now],
    )
    .await
}

async fn compare(
    context: &Context,
    db: &Db,
    source_id: i64,
    number: &str,
    snapshot: Snapshot,
) -> Result<(Changes, OrderDifference)> {
    let ids: Vec<_> = snapshot.records.iter().filter_map(|record| record.id).collect();
    let mut changes = Changes::read(context, db, source_id, &ids, vec![number.into()]).await?;
    let gone = changes.read_other_jobs(db, number, &ids).await?;
    let open = failures::open_of_order(db, source_id, number).await?;
    let mut told = Told {
        difference: OrderDifference {
            external_order_id: number.into(),
            status: snapshot.status.into(),
            header: header_changes(db, &changes, number, &snapshot).await?,
            ..OrderDifference::default()
        },
        digests: Vec::new(),
    };

    for id in gone {
        told.job(&changes, id, JobChangeKind::Removed, None);
        changes.remove(id);
    }
    for (&id, mut record) in ids.iter().zip(snapshot.records) {
        let is_ours = changes.live(id).is_some_and(|job| job.number == number);
        if let Some(error) = record.fault.take() {
            let known = open.get(&failures::record_subject(id));
            if known.is_none_or(|raw| mapping::edit(raw, &record.raw) != Edit::None) {
                told.job(&changes, id, JobChangeKind::Failed, Some(&record));
            }
            if !is_ours {
                changes.remove(id);
            }
            changes.fail(record, &error);
            continue;
        }
        let edit = changes.edit(id, &record);
        if edit != Edit::None {
            told.job(
                &changes,
                id,
                if is_ours { JobChangeKind::Updated } else { JobChangeKind::Added },
                Some(&record),
            );
        }
        changes.put(id, number, record, edit);
    }
    changes.superseded = open.into_keys().chain(ids.into_iter().map(failures::record_subject)).collect();
    // An order that has lost its last job to this one.
    for other in changes.orders.values_mut().filter(|order| order.touched && order.job_count == 0) {
        other.doubtful = true;
    }
    let order = changes.touch(number);
    (order.status, order.pinned, order.doubtful) = (snapshot.status, true, false);
    if snapshot.status == RecordStatus::Active {
        order.customer = snapshot.customer;
    }
    Ok((changes, told.finish()?))
}

async fn header_changes(
    db: &Db,
    changes: &Changes,
    number: &str,
    snapshot: &Snapshot,
) -> Result<Vec<FieldChange>> {
    let order = &changes.orders[number];
    let before: Option<String> =
        db.optional("SELECT header FROM printing_orders WHERE id = $1", params![order.id]).await?;
    let mut before = mapping::stored(&before.unwrap_or_default());
    // A record that fails leaves its job as it was.
    let first = snapshot.records.iter().find_map(|record| match &record.fault {
        None => Some(&record.raw),
        Some(_) => changes.live(record.id?).filter(|job| job.number == number).map(|job| &job.raw),
    });
    let mut after = match first {
        Some(raw) => {
            mapping::stored(&serde_json::to_string(&mapping::header(&mapping::stored(raw))).or_internal()?)
        }
        None => Record(before.0.clone()),
    };
    before.0.extend((!order.is_new).then(|| ("status".into(), order.status.name().into())));
    after.0.insert("status".into(), snapshot.status.name().into());
    Ok(mapping::field_changes(&before, &after))
}

/// The difference, as a person is told it.
struct Told {
    difference: OrderDifference,
    digests: Vec<u8>,
}

impl Told {
    fn job(&mut self, changes: &Changes, id: i64, kind: JobChangeKind, record: Option<&Incoming>) {
        let (difference, job) = (&mut self.difference, changes.live(id));
        match kind {
            JobChangeKind::Added => difference.added.push(id),
            JobChangeKind::Updated => difference.updated.push(id),
            JobChangeKind::Removed => difference.removed.push(id),
            JobChangeKind::Failed => difference.failed.push(id),
        }
        let after = record.map(|record| &*record.raw);
        self.digests.extend(digest(format!("{id} {kind:?} {}", after.unwrap_or_default()).as_bytes()));
        if difference.jobs.len() < DESCRIBED_JOBS {
            let (before, after) = (job.map(|job| mapping::stored(&job.raw)), after.map(mapping::stored));
            difference.jobs.push(JobDifference {
                external_record_id: id,
                kind: kind.into(),
                summary: after.as_ref().or(before.as_ref()).map(mapping::summary).unwrap_or_default(),
                started: job.is_some_and(|job| job.started),
                fields: before
                    .zip(after)
                    .map(|(before, after)| mapping::field_changes(&before, &after))
                    .unwrap_or_default(),
            });
        }
    }

    fn finish(mut self) -> Result<OrderDifference> {
        self.digests.extend(serde_json::to_vec(&self.difference.header).or_internal()?);
        Ok(OrderDifference { fingerprint: hex::encode(&digest(&self.digests)[..12]), ..self.difference })
    }
}
