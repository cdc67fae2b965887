//! An order as a writer wants it to be, whole.

use std::{collections::BTreeMap, sync::Arc};

use contracts::{BookOrderDraft, Record, RecordStatus};
use kernel::{Error, Result, Text, limits, refuse, text};

/// Which of the orders with its number a draft replaces.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Scope {
    /// All, whoever their customer.
    #[default]
    Number,
    /// Only its customer's.
    Customer,
    /// As `Number`, unless customers share the number already.
    Unshared,
}

#[derive(Default)]
pub(crate) struct Draft {
    pub number: String,
    pub customer: String,
    pub scope: Scope,
    pub status: RecordStatus,
    /// The JSON of each, exactly as given, by `ID`.
    pub records: BTreeMap<i64, Arc<str>>,
    pub if_revisions: Vec<String>,
    pub if_new: bool,
    /// Unless 0, the draft is ignored if the book has this version or a later one.
    pub shop_version: i64,
}

impl Draft {
    pub fn checked(order: BookOrderDraft) -> Result<Self> {
        let mut draft = Self {
            status: order.status(),
            number: Record::check_number(&order.external_order_id)?.into(),
            scope: if order.customer_id.is_some() { Scope::Customer } else { Scope::Number },
            customer: Record([("KhID".into(), order.customer_id.into())].into_iter().collect()).customer()?,
            if_revisions: order.if_revisions,
            if_new: order.if_new,
            ..Self::default()
        };
        draft.check_size(order.records.len(), order.records.iter().map(String::len).sum())?;
        for (index, json) in order.records.into_iter().enumerate() {
            draft.add(json).map_err(|error| at(text!("records[{index}]", "records[{index}]"), &error))?;
        }
        if draft.status != RecordStatus::Active {
            draft.records.clear();
        } else if draft.records.is_empty() {
            refuse!(
                InvalidInput,
                "An active order needs a record. To empty it, give the status cancelled or deleted.",
                "有效订单至少要有一条记录。如要清空，请将 status 设为 cancelled 或 deleted。"
            );
        }
        Ok(draft)
    }

    pub fn check_size(&self, records: usize, bytes: usize) -> Result<()> {
        let (number, most, mib) = (&self.number, limits::BOOK_ORDER_RECORDS, limits::BOOK_ORDER_BYTES >> 20);
        if records > most || bytes > limits::BOOK_ORDER_BYTES {
            refuse!(
                TooLarge,
                "Order {number} is too large: an order has at most {most} records and {mib} MiB.",
                "订单 {number} 过大：每张订单最多 {most} 条记录、{mib} MiB。"
            );
        }
        Ok(())
    }

    fn add(&mut self, json: String) -> Result<()> {
        let record = Record::read(&json)?;
        let (id, number, customer, ours) = (record.id()?, record.number()?, record.customer()?, &self.number);
        if number != ours {
            refuse!(
                InvalidInput,
                "Its BianHaoID is {number}, not {ours}.",
                "其 BianHaoID 是 {number}，而不是 {ours}。"
            );
        }
        match &self.customer {
            ours if ours.is_empty() && self.scope != Scope::Customer => self.customer = customer,
            ours if customer.is_empty() || customer == *ours => {}
            ours => refuse!(
                InvalidInput,
                "Its KhID is {customer}, but the order's is {ours}. Write each customer's order with its customer_id.",
                "其 KhID 是 {customer}，而订单的是 {ours}。请用 customer_id 分别写入各客户的订单。"
            ),
        }
        if self.records.insert(id, json.into()).is_some() {
            refuse!(InvalidInput, "The ID {id} is there twice.", "ID {id} 重复。");
        }
        Ok(())
    }
}

/// Says where in the input an error is.
pub(crate) fn at(place: Text, error: &Error) -> Error {
    let Text { en, zh } = error.message();
    Error::new(error.code(), Text { en: format!("{}: {en}", place.en), zh: format!("{}：{zh}", place.zh) })
}
