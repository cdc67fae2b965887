//! What a record's fields mean to the works. The record itself is always kept, so no other field is lost.

use contracts::{FieldChange, PrintingHeader, PrintingJob, PrintingSource, Record};
use kernel::{Error, Result, refuse};

use crate::image_path;

/// What a Suanpan's `shop` book says of the order's progress. It alters nothing that is to be printed.
const BOOKKEEPING: [&str; 3] = ["order_status", "order_version", "order_refunded"];

/// A record as it arrived, with as much as could be read of it.
pub(crate) struct Incoming {
    pub raw: String,
    pub id: Option<i64>,
    pub number: Option<String>,
    pub customer: String,
    pub image_path: Option<String>,
    /// Why it cannot be applied.
    pub fault: Option<Error>,
}

impl Incoming {
    pub fn read(raw: &str, source: &PrintingSource) -> Self {
        let (record, unreadable) = match Record::read(raw) {
            Ok(record) => (record, None),
            Err(error) => (Record::default(), Some(error)),
        };
        let (id, number, customer) = (record.id(), record.number(), record.customer());
        let faults = [unreadable, id.clone().err(), number.clone().err(), customer.clone().err()];
        Self {
            fault: faults.into_iter().flatten().next().or_else(|| check_quantity(&record).err()),
            raw: raw.into(),
            id: id.ok(),
            number: number.ok().map(Into::into),
            customer: customer.unwrap_or_default(),
            image_path: image_path::of(&source.image_path, &record),
        }
    }

    /// A record that names no customer fits any order, and an order without one takes any.
    pub fn fits(&self, customer: &str) -> bool {
        self.customer.is_empty() || customer.is_empty() || self.customer == customer
    }
}

fn check_quantity(record: &Record) -> Result<()> {
    let quantity = record.text("ShuLiang");
    let digits = quantity.trim().strip_prefix('-').unwrap_or(quantity.trim()).replacen('.', "", 1);
    if !quantity.trim().is_empty() && (digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()))
    {
        let quantity: String = quantity.chars().take(40).collect();
        refuse!(
            InvalidInput,
            "The quantity (ShuLiang) {quantity:?} is not a number.",
            "数量（ShuLiang）{quantity:?} 不是数字。"
        );
    }
    Ok(())
}

/// For records that were read before they were stored.
pub(crate) fn stored(raw: &str) -> Record {
    Record::read(raw).unwrap_or_default()
}

pub(crate) fn header(record: &Record) -> PrintingHeader {
    PrintingHeader {
        customer_id: record.customer().unwrap_or_default(),
        customer_name: record.first_text(&["customer.KhName", "KhName"]),
        order_date: record.text("KdRiQi"),
        clerk: record.text("CaoZY"),
        area: record.text("area"),
        note: record.text("BeiZhu"),
    }
}

pub(crate) fn job(record: &Record) -> PrintingJob {
    PrintingJob {
        product: record.text("HpName"),
        colour: record.text("YanSe"),
        colour_code: record.text("SeHao"),
        quantity: record.text("ShuLiang"),
        unit: record.text("JiJiaDW"),
        secondary_quantity: record.text("ShuLiangZ"),
        note: record.text("BeiZhuC"),
        pattern: record.text("MeoA"),
        file_path: record.text("FidJ"),
        ..PrintingJob::default()
    }
}

pub(crate) fn summary(record: &Record) -> String {
    let PrintingJob { product, colour, quantity, unit, .. } = job(record);
    [product, colour, quantity + &unit]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" · ")
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edit {
    /// Spacing and the order of fields do not count.
    None,
    Bookkeeping,
    Content,
}

pub(crate) fn edit(before: &str, after: &str) -> Edit {
    if before == after {
        return Edit::None;
    }
    let (mut before, mut after) = (stored(before).0, stored(after).0);
    if before == after {
        return Edit::None;
    }
    for name in BOOKKEEPING {
        before.remove(name);
        after.remove(name);
    }
    if before == after { Edit::Bookkeeping } else { Edit::Content }
}

pub(crate) fn field_changes(before: &Record, after: &Record) -> Vec<FieldChange> {
    let (before, after) = (before.texts(), after.texts());
    let names: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let change = |field: &String| FieldChange {
        field: field.clone(),
        before: before.get(field).cloned().unwrap_or_default(),
        after: after.get(field).cloned().unwrap_or_default(),
    };
    names.into_iter().map(change).filter(|change| change.before != change.after).collect()
}
