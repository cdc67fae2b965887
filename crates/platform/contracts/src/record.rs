//! A record of a book, as both the side that serves it and the side that follows it read it.

use std::collections::BTreeMap;

use kernel::{Result, limits, refusal, refuse};
use serde_json::{Map, Value};

/// The book that follows the shop's own orders.
pub const SHOP_BOOK: &str = "shop";
/// Tells an API key from a token.
pub const API_KEY_PREFIX: &str = "spk_";
const LONGEST_NUMBER: usize = 200;

#[derive(Default)]
pub struct Record(pub Map<String, Value>);

impl Record {
    pub fn check_size(json: &str) -> Result<()> {
        if json.len() > limits::RECORD_BYTES {
            let most = limits::RECORD_BYTES >> 10;
            refuse!(
                TooLarge,
                "A record must not be larger than {most} KiB.",
                "单条记录不能超过 {most} KiB。"
            );
        }
        Ok(())
    }

    pub fn read(json: &str) -> Result<Self> {
        Self::check_size(json)?;
        serde_json::from_str(json).map(Self).map_err(|error| {
            refusal!(InvalidInput, "A record must be a JSON object: {error}", "记录必须是 JSON 对象：{error}")
        })
    }

    pub fn id(&self) -> Result<i64> {
        let id = self.0.get("ID").and_then(Value::as_i64);
        id.ok_or_else(|| refusal!(InvalidInput, "A record needs an integer ID.", "记录必须有整数 ID。"))
    }

    /// Its order's number.
    pub fn number(&self) -> Result<&str> {
        Self::check_number(self.0.get("BianHaoID").and_then(Value::as_str).unwrap_or_default())
    }

    pub fn check_number(number: &str) -> Result<&str> {
        if number.trim().is_empty() || !is_short_line(number) {
            refuse!(
                InvalidInput,
                "An order's number (BianHaoID) must be one line of text, of 1 to {LONGEST_NUMBER} characters.",
                "订单编号（BianHaoID）必须是 1 到 {LONGEST_NUMBER} 个字符的单行文本。"
            );
        }
        Ok(number)
    }

    /// Empty if the record names none.
    pub fn customer(&self) -> Result<String> {
        let customer = self.first_text(&["KhID", "customer.KhID"]);
        if !is_short_line(&customer) {
            refuse!(
                InvalidInput,
                "KhID must be one line of text, of at most {LONGEST_NUMBER} characters.",
                "KhID 必须是不超过 {LONGEST_NUMBER} 个字符的单行文本。"
            );
        }
        Ok(customer)
    }

    /// A field such as `HpName` or `customer.KhName`, as a person reads it. Empty if it is absent or null.
    pub fn text(&self, path: &str) -> String {
        let nested = || path.split_once('.').and_then(|(outer, inner)| self.0.get(outer)?.get(inner));
        self.0.get(path).or_else(nested).map(plain).unwrap_or_default()
    }

    pub fn first_text(&self, paths: &[&str]) -> String {
        paths.iter().map(|path| self.text(path)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// Every field by its path.
    pub fn texts(&self) -> BTreeMap<String, String> {
        let mut texts = BTreeMap::new();
        for (name, value) in &self.0 {
            match value {
                Value::Object(inner) => {
                    texts
                        .extend(inner.iter().map(|(inner, value)| (format!("{name}.{inner}"), plain(value))));
                }
                _ => drop(texts.insert(name.clone(), plain(value))),
            }
        }
        texts
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn is_short_line(text: &str) -> bool {
    text.chars().count() <= LONGEST_NUMBER && !text.chars().any(char::is_control)
}
