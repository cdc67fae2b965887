//! What every call to a payment provider or a carrier has in common: a deadline, one repeat,
//! and errors that tell "refused" from "unknown" and hold no credential.

mod address;
pub mod china;

use std::{borrow::Cow, error::Error as _, fmt::Display, time::Duration};

pub use address::gateway;
use backon::{ConstantBuilder, Retryable};
use encoding_rs::{Encoding, GBK, UTF_8};
use http_body_util::{BodyExt, Limited};
use kernel::{Code, Error, OrInternal, Result, refusal};
use reqwest::{
    Body, Client, Method, RequestBuilder, StatusCode,
    header::{CONTENT_TYPE, HeaderMap},
    redirect,
};
use serde_json::Value;
use url::{Url, form_urlencoded};

const LARGEST_ANSWER: usize = 4 << 20;
const LONGEST_REASON: usize = 400;
const PAUSE: Duration = Duration::from_millis(200);

/// A company's server, as one merchant account calls it.
pub struct Party {
    /// In English and in Chinese.
    name: (&'static str, &'static str),
    pub url: Url,
    client: Client,
    secrets: Vec<String>,
}

/// Where a party answers, and how long it may take.
pub struct Endpoint {
    pub url: Url,
    pub deadline: Duration,
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// A definite no, in the party's own terms. Some of them mean that the work is done already.
pub struct Refusal {
    pub code: String,
    pub reason: String,
}

impl Party {
    /// The `secrets` are struck from every error, since gateways quote what they were sent.
    pub fn new(name: (&'static str, &'static str), endpoint: Endpoint, secrets: &[&str]) -> Result<Self> {
        let client = Client::builder()
            .timeout(endpoint.deadline)
            .redirect(redirect::Policy::none())
            .user_agent(concat!("suanpan/", env!("CARGO_PKG_VERSION")));
        let client = client.build().map_err(|error| Error::internal(causes(&error)))?;
        Ok(Self {
            name,
            url: endpoint.url,
            client,
            secrets: secrets.iter().map(|&secret| secret.into()).collect(),
        })
    }

    /// A request for a path below the party's address.
    pub fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(self.client.request(method, self.url.join(path).or_internal()?))
    }

    pub async fn post_form(&self, url: Url, fields: &[(&str, &str)]) -> Result<Answer> {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.post(url, "application/x-www-form-urlencoded", form).await
    }

    pub async fn post(&self, url: Url, media_type: &str, body: String) -> Result<Answer> {
        self.send(
            self.client.post(url).header(CONTENT_TYPE, format!("{media_type};charset=utf-8")).body(body),
        )
        .await
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Answer> {
        let response = request.send().await.map_err(|error| self.unknown(causes(&error.without_url())))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = Limited::new(Body::from(response), LARGEST_ANSWER).collect().await;
        let body = body.map_err(|error| self.unknown(format!("the answer broke off: {error}")))?;
        Ok(Answer { status, headers, body: body.to_bytes().into() })
    }

    /// The party definitely said no.
    pub fn refused(&self, reason: impl Display) -> Error {
        let ((en, zh), reason) = (self.name, self.fit_to_show(reason));
        refusal!(ProviderRefused, "{en} refused: {reason}", "{zh}拒绝了请求：{reason}")
    }

    /// What was asked may or may not have happened.
    pub fn unknown(&self, cause: impl Display) -> Error {
        let (en, zh) = self.name;
        refusal!(
            Unavailable,
            "{en} gave no usable answer. Try again shortly.",
            "{zh}暂无有效应答，请稍后再试。"
        )
        .because(format!("{en}: {}", self.fit_to_show(cause)))
    }

    pub fn unreadable(&self, answer: &Answer) -> Error {
        self.unknown(format!("HTTP {}: {}", answer.status.as_u16(), answer.text()))
    }

    fn fit_to_show(&self, text: impl Display) -> String {
        let text = self.secrets.iter().fold(text.to_string(), |text, secret| text.replace(secret, "***"));
        one_line(&text, LONGEST_REASON)
    }
}

impl Answer {
    /// Gateways that were asked for UTF-8 still write some errors in GBK.
    pub fn encoding(&self) -> &'static Encoding {
        if str::from_utf8(&self.body).is_ok() { UTF_8 } else { GBK }
    }

    pub fn text(&self) -> Cow<'_, str> {
        self.encoding().decode(&self.body).0
    }

    /// Null if the answer is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap_or_default()
    }
}

/// Repeats a call once if its outcome is unknown. Only for calls that have their effect once.
pub async fn twice<T, F: Future<Output = Result<T>>>(call: impl FnMut() -> F) -> Result<T> {
    let once_more = ConstantBuilder::new().with_delay(PAUSE).with_max_times(1);
    call.retry(once_more).when(|error| error.code() == Code::Unavailable).await
}

/// A field as text, empty if missing. These APIs write one field now as `3` or `true`, now as `"3"` or `"true"`.
pub fn text(field: &Value) -> String {
    match field {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The first `most` characters, with spaces for control characters.
pub fn one_line(text: &str, most: usize) -> String {
    text.trim().chars().take(most).map(|sign| if sign.is_control() { ' ' } else { sign }).collect()
}

fn causes(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}
