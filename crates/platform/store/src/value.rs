//! Statement parameters.

use std::borrow::Cow;

use kernel::{Result, refuse};
use serde::Serialize;

/// The parameters `$1`, `$2`, … of a statement.
#[macro_export]
macro_rules! params {
    ($($value:expr),* $(,)?) => {
        ::std::vec![$($crate::Value::from($value)),*]
    };
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    /// For `= ANY($n)`.
    Integers(Cow<'a, [i64]>),
    /// For `= ANY($n)`.
    Texts(Cow<'a, [String]>),
}

/// Stores a structure or a list as JSON in a text column. Reading needs no wrapper.
pub struct Json<T>(pub T);

impl Value<'_> {
    pub(crate) fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(number),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Value::Bytes(bytes.into_owned().into()),
            Self::Integers(numbers) => Value::Integers(numbers.into_owned().into()),
            Self::Texts(texts) => Value::Texts(texts.into_owned().into()),
        }
    }
}

/// PostgreSQL cannot store U+0000, so neither database is given one.
pub(crate) fn check(params: &[Value<'_>]) -> Result<()> {
    let has_nul = |value: &Value<'_>| match value {
        Value::Text(text) => text.contains('\0'),
        Value::Texts(texts) => texts.iter().any(|text| text.contains('\0')),
        _ => false,
    };
    if params.iter().any(has_nul) {
        refuse!(InvalidInput, "Text must not contain the character U+0000.", "文本不能包含字符 U+0000。");
    }
    Ok(())
}

macro_rules! value_from {
    ($($source:ty => |$it:ident| $value:expr;)*) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    i64 => |number| Self::Integer(number);
    bool => |flag| Self::Integer(flag.into());
    &'a str => |text| Self::Text(text.into());
    &'a String => |text| Self::Text(text.into());
    String => |text| Self::Text(text.into());
    &'a [u8] => |bytes| Self::Bytes(bytes.into());
    &'a Vec<u8> => |bytes| Self::Bytes(bytes.into());
    Vec<u8> => |bytes| Self::Bytes(bytes.into());
    &'a [i64] => |numbers| Self::Integers(numbers.into());
    &'a Vec<i64> => |numbers| Self::Integers(numbers.into());
    Vec<i64> => |numbers| Self::Integers(numbers.into());
    &'a [String] => |texts| Self::Texts(texts.into());
    Vec<String> => |texts| Self::Texts(texts.into());
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Serialize> From<Json<T>> for Value<'_> {
    fn from(Json(value): Json<T>) -> Self {
        serde_json::to_string(&value).expect("stored structures have string keys").into()
    }
}
