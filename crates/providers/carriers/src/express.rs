//! What the express companies have in common: who sends, what is declared, and how a scan is read.

use contracts::{Address, ParcelState, TrackingEvent};
use kernel::Result;
use outside::{Party, china, one_line, text};
use serde_json::Value;

use crate::Parcel;

/// With these two, a packing list fits the 200 characters of a remark.
const MOST_NAMES: usize = 6;
const LONGEST_NAME: usize = 20;
const LONGEST_DESCRIPTION: usize = 300;

#[derive(Clone)]
pub struct Sender {
    pub address: Address,
    /// Declared for every parcel. The carrier bills by its own scales.
    pub parcel_grams: u32,
}

impl Sender {
    /// To two places, which is all that JD takes.
    pub(crate) fn kilograms(&self) -> f64 {
        f64::from(self.parcel_grams.div_ceil(10)) / 100.0
    }
}

/// Names and units. A long order's last lines are declared as one.
pub(crate) fn goods(parcel: &Parcel) -> Vec<(String, i64)> {
    let mut lines = parcel.lines().filter(|(_, units)| *units > 0);
    let mut goods: Vec<_> =
        lines.by_ref().take(MOST_NAMES).map(|(name, units)| (printable(name), units)).collect();
    let rest: i64 = lines.map(|(_, units)| units).sum();
    goods.extend((rest > 0).then(|| ("其他商品".into(), rest)));
    goods
}

/// For a waybill with room for one name: the first, and 等 if there are more.
pub(crate) fn contents(goods: &[(String, i64)]) -> String {
    let first = goods.first().map_or("", |(name, _)| name);
    format!("{first}{}", if goods.len() > 1 { "等" } else { "" })
}

/// `绿茶×1；茶杯×2`
pub(crate) fn packing_list(goods: &[(String, i64)]) -> String {
    goods.iter().map(|(name, units)| format!("{name}×{units}")).collect::<Vec<_>>().join("；")
}

/// Waybills take no emoji.
fn printable(name: &str) -> String {
    let name = one_line(&name.replace(|sign: char| sign.len_utf8() > 3, ""), LONGEST_NAME);
    if name.is_empty() { "商品".into() } else { name }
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
    use contracts::{Order, OrderLine};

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
        let declared = |lines| {
            let order = Order { lines, ..Default::default() };
            let goods = goods(&Parcel { reference: 1, order: &order, tracking_no: None });
            [contents(&goods), packing_list(&goods)]
        };
        assert_eq!(
            declared(vec![line("茶壶", 2), line("绿茶🍵", 1), line("茶杯", 0)]),
            ["绿茶等", "绿茶×1；茶杯×2"]
        );
        assert_eq!(declared(vec![line("🍵", 0)]), ["商品", "商品×2"]);
        let [_, list] = declared(vec![line(&"茶".repeat(99), 1); 2_000]);
        assert!(list.ends_with("×1；其他商品×1994") && list.chars().count() <= 200, "{list}");
    }
}
