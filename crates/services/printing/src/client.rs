//! Calls to a source. Each has a deadline and a size limit, and stays on the source's origin.

use std::{error::Error as _, sync::LazyLock, time::Duration};

use contracts::PrintingSource;
use kernel::{Error, OrInternal, Result, refusal};
use reqwest::{Client, Url, header::HeaderValue, redirect::Policy};
use store::{Db, params};

use crate::sources;

/// Above the largest order of a book.
pub(crate) const ANSWER_BYTES: usize = 48 << 20;
const MOST_REDIRECTS: usize = 5;

/// Built on first use, since that reads the system's certificates and most shops have no source.
pub(crate) struct Http(LazyLock<reqwest::Result<Client>>);

impl Default for Http {
    fn default() -> Self {
        Self(LazyLock::new(|| {
            let same_origin = Policy::custom(|attempt| {
                let (first, hops) = (&attempt.previous()[0], attempt.previous().len());
                if attempt.url().origin() == first.origin() && hops <= MOST_REDIRECTS {
                    attempt.follow()
                } else {
                    attempt.stop()
                }
            });
            let agent = concat!("Suanpan/", env!("CARGO_PKG_VERSION"));
            Client::builder().redirect(same_origin).no_proxy().user_agent(agent).build()
        }))
    }
}

pub(crate) struct Source {
    pub settings: PrintingSource,
    credentials: HeaderValue,
    client: Client,
}

pub(crate) struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Source {
    /// `db` is a snapshot, so that the key is the one that was saved with the address.
    pub async fn load(db: &Db, http: &Http, id: i64) -> Result<Self> {
        let settings = sources::get(db, id).await?;
        let key: String = db.one("SELECT key FROM printing_sources WHERE id = $1", params![id]).await?;
        let mut credentials =
            HeaderValue::try_from(format!("{} {key}", settings.auth_scheme).trim()).or_internal()?;
        credentials.set_sensitive(true);
        Ok(Self { settings, credentials, client: http.0.as_ref().or_internal()?.clone() })
    }

    pub async fn feed(&self, cursor: Option<&str>) -> Result<Answer> {
        let PrintingSource { feed_path, cursor_parameter, limit_parameter, page_size, .. } = &self.settings;
        let page_size = page_size.to_string();
        let limit = (!limit_parameter.is_empty()).then_some((&**limit_parameter, &*page_size));
        let query: Vec<_> =
            cursor.map(|cursor| (&**cursor_parameter, cursor)).into_iter().chain(limit).collect();
        self.get(feed_path, &query, ANSWER_BYTES).await
    }

    pub async fn snapshot(&self, number: &str) -> Result<Answer> {
        self.get(&self.settings.snapshot_path, &[("external_order_id", number)], ANSWER_BYTES).await
    }

    /// An error means that no whole answer came. `path` begins with a slash, which ends the origin.
    pub async fn get(&self, path: &str, query: &[(&str, &str)], most_bytes: usize) -> Result<Answer> {
        let mut url = Url::parse(&format!("{}{path}", self.settings.url)).or_internal()?;
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let deadline = Duration::from_secs(self.settings.timeout_seconds.unsigned_abs());
        let request = self
            .client
            .get(url)
            .header(&self.settings.auth_header, self.credentials.clone())
            .timeout(deadline);
        let mut response = request.send().await.map_err(|error| self.silence(error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.silence(error))? {
            if body.len() + chunk.len() > most_bytes {
                let most = most_bytes >> 20;
                return Err(refusal!(
                    ProviderRefused,
                    "The source's answer is larger than {most} MiB.",
                    "来源的应答超过 {most} MiB。"
                ));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Answer { status: response.status().as_u16(), body })
    }

    fn silence(&self, error: reqwest::Error) -> Error {
        let seconds = self.settings.timeout_seconds;
        if error.is_timeout() {
            return refusal!(
                Unavailable,
                "The source did not answer within {seconds} s.",
                "来源在 {seconds} 秒内没有应答。"
            );
        }
        let cause =
            std::iter::successors(error.source(), |&cause| cause.source()).last().map(ToString::to_string);
        let cause = cause.unwrap_or_else(|| error.without_url().to_string());
        refusal!(Unavailable, "The source gave no whole answer: {cause}", "来源没有给出完整的应答：{cause}")
    }

    /// Says what an answer other than 200 was. The source's own words may quote the key.
    pub fn complaint(&self, answer: &Answer) -> Error {
        let (status, json) = (answer.status, answer.json());
        let key =
            self.credentials.to_str().unwrap_or_default().rsplit(' ').next().filter(|key| !key.is_empty());
        let said = |fields: [&str; 2]| {
            let words = fields.iter().find_map(|field| json[field].as_str()).unwrap_or_default();
            let words = key.map_or(words.into(), |key| words.replace(key, "…"));
            words.chars().filter(|sign| !sign.is_control()).take(200).collect::<String>()
        };
        let (en, zh) = (said(["detail", "message"]), said(["message", "detail"]));
        let text = kernel::Text {
            en: format!("The source answered {status}. {en}").trim().into(),
            zh: format!("来源应答 {status}。{zh}"),
        };
        match status {
            300..400 => refusal!(
                ProviderRefused,
                "The source answered {status}, a redirect to another origin or in a circle, which is not followed.",
                "来源应答 {status}，重定向到其他地址或循环重定向，未予跟随。"
            ),
            408 | 429 | 500.. => Error::new(kernel::Code::Unavailable, text),
            _ => Error::new(kernel::Code::ProviderRefused, text),
        }
    }
}

impl Answer {
    /// Null unless the body is JSON of a size that an error may have.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body[..self.body.len().min(64 << 10)]).unwrap_or_default()
    }
}
