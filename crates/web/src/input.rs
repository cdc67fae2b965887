//! The fields of a form or a query string.

use std::collections::BTreeMap;

use axum::{
    body::{Body, Bytes, to_bytes},
    extract::FromRequestParts,
    http::request::Parts,
};
use gateway::Key;
use kernel::{Result, limits, refusal};
use multer::{Constraints, Multipart, SizeLimit};
use url::form_urlencoded;

use crate::failure::Failure;

#[derive(Default)]
pub(crate) struct Input {
    /// The values of each name, in the order in which they came.
    fields: BTreeMap<String, Vec<String>>,
    files: Vec<(String, Bytes)>,
}

impl Input {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut input = Self::default();
        form_urlencoded::parse(encoded).into_owned().for_each(|(name, value)| input.add(name, value));
        input
    }

    fn add(&mut self, name: String, value: String) {
        self.fields.entry(name).or_default().push(value);
    }

    pub async fn of_form(body: Body) -> Result<Self> {
        let encoded = to_bytes(body, limits::JSON_BYTES).await;
        Ok(Self::parse(&encoded.map_err(|_| refusal!(TooLarge, "The form is too large.", "表单内容过大。"))?))
    }

    pub async fn of_upload(body: Body, boundary: String) -> Result<Self> {
        let limit = Constraints::new().size_limit(SizeLimit::new().whole_stream(limits::UPLOAD_BYTES as u64));
        let (mut parts, mut input) =
            (Multipart::with_constraints(body.into_data_stream(), boundary, limit), Self::default());
        let reading = async {
            while let Some(part) = parts.next_field().await? {
                let name = part.name().unwrap_or_default().to_owned();
                match part.file_name() {
                    None => input.add(name, part.text().await?),
                    // A file field that was left alone.
                    Some("") => {}
                    Some(_) => input.files.push((name, part.bytes().await?)),
                }
            }
            Ok(())
        };
        reading.await.map(|()| input).map_err(|error| match error {
            multer::Error::StreamSizeExceeded { .. } => contracts::upload_too_large(),
            _ => refusal!(InvalidInput, "The upload was cut short.", "上传内容不完整。"),
        })
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.fields.get(name).into_iter().flatten().map(String::as_str)
    }

    pub fn files<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.files.iter().filter(move |(key, _)| key == name).map(|(_, content)| &**content)
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn text(&self, name: &str) -> String {
        self.given(name).unwrap_or_default().into()
    }

    /// `None` if left blank.
    pub fn filled(&self, name: &str) -> Option<String> {
        self.given(name).filter(|text| !text.trim().is_empty()).map(Into::into)
    }

    /// Ids come from our own links and fields, so one that is no number is simply absent.
    pub fn id(&self, name: &str) -> Option<i64> {
        self.given(name)?.parse().ok()
    }

    pub fn ids(&self, name: &str) -> Vec<i64> {
        self.all(name).filter_map(|id| id.parse().ok()).collect()
    }

    pub fn quantity(&self) -> Result<i64> {
        let typed = self.text("quantity").trim().parse();
        kernel::validate::quantity(typed.map_err(|_| {
            refusal!(InvalidInput, "The quantity must be a whole number.", "数量必须是整数。")
        })?)
    }

    /// A path on this site. Anything else is ignored, so a link cannot bounce a buyer elsewhere.
    pub fn path(&self, name: &str) -> Option<&str> {
        let is_plain = |path: &&str| path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        self.given(name).filter(|path| path.starts_with('/') && !path.starts_with("//")).filter(is_plain)
    }

    /// The query string with one field replaced, or removed by an empty value. It starts at the first page.
    pub fn with(&self, name: &str, value: &str) -> String {
        let others = self.fields.iter().filter(|(key, _)| *key != name && *key != "cursor");
        let pairs = others.flat_map(|(key, values)| values.iter().map(move |value| (&**key, &**value)));
        address("", &pairs.chain([(name, value)]).collect::<Vec<_>>())
    }

    /// For the audit log. A field that was sent several times has its values joined.
    pub fn to_json(&self) -> serde_json::Value {
        let own = self.fields.keys().filter(|name| !matches!(name.as_str(), "_page" | "_shown" | "_once"));
        let joined = own.filter_map(|name| {
            let values: Vec<_> = self.all(name).filter(|value| !value.is_empty()).collect();
            (!values.is_empty()).then(|| (name, values.join(" ")))
        });
        joined.collect()
    }
}

/// A path with a query string, without its empty values.
pub(crate) fn address(path: &str, query: &[(&str, &str)]) -> String {
    let given = query.iter().filter(|(_, value)| !value.is_empty());
    format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())
}

/// The id in a path: `new` is 0, and words may follow a number, as in `123-green-tea`.
pub(crate) struct Id(pub i64);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let Key(text) = Key::<String>::from_request_parts(parts, state).await.map_err(|problem| problem.0)?;
        let id = if text == "new" { Some(0) } else { text.split('-').next().and_then(|id| id.parse().ok()) };
        Ok(Self(id.ok_or_else(crate::no_such_page)?))
    }
}
