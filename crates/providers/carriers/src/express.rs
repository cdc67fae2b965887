//! What the express companies have in common: who sends, what is declared, and how a scan is read.

use contracts::{Address, Order, ParcelState, TrackingEvent};
use kernel::Result;
use outside::{Party, china, one_line, text};
use serde_json::Value;

const LONGEST_CONTENTS: usize = 20;
const LONGEST_DESCRIPTION: usize = 300;

#[derive(Clone)]
pub struct Sender {
    pub address: Address,
    /// Declared for every parcel. The carrier bills by its own scales.
    pub parcel_grams: u32,
}

impl Sender {
    pub(crate) fn kilograms(&self) -> f64 {
        f64::from(self.parcel_grams) / 1_000.0
    }
}

/// The first thing that is in the parcel, and 等 if there is more. Waybills take no emoji.
pub(crate) fn contents(order: &Order) -> String {
    let mut shipped = order.lines.iter().filter(|line| line.refunded_quantity < line.quantity);
    let name = shipped.next().map_or("", |line| &line.name).replace(|sign: char| sign.len_utf8() > 3, "");
    match (one_line(&name, LONGEST_CONTENTS), shipped.next()) {
        (name, _) if name.is_empty() => "商品".into(),
        (name, Some(_)) => name + "等",
        (name, None) => name,
    }
}

/// A mainland mobile number as its eleven digits under `mobile`; any other as typed, under `landline`.
pub(crate) fn phone<'a>(address: &Address, landline: &'a str) -> (&'a str, String) {
    let digits = address.phone.replace([' ', '-', '(', ')'], "");
    let national =
        ["+86", "0086", "86"].into_iter().find_map(|code| digits.strip_prefix(code)).unwrap_or(&digits);
    if national.len() == 11 && national.starts_with('1') && national.bytes().all(|byte| byte.is_ascii_digit())
    {
        ("mobile", national.into())
    } else {
        (landline, address.phone.clone())
    }
}

pub(crate) fn scan(party: &Party, state: ParcelState, time: &Value, remark: &Value) -> Result<TrackingEvent> {
    let occurred_at = china::parse(&text(time)).ok_or_else(|| party.unknown(format!("a scan at {time}")))?;
    Ok(TrackingEvent {
        state: state.into(),
        description: one_line(&text(remark), LONGEST_DESCRIPTION),
        occurred_at,
    })
}

/// A list that is missing is empty.
pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use contracts::OrderLine;

    use super::*;

    #[test]
    fn mobile_numbers_are_told_from_landlines() {
        let read = |typed: &str| phone(&Address { phone: typed.into(), ..Default::default() }, "tel");
        for typed in ["13800000000", "+86 138-0000-0000", "(0086) 138 0000 0000"] {
            assert_eq!(read(typed), ("mobile", "13800000000".into()));
        }
        assert_eq!(read("0571-88888888"), ("tel", "0571-88888888".into()));
    }

    #[test]
    fn refunded_goods_are_not_declared() {
        let line = |name: &str, refunded_quantity| OrderLine {
            name: name.into(),
            quantity: 2,
            refunded_quantity,
            ..Default::default()
        };
        let of = |lines| contents(&Order { lines, ..Default::default() });
        assert_eq!(of(vec![line("茶壶", 2), line("绿茶🍵", 1), line("茶杯", 0)]), "绿茶等");
        assert_eq!(of(vec![line("🍵", 0)]), "商品");
    }
}
