//! Money is a whole number of minor units (fen, cents). No floating point touches it.

use crate::{Result, limits, refusal};

/// An amount between zero and [`limits::AMOUNT`]. Arithmetic that would leave that range is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(i64);

impl Money {
    pub const ZERO: Self = Self(0);

    pub fn new(minor_units: i64) -> Result<Self> {
        Self::within_range(minor_units.into())
    }

    fn within_range(minor_units: i128) -> Result<Self> {
        let most = limits::AMOUNT;
        i64::try_from(minor_units).ok().filter(|amount| (0..=most).contains(amount)).map(Self).ok_or_else(
            || {
                refusal!(
                    InvalidInput,
                    "An amount must be from 0 to {most} minor units, not {minor_units}.",
                    "金额必须在 0 到 {most} 分之间，而不是 {minor_units}。"
                )
            },
        )
    }

    pub fn minor_units(self) -> i64 {
        self.0
    }

    pub fn plus(self, other: Self) -> Result<Self> {
        Self::new(self.0 + other.0)
    }

    pub fn times(self, quantity: i64) -> Result<Self> {
        Self::within_range(i128::from(self.0) * i128::from(quantity))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Currency {
    iso: iso_currency::Currency,
    decimals: u32,
}

impl Currency {
    pub fn from_code(code: &str) -> Result<Self> {
        iso_currency::Currency::from_code(code)
            .and_then(|iso| Some(Self { iso, decimals: iso.exponent()?.into() }))
            .ok_or_else(|| {
                refusal!(
                    InvalidInput,
                    "{code:?} is not an ISO 4217 currency such as CNY.",
                    "{code:?} 不是 ISO 4217 货币代码，例如 CNY。"
                )
            })
    }

    /// Minor units in one whole unit: 100 for CNY, 1 for JPY.
    pub fn unit(self) -> i64 {
        10_i64.pow(self.decimals)
    }

    /// `1280.00`: for forms, files and providers.
    pub fn decimal(self, minor_units: i64) -> String {
        let sign = if minor_units < 0 { "-" } else { "" };
        let (whole, fraction) = (minor_units.abs() / self.unit(), minor_units.abs() % self.unit());
        match self.decimals as usize {
            0 => format!("{sign}{whole}"),
            width => format!("{sign}{whole}.{fraction:0width$}"),
        }
    }

    /// `¥1,280.00`: for people.
    pub fn display(self, minor_units: i64) -> String {
        let mut digits = self.decimal(minor_units.abs());
        let whole_digits = digits.find('.').unwrap_or(digits.len());
        for position in (1..whole_digits.saturating_sub(2)).rev().step_by(3) {
            digits.insert(position, ',');
        }
        format!("{}{}{digits}", if minor_units < 0 { "-" } else { "" }, self.iso.symbol())
    }

    /// The inverse of [`Self::decimal`]. It never rounds.
    pub fn parse(self, text: &str) -> Result<Money> {
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        let width = self.decimals as usize;
        let has_digits = !(whole.is_empty() && fraction.is_empty());
        let digits = format!("{whole}{:0<width$}", fraction.trim_end_matches('0'));
        let exact = has_digits && digits.len() == whole.len() + width;
        match digits.parse() {
            Ok(minor_units) if exact && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                Money::new(minor_units)
            }
            _ => Err(refusal!(
                InvalidInput,
                "{text:?} is not an amount with at most {width} decimals.",
                "{text:?} 不是有效的金额（最多 {width} 位小数）。"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn currency(code: &str) -> Currency {
        Currency::from_code(code).unwrap()
    }

    #[test]
    fn amounts_are_written_for_people() {
        let written = [0, 5, 99_999, 128_000, -123_456_789].map(|amount| currency("CNY").display(amount));
        assert_eq!(written, ["¥0.00", "¥0.05", "¥999.99", "¥1,280.00", "-¥1,234,567.89"]);
        assert_eq!(currency("JPY").display(1_000), "¥1,000");
    }

    #[test]
    fn typed_amounts_are_exact_or_refused() {
        let parse = |text| currency("CNY").parse(text).ok().map(Money::minor_units);
        assert_eq!([" 12 ", "12.5", ".05", "12.500"].map(parse), [1200, 1250, 5, 1250].map(Some));
        assert_eq!(["", ".", "1.005", "-1", "+1", "1,5", "1e3", "1.2.3"].map(parse), [None; 8]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn writing_then_parsing_changes_nothing(amount in 0..=limits::AMOUNT, code in "CNY|JPY|KWD") {
            let currency = currency(&code);
            prop_assert_eq!(currency.parse(&currency.decimal(amount)).unwrap().minor_units(), amount);
        }

        #[test]
        fn a_product_is_exact_or_refused(price in 0..=limits::AMOUNT, shift in 0..50, quantity: i64) {
            let (price, quantity) = (price >> shift, quantity >> (63 - shift));
            let exact = i128::from(price) * i128::from(quantity);
            let got = Money::new(price).unwrap().times(quantity).ok().map(|total| total.0.into());
            prop_assert_eq!(got, (0..=limits::AMOUNT.into()).contains(&exact).then_some(exact));
        }
    }
}
