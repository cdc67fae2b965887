//! Reads a source's feed pages and snapshots, and refuses those that cannot be trusted.

use std::collections::{HashMap, HashSet};

use contracts::{EndedOrder, PrintingSource, RecordStatus};
use kernel::{Error, Result, refusal, refuse};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::mapping::Incoming;

#[derive(Default)]
pub(crate) struct Page {
    pub records: Vec<Incoming>,
    pub removed: Vec<Removal>,
    pub ended_orders: Vec<EndedOrder>,
    pub next_cursor: Option<String>,
    pub has_more: bool,
    pub is_empty: bool,
}

#[derive(Deserialize)]
pub(crate) struct Removal {
    #[serde(rename = "ID")]
    pub id: i64,
    #[serde(rename = "BianHaoID")]
    pub number: Option<String>,
    /// The order's.
    #[serde(default)]
    pub status: RecordStatus,
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    let cause: String = cause.to_string().chars().take(200).collect();
    refusal!(ProviderRefused, "The source's answer cannot be read: {cause}", "无法读取来源的应答：{cause}")
}

/// Some servers put a byte order mark before their JSON.
fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)).map_err(unreadable)
}

impl Page {
    pub fn read(body: &[u8], source: &PrintingSource) -> Result<Self> {
        let fields: HashMap<String, &RawValue> = parse(body)?;
        let field = |name: &str| fields.get(name).map_or(&b"null"[..], |value| value.get().as_bytes());
        let records: Option<Vec<&RawValue>> = parse(field("records"))?;
        let records = records.ok_or_else(|| unreadable("missing field `records`"))?;
        let mut removed = parse::<Option<Vec<Removal>>>(field("removed"))?.unwrap_or_default();
        for removal in &mut removed {
            removal.number.take_if(|number| contracts::Record::check_number(number).is_err());
        }
        let mut ended_orders = parse::<Option<Vec<EndedOrder>>>(field("ended_orders"))?.unwrap_or_default();
        ended_orders.retain(|order| contracts::Record::check_number(&order.external_order_id).is_ok());
        let is_empty = records.is_empty() && removed.is_empty() && ended_orders.is_empty();
        let next_cursor = match parse(field(&source.cursor_field))? {
            _ if source.keeps_cursor => None,
            Value::String(cursor) if !cursor.is_empty() => Some(cursor),
            Value::Number(cursor) => Some(cursor.to_string()),
            _ => None,
        };
        // Without the flag, the feed is read until a page is empty.
        let has_more = parse::<Option<bool>>(field("has_more"))?.unwrap_or(!is_empty);
        if next_cursor.is_none() && has_more && !source.keeps_cursor {
            return Err(unreadable(format!("no cursor in the field `{}`", source.cursor_field)));
        }
        let records = records.into_iter().map(|raw| Incoming::read(raw.get(), source)).collect();
        let has_more = has_more && !(is_empty && source.keeps_cursor);
        Ok(Self { records, removed, ended_orders, next_cursor, has_more, is_empty })
    }
}

pub(crate) struct Snapshot {
    pub status: RecordStatus,
    pub customer: String,
    /// By `ID`, ascending. Each has an `ID` and the order's number.
    pub records: Vec<Incoming>,
}

pub(crate) fn not_found(number: &str) -> Error {
    refusal!(
        NotFound,
        "The source has no order {number}. Nothing was deleted.",
        "来源中没有订单 {number}，未删除任何内容。"
    )
}

impl Snapshot {
    pub fn read(body: &[u8], number: &str, source: &PrintingSource) -> Result<Self> {
        #[derive(Deserialize)]
        struct Wire<'a> {
            external_order_id: Option<String>,
            status: Option<String>,
            total_count: Option<usize>,
            #[serde(borrow)]
            records: Option<Vec<&'a RawValue>>,
            has_more: Option<bool>,
        }
        let wire: Wire = parse(body)?;
        let mixed = || {
            refusal!(
                ProviderRefused,
                "The snapshot of {number} mixes in another order.",
                "订单 {number} 的快照混入了其他订单。"
            )
        };
        if wire.external_order_id.is_some_and(|named| named != number) {
            return Err(mixed());
        }
        let status = match wire.status.as_deref() {
            Some("not_found") => return Err(not_found(number)),
            Some(status) => serde_json::from_value(status.into()).map_err(unreadable)?,
            None => RecordStatus::Active,
        };
        if status != RecordStatus::Active {
            return Ok(Self { status, customer: String::new(), records: Vec::new() });
        }
        let total = wire.total_count.ok_or_else(|| unreadable("missing field `total_count`"))?;
        let records = wire.records.unwrap_or_default();
        let count = records.len();
        if count != total || wire.has_more == Some(true) {
            refuse!(
                ProviderRefused,
                "The snapshot of {number} is cut short or miscounted: it has {count} records, and total_count is {total}.",
                "订单 {number} 的快照不完整或计数有误：实有 {count} 条记录，total_count 为 {total}。"
            );
        }
        if count == 0 {
            refuse!(
                ProviderRefused,
                "The snapshot of {number} is active yet empty.",
                "订单 {number} 的快照状态有效，却没有记录。"
            );
        }
        let mut records: Vec<_> = records.into_iter().map(|raw| Incoming::read(raw.get(), source)).collect();
        records.sort_by_key(|record| record.id);
        let (mut ids, mut customer) = (HashSet::new(), "");
        for record in &records {
            let Some(id) = record.id else {
                refuse!(
                    ProviderRefused,
                    "The snapshot of {number} has a record without an integer ID.",
                    "订单 {number} 的快照中有记录缺少整数 ID。"
                );
            };
            if !ids.insert(id) {
                refuse!(
                    ProviderRefused,
                    "The snapshot of {number} repeats the ID {id}.",
                    "订单 {number} 的快照中 ID {id} 重复。"
                );
            }
            if customer.is_empty() {
                customer = &record.customer;
            }
            if record.number.as_deref() != Some(number) || !record.fits(customer) {
                return Err(mixed());
            }
        }
        Ok(Self { status, customer: customer.into(), records })
    }
}
