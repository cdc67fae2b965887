//! The difference (差异) between an order's local copy and its snapshot: what to change, and what to tell a person.

use bus::Context;
use contracts::*;
use kernel::{OrInternal, Result, digest};
use store::{Db, params};

use crate::{
    answers::Snapshot,
    changes::Changes,
    failures,
    mapping::{self, Edit, Incoming},
};

const DESCRIBED_JOBS: usize = 200;

pub(crate) async fn compare(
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
