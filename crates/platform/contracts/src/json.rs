//! How ids, times and enums are spelled in JSON. In a database row, ids and times are integers.

use std::marker::PhantomData;

use kernel::{Result, refusal, time};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error as _},
    ser::Error as _,
};
use serde_json::value::RawValue;
use serde_with::{DeserializeAs, DisplayFromStr, IfIsHumanReadable, SerializeAs};

pub type Id = IfIsHumanReadable<DisplayFromStr>;
pub type Time = IfIsHumanReadable<Rfc3339>;
pub type Verbatim = IfIsHumanReadable<Embedded>;

/// Reads a caller's JSON. An error names the field at fault.
pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| {
        // Tracking the path costs time, so only a failure pays for it.
        let traced =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(json));
        let cause = traced.err().map_or_else(|| error.to_string(), |traced| traced.to_string());
        refusal!(InvalidInput, "The JSON is not valid: {cause}", "JSON 无效：{cause}")
    })
}

pub struct Rfc3339;

impl SerializeAs<i64> for Rfc3339 {
    fn serialize_as<S: Serializer>(at: &i64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&time::rfc3339(*at).map_err(S::Error::custom)?)
    }
}

impl<'de> DeserializeAs<'de, i64> for Rfc3339 {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
        time::parse_rfc3339(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// JSON that is kept as text, exactly as it was given.
pub struct Embedded;

impl SerializeAs<String> for Embedded {
    fn serialize_as<S: Serializer>(json: &String, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(json).map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de> DeserializeAs<'de, String> for Embedded {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(|json| Box::<str>::from(json).into())
    }
}

/// Protobuf keeps an enum field as its number.
pub struct Named<E>(PhantomData<E>);

impl<E: TryFrom<i32, Error: std::fmt::Display> + Serialize> SerializeAs<i32> for Named<E> {
    fn serialize_as<S: Serializer>(number: &i32, serializer: S) -> Result<S::Ok, S::Error> {
        E::try_from(*number).map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de, E: Into<i32> + Deserialize<'de>> DeserializeAs<'de, i32> for Named<E> {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<i32, D::Error> {
        E::deserialize(deserializer).map(Into::into)
    }
}
