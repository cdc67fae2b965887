//! A book's orders from a spreadsheet: a row for each record, and a column for each field.
//! Every cell but the `ID` stays the text that it is, and a column such as `customer.KhName` is a nested field.

use std::collections::{BTreeMap, HashMap};

use contracts::Record;
use kernel::{Result, refusal, refuse, text};
use serde_json::{Map, Value};
use sheets::{Header, Row};

use crate::draft::{Draft, Scope, at};

/// The fields that have a meaning, whose columns are found in any letter case.
const KNOWN: [&str; 19] = [
    "ID",
    "BianHaoID",
    "KhID",
    "KhName",
    "customer.KhID",
    "customer.KhName",
    "HpName",
    "YanSe",
    "SeHao",
    "ShuLiang",
    "ShuLiangZ",
    "JiJiaDW",
    "BeiZhu",
    "BeiZhuC",
    "CaoZY",
    "MeoA",
    "FidJ",
    "KdRiQi",
    "area",
];
const REQUIRED: [&str; 2] = ["ID", "BianHaoID"];
const TOTALS: [&str; 6] = ["total", "subtotal", "grand total", "合计", "总计", "小计"];

#[derive(Default)]
struct Reader {
    fields: Vec<String>,
    /// The line of each `ID`.
    lines: HashMap<i64, i64>,
    /// By number, in the file's order.
    orders: Vec<Vec<Draft>>,
    places: HashMap<String, usize>,
}

pub(crate) fn read(file: &[u8]) -> Result<Vec<Draft>> {
    let mut reader = Reader::default();
    sheets::read(file, &KNOWN, |header, row| {
        if reader.fields.is_empty() {
            reader.fields = fields(header)?;
        }
        let line = row.line;
        reader.take(row).map_err(|error| at(text!("Line {line}", "第 {line} 行"), &error))
    })?;
    if reader.orders.is_empty() {
        refuse!(InvalidInput, "The file has no records below its header.", "表头下面没有任何记录。");
    }
    let Reader { orders, lines, .. } = reader;
    Ok(orders
        .into_iter()
        .map(|orders| finish(orders, &lines))
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

/// The field of each column.
fn fields(header: &Header) -> Result<Vec<String>> {
    let mut fields = header.names.clone();
    for name in KNOWN {
        match header.find(&[name])? {
            Some(column) => fields[column] = name.into(),
            None if REQUIRED.contains(&name) => {
                refuse!(InvalidInput, "The file has no column {name}.", "文件缺少 {name} 列。")
            }
            None => {}
        }
    }
    for (column, name) in fields.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        let is_inside = |other: &String| other.split_once('.').is_some_and(|(outer, _)| outer == name);
        if fields[..column].contains(name) || fields.iter().any(is_inside) {
            refuse!(InvalidInput, "Two columns fill the field “{name}”.", "有两列对应字段“{name}”。");
        }
    }
    Ok(fields)
}

impl Reader {
    fn take(&mut self, row: Row) -> Result<()> {
        if self.is_total(&row) {
            return Ok(());
        }
        let record = self.record(row.cells)?;
        let (id, number, customer) = (record.id()?, record.number()?, record.customer()?);
        check_unabridged("BianHaoID", number)?;
        check_unabridged("KhID", &customer)?;
        if let Some(line) = self.lines.insert(id, row.line) {
            refuse!(InvalidInput, "The ID {id} is on line {line} too.", "ID {id} 与第 {line} 行重复。");
        }
        let place = *self.places.entry(number.into()).or_insert(self.orders.len());
        self.orders.resize_with(self.places.len(), Vec::new);
        let orders = &mut self.orders[place];
        let own = orders.iter().position(|order| order.customer == customer).unwrap_or_else(|| {
            orders.push(Draft { number: number.into(), customer, ..Draft::default() });
            orders.len() - 1
        });
        let json = Value::Object(record.0).to_string();
        Record::check_size(&json)?;
        orders[own].records.insert(id, json.into());
        Ok(())
    }

    /// It says so in its first filled cell, and has no `ID` or number besides.
    fn is_total(&self, row: &Row) -> bool {
        let mut filled = self.fields.iter().zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
        let label = filled.next().map_or("", |(_, cell)| cell.trim_end_matches([':', '：']));
        TOTALS.iter().any(|total| label.eq_ignore_ascii_case(total))
            && filled.all(|(field, _)| !REQUIRED.contains(&&**field))
    }

    fn record(&self, cells: Vec<String>) -> Result<Record> {
        let mut record = Map::new();
        for (column, (field, cell)) in (1..).zip(self.fields.iter().zip(cells)) {
            match (&**field, field.split_once('.')) {
                ("", _) if cell.is_empty() => {}
                ("", _) => refuse!(
                    InvalidInput,
                    "Column {column} has a value but no name.",
                    "第 {column} 列有内容，但没有列名。"
                ),
                ("ID", _) => drop(record.insert(field.clone(), id(&cell)?.into())),
                (_, Some((outer, inner))) if !outer.is_empty() && !inner.is_empty() => {
                    record.entry(outer).or_insert(Value::Null)[inner] = cell.into();
                }
                _ => drop(record.insert(field.clone(), cell.into())),
            }
        }
        Ok(Record(record))
    }
}

fn id(cell: &str) -> Result<i64> {
    if cell.is_empty() {
        refuse!(InvalidInput, "The row has no ID.", "此行没有 ID。");
    }
    check_unabridged("ID", cell)?;
    let id = sheets::scaled(cell, 0).filter(|_| !cell.contains(['e', 'E']));
    id.ok_or_else(|| {
        refusal!(InvalidInput, "The ID {cell:?} is not a whole number.", "ID {cell:?} 不是整数。")
    })
}

/// `1.23457E+11` is what a spreadsheet makes of a long number. Its last digits are lost, so two orders may
/// become one.
fn check_unabridged(field: &str, cell: &str) -> Result<()> {
    if cell.contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok() {
        refuse!(
            InvalidInput,
            "A spreadsheet has shortened the {field} to {cell}. Format the column as text and save it again.",
            "{field} 被表格软件缩写成了 {cell}。请将该列设为文本格式后重新保存。"
        );
    }
    Ok(())
}

/// The orders of one number. Rows without a customer belong to its order, if it has just one.
fn finish(mut orders: Vec<Draft>, lines: &HashMap<i64, i64>) -> Result<Vec<Draft>> {
    let nameless = orders.iter().position(|order| order.customer.is_empty()).filter(|_| orders.len() > 1);
    let mut strays = nameless.map_or_else(BTreeMap::new, |place| orders.remove(place).records);
    let scope = if orders.len() > 1 { Scope::Customer } else { Scope::Unshared };
    if let Some(line) = strays.keys().map(|id| lines[id]).min().filter(|_| scope == Scope::Customer) {
        let number = &orders[0].number;
        refuse!(
            InvalidInput,
            "Line {line}: several customers have an order {number}, so the row needs its KhID.",
            "第 {line} 行：多个客户都有订单 {number}，此行必须填写 KhID。"
        );
    }
    for order in &mut orders {
        order.scope = scope;
        order.records.append(&mut strays);
        order.check_size(order.records.len(), order.records.values().map(|json| json.len()).sum())?;
    }
    Ok(orders)
}
