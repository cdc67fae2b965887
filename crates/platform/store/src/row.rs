//! Reads a row into a `serde` type: a structure by column name, a tuple by position, or a single value.
//!
//! A text column is parsed as JSON where a structure or list is expected.

use kernel::{Error, Result};
use serde::{
    Deserializer,
    de::{
        DeserializeOwned, Error as _, IntoDeserializer, Visitor,
        value::{Error as DecodeError, MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};

type Decoded<T> = std::result::Result<T, DecodeError>;

/// A `BYTEA` column.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub struct Bytes(#[serde(with = "serde_with::As::<serde_with::Bytes>")] pub Vec<u8>);

pub(crate) enum Cell<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Unsupported,
}

pub(crate) trait Row {
    fn width(&self) -> usize;
    fn name(&self, column: usize) -> &str;
    fn cell(&self, column: usize) -> Cell<'_>;
}

pub(crate) fn decode<T: DeserializeOwned>(row: &dyn Row) -> Result<T> {
    T::deserialize(Columns(row))
        .map_err(|error| Error::internal(format!("reading {}: {error}", std::any::type_name::<T>())))
}

struct Columns<'a>(&'a dyn Row);

macro_rules! from_first_cell {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
            self.0.cell(0).$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Columns<'de> {
    type Error = DecodeError;

    from_first_cell!(deserialize_any deserialize_bool deserialize_option deserialize_seq);

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Decoded<V::Value> {
        let columns = (0..self.0.width()).map(|column| (self.0.name(column), self.0.cell(column)));
        MapDeserializer::new(columns).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Decoded<V::Value> {
        SeqDeserializer::new((0..self.0.width()).map(|column| self.0.cell(column))).deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Decoded<V::Value> {
        self.0.cell(0).deserialize_enum(name, variants, visitor)
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct newtype_struct tuple_struct map identifier ignored_any
    }
}

impl<'de> Cell<'de> {
    fn json<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self {
            Self::Text(json) => {
                serde_json::Deserializer::from_str(json).deserialize_any(visitor).map_err(DecodeError::custom)
            }
            other => other.deserialize_any(visitor),
        }
    }
}

impl<'de> Deserializer<'de> for Cell<'de> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self {
            Self::Null => visitor.visit_none(),
            Self::Integer(number) => visitor.visit_i64(number),
            Self::Text(text) => visitor.visit_borrowed_str(text),
            Self::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Self::Unsupported => Err(DecodeError::custom("a column is not an integer, text or bytes")),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self {
            Self::Integer(number) => visitor.visit_bool(number != 0),
            other => other.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self {
            Self::Null => visitor.visit_none(),
            other => visitor.visit_some(other),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        self.json(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        self.json(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Decoded<V::Value> {
        self.json(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Decoded<V::Value> {
        match self {
            Self::Text(variant) => visitor.visit_enum(variant.into_deserializer()),
            other => other.deserialize_any(visitor),
        }
    }

    /// A misspelt column would otherwise leave its field at the default, silently.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Decoded<V::Value> {
        Err(DecodeError::custom("a column has no field of its name"))
    }

    /// Tells ids and times that they are integers here, not the strings of the JSON API.
    fn is_human_readable(&self) -> bool {
        false
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct newtype_struct tuple tuple_struct identifier
    }
}

impl<'de> IntoDeserializer<'de> for Cell<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
