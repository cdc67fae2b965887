//! What one page of the feed does. An order may straddle pages, so a page never shows all of one:
//! where it cannot decide, it leaves the order in doubt, for a snapshot to settle.

use std::collections::{BTreeMap, HashMap};

use bus::Context;
use contracts::RecordStatus;
use kernel::{Result, refusal};
use store::Db;

use crate::{
    answers::{Page, Removal},
    changes::Changes,
    failures,
    mapping::{Edit, Incoming},
};

pub(crate) async fn changes(context: &Context, db: &Db, source_id: i64, page: Page) -> Result<Changes> {
    let Page { records, removed, ended_orders, .. } = page;
    let ids: Vec<_> =
        records.iter().filter_map(|record| record.id).chain(removed.iter().map(|it| it.id)).collect();
    let numbers = records.iter().map(|record| &record.number).chain(removed.iter().map(|it| &it.number));
    let numbers = numbers.flatten().chain(ended_orders.iter().map(|order| &order.external_order_id));
    let mut changes = Changes::read(context, db, source_id, &ids, numbers.cloned().collect()).await?;
    changes.report.read = (records.len() + removed.len()) as i64;
    changes.superseded = ids.into_iter().map(failures::record_subject).collect();

    // A feed that is a log may name an `ID` twice. The later word stands.
    let mut latest = BTreeMap::new();
    for record in records {
        match record.id {
            Some(id) => drop(latest.insert(id, record)),
            None => fail(&mut changes, record),
        }
    }
    let removed: BTreeMap<_, _> = removed.into_iter().map(|removal| (removal.id, removal)).collect();
    let mut ended = BTreeMap::new();
    for (id, removal) in removed {
        match latest.get(&id) {
            // Nothing says which came first.
            Some(record) => record.number.iter().for_each(|number| changes.touch(number).doubtful = true),
            None => remove(&mut changes, removal, &mut ended),
        }
    }
    for order in &ended_orders {
        end(&mut changes, &order.external_order_id, order.status(), &mut ended);
    }
    decide_customers(&mut changes, &latest);
    for (id, record) in latest {
        take(&mut changes, id, record);
    }
    for order in changes.orders.values_mut() {
        let ended = ended.get(&order.number).copied().filter(|_| order.job_count == 0);
        if let Some(status) = ended.filter(|status| *status != order.status) {
            // Two orders with one number may have ended differently.
            order.doubtful |= order.pinned || order.status != RecordStatus::Active;
            order.status = if order.pinned { order.status } else { status };
            order.touched = true;
        }
        let is_unexplained = order.touched && order.job_count == 0 && order.status == RecordStatus::Active;
        if is_unexplained || order.has_problem {
            (order.doubtful, order.touched) = (true, true);
        }
    }
    Ok(changes)
}

fn fail(changes: &mut Changes, mut record: Incoming) {
    if let Some(error) = record.fault.take() {
        changes.fail(record, &error);
    }
}

/// Whether one of these orders is changed only by snapshots. If so, all are now in doubt.
fn defer(changes: &mut Changes, numbers: &[&str]) -> bool {
    let pinned = numbers.iter().any(|number| changes.orders[*number].pinned);
    if pinned {
        numbers.iter().for_each(|number| changes.touch(number).doubtful = true);
    }
    pinned
}

fn remove(changes: &mut Changes, removal: Removal, ended: &mut BTreeMap<String, RecordStatus>) {
    let held_by = changes.live(removal.id).map(|job| job.number.clone());
    if held_by.as_ref().is_some_and(|number| !defer(changes, &[number])) {
        changes.remove(removal.id);
    }
    if let Some(number) = removal.number.or(held_by) {
        end(changes, &number, removal.status, ended);
    }
}

fn end(
    changes: &mut Changes,
    number: &str,
    status: RecordStatus,
    ended: &mut BTreeMap<String, RecordStatus>,
) {
    if status != RecordStatus::Active
        && ended.insert(number.into(), status).is_some_and(|other| other != status)
    {
        changes.touch(number).doubtful = true;
    }
}

/// An order changes customer when the page replaces all of its jobs with one other customer's.
fn decide_customers(changes: &mut Changes, records: &BTreeMap<i64, Incoming>) {
    let (mut named, mut replaced) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, i64>::new());
    for (id, record) in records.iter().filter(|(_, record)| record.fault.is_none()) {
        if let Some(job) = changes.live(*id) {
            *replaced.entry(job.number.clone()).or_default() += 1;
        }
        if let Some(number) = record.number.as_ref().filter(|_| !record.customer.is_empty()) {
            named.entry(number).or_default().push(&record.customer);
        }
    }
    for (number, customers) in named {
        let order = &changes.orders[number];
        let is_replaced =
            replaced.get(number) == Some(&order.job_count) && customers.iter().all(|it| *it == customers[0]);
        let is_free = order.job_count == 0 || order.customer.is_empty() || is_replaced;
        if is_free && !order.pinned && order.customer != *customers[0] {
            changes.touch(number).customer = customers[0].clone();
        }
    }
}

fn take(changes: &mut Changes, id: i64, mut record: Incoming) {
    let Some(number) = record.number.clone() else { return fail(changes, record) };
    let (held_by, edit) = (changes.live(id).map(|job| job.number.clone()), changes.edit(id, &record));
    let ours = &changes.orders[&number].customer;
    if record.fault.is_none() && edit != Edit::None && !record.fits(ours) {
        let theirs = &record.customer;
        record.fault = Some(refusal!(
            Ambiguous,
            "Order {number} is customer {ours}'s, but this record is customer {theirs}'s.",
            "订单 {number} 属于客户 {ours}，而这条记录属于客户 {theirs}。"
        ));
        // The customer may have been edited, in an order that straddles pages.
        changes.touch(&number).doubtful = true;
    }
    let concerned: Vec<_> = [Some(&*number), held_by.as_deref()].into_iter().flatten().collect();
    let deferred = edit != Edit::None && defer(changes, &concerned);
    if record.fault.is_some() {
        if !deferred && held_by.is_some_and(|held_by| held_by != number) {
            changes.remove(id);
        }
        fail(changes, record);
    } else if !deferred {
        changes.put(id, &number, record, edit);
    }
}
