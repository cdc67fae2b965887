//! Checks on input that name the field at fault.

use std::ops::RangeInclusive;

use crate::{Result, limits, refuse};

/// A field's name in the API, and in Chinese.
pub type Field = (&'static str, &'static str);

/// Trimmed text on one line.
pub fn line(field: Field, text: &str, most: usize) -> Result<String> {
    let (en, zh) = field;
    if text.trim().chars().any(char::is_control) {
        refuse!(InvalidInput, "The {en} must be one line of text.", "{zh}不能包含换行或控制字符。");
    }
    paragraphs(field, text, most)
}

/// A [`line`] that is not empty.
pub fn required(field: Field, text: &str, most: usize) -> Result<String> {
    let (en, zh) = field;
    if text.trim().is_empty() {
        refuse!(InvalidInput, "The {en} must not be empty.", "{zh}不能为空。");
    }
    line(field, text, most)
}

/// Trimmed text that may have line breaks.
pub fn paragraphs((en, zh): Field, text: &str, most: usize) -> Result<String> {
    if text.trim().chars().count() > most {
        refuse!(
            InvalidInput,
            "The {en} must not be longer than {most} characters.",
            "{zh}不能超过 {most} 个字符。"
        );
    }
    Ok(text.trim().to_owned())
}

pub fn within((en, zh): Field, number: i64, range: RangeInclusive<i64>) -> Result<i64> {
    let (least, most) = (range.start(), range.end());
    if !range.contains(&number) {
        refuse!(
            InvalidInput,
            "The {en} must be from {least} to {most}, not {number}.",
            "{zh}必须在 {least} 到 {most} 之间，而不是 {number}。"
        );
    }
    Ok(number)
}

pub fn idempotency_key(key: &str) -> Result<String> {
    required(("Idempotency-Key header", "幂等键"), key, 255)
}

pub fn quantity(quantity: i64) -> Result<i64> {
    within(("quantity", "数量"), quantity, 1..=limits::QUANTITY)
}

pub fn amount(field: Field, minor_units: i64) -> Result<i64> {
    within(field, minor_units, 0..=limits::AMOUNT)
}

pub fn at_most((en, zh): Field, count: usize, most: usize) -> Result<()> {
    if count > most {
        refuse!(
            InvalidInput,
            "There may be at most {most} {en}, not {count}.",
            "{zh}最多 {most} 个，而不是 {count} 个。"
        );
    }
    Ok(())
}
