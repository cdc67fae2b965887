//! The fields of a form or a query string.

use contracts::{Address, Credentials};
use kernel::{Result, refusal, validate::Field};
use url::form_urlencoded;

#[derive(Default)]
pub(crate) struct Input(Vec<(String, String)>);

impl Input {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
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

    pub fn number(&self, (name, zh): Field) -> Result<i64> {
        let wrong = || refusal!(InvalidInput, "The {name} must be a whole number.", "{zh}必须是整数。");
        self.text(name).trim().parse().map_err(|_| wrong())
    }

    /// One of an enum's values, by its name.
    pub fn choice<E: Copy + Into<i32>>(
        &self,
        name: &str,
        values: &[E],
        name_of: fn(E) -> &'static str,
    ) -> Option<i32> {
        values.iter().find(|value| Some(name_of(**value)) == self.given(name)).map(|value| (*value).into())
    }

    /// A path on this site. Anything else is ignored, so a link cannot bounce a buyer elsewhere.
    pub fn path(&self, name: &str) -> Option<&str> {
        let is_plain = |path: &&str| path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        self.given(name).filter(|path| path.starts_with('/') && !path.starts_with("//")).filter(is_plain)
    }

    pub fn credentials(&self) -> Credentials {
        Credentials { login: self.text("login"), password: self.text("password") }
    }

    pub fn address(&self) -> Address {
        let [name, phone, province, city, district, street] =
            ["name", "phone", "province", "city", "district", "street"].map(|field| self.text(field));
        Address { id: 0, name, phone, province, city, district, street }
    }

    /// The query string with one field replaced, or removed by an empty value. It starts at the first page.
    pub fn with(&self, name: &str, value: &str) -> String {
        let others = self
            .0
            .iter()
            .filter(|(key, _)| key != name && key != "cursor")
            .map(|(key, value)| (&**key, &**value));
        let pairs = others.chain([(name, value)]).filter(|(_, value)| !value.is_empty());
        format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
    }
}
