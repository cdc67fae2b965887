//! Turns the merchant's credentials into adapters, before anything starts. A mistake is named, and never quoted.

mod express;
mod pay;

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use carriers::Carrier;
use contracts::Service;
use outside::Endpoint;
use payments::Provider;

use crate::options::Serve;

/// The real providers and carriers that a process calls.
#[derive(Default)]
pub struct Accounts {
    pub providers: Vec<Arc<dyn Provider>>,
    pub carriers: Vec<Box<dyn Carrier>>,
}

impl Accounts {
    pub fn new(options: &Serve) -> Result<Self> {
        let (hosted, mut accounts) = (options.hosted(), Self::default());
        if hosted.contains(&Service::Order) {
            accounts.providers = [pay::alipay(options)?, pay::wechat(options)?].concat();
        }
        if hosted.contains(&Service::Shipping) {
            let carriers = [express::sf(options)?, express::sto(options)?, express::jd(options)?];
            accounts.carriers = carriers.into_iter().flatten().collect();
        }
        Ok(accounts)
    }
}

/// An option's value without the blanks that pasting adds. An empty one counts as not given.
#[derive(Clone, Copy)]
struct Given<'a> {
    field: &'static str,
    value: Option<&'a str>,
}

/// `given!(alipay.alipay_app_id)`
macro_rules! given {
    ($group:ident.$field:ident) => {
        Given {
            field: stringify!($field),
            value: $group.$field.as_deref().map(str::trim).filter(|text| !text.is_empty()),
        }
    };
}
use given;

impl<'a> Given<'a> {
    fn flag(self) -> String {
        format!("--{}", self.field.replace('_', "-"))
    }

    fn is_there(self) -> bool {
        self.value.is_some()
    }

    fn text(self) -> Result<&'a str> {
        self.value.with_context(|| format!("{} is missing", self.flag()))
    }

    /// A code or a secret, as a provider's console shows it.
    fn word(self) -> Result<String> {
        let text = self.text()?;
        let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic()) && !text.starts_with(['"', '\'']);
        ensure!(
            is_plain,
            "{} holds a space, a quote or a character outside ASCII; paste only the value",
            self.flag()
        );
        Ok(text.into())
    }

    fn digits(self) -> Result<String> {
        ensure!(
            self.text()?.bytes().all(|byte| byte.is_ascii_digit()),
            "{} must be digits only",
            self.flag()
        );
        self.word()
    }

    fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.is_there().then(|| read(self)).transpose()
    }

    /// The value is the text itself, or the path of a file in UTF-8 or UTF-16.
    fn pasted<T>(self, parse: fn(&str) -> Result<T>) -> Result<T> {
        let text = self.text()?;
        let bytes = if Path::new(text).exists() { std::fs::read(text) } else { Ok(text.into()) };
        parse(&encoding_rs::UTF_8.decode(&bytes.with_context(|| self.flag())?).0).with_context(|| self.flag())
    }

    fn endpoint(self, live: &str, options: &Serve) -> Result<Endpoint> {
        let url = outside::gateway(self.value, live, options.is_sandbox()).with_context(|| self.flag())?;
        Ok(Endpoint { url, deadline: Duration::from_secs(options.providers.provider_deadline) })
    }
}

/// Any one of a provider's credentials switches it on, so that a forgotten one is an error and not a missing
/// method.
fn any_of(credentials: &[Given]) -> bool {
    credentials.iter().any(|given| given.is_there())
}
