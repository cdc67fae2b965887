//! One application at Alipay's gateway: signed requests, and answers that count only if they are signed.

use std::collections::BTreeMap;

use kernel::{Clock, Result};
use outside::{Endpoint, Party, china, text};
use serde_json::Value;
use url::Url;

use super::signing;
use crate::keys::{Certificate, PrivateKey, PublicKey};

const ACCEPTED: &str = "10000";
/// Not authorised, a missing or wrong argument, a business failure, no permission.
const REFUSALS: [&str; 5] = ["20001", "40001", "40002", "40004", "40006"];

pub struct Credentials {
    pub app_id: String,
    pub seller_id: Option<String>,
    pub private_key: PrivateKey,
    pub alipay_key: PublicKey,
    /// In certificate mode: the application's certificate, and Alipay's roots.
    pub certificates: Option<(Certificate, Vec<Certificate>)>,
}

pub struct Account {
    pub(super) credentials: Credentials,
    pub(super) party: Party,
    pub(super) public_url: String,
}

/// A signed no.
pub(super) struct Refusal {
    pub sub_code: String,
    pub reason: String,
}

impl Account {
    pub fn new(credentials: Credentials, endpoint: Endpoint, public_url: String) -> Result<Self> {
        Ok(Self { credentials, party: Party::new(("Alipay", "支付宝"), endpoint, &[])?, public_url })
    }

    /// The gateway's address with every parameter and the signature. A browser can be sent there.
    pub(super) fn address(&self, method: &str, urls: &[(&str, &str)], content: &Value) -> Result<Url> {
        let mut url = self.party.url.clone();
        url.query_pairs_mut().extend_pairs(self.parameters(method, urls, content)?);
        Ok(url)
    }

    pub(super) async fn call(
        &self,
        method: &str,
        urls: &[(&str, &str)],
        content: &Value,
    ) -> Result<Result<Value, Refusal>> {
        let mut parameters = self.parameters(method, urls, content)?;
        let (mut url, body) = (self.party.url.clone(), parameters.remove("biz_content").unwrap_or_default());
        // The gateway looks for `charset` in the address, even in a POST.
        url.query_pairs_mut().extend_pairs(parameters);
        let answer = self.party.post_form(url, &[("biz_content", &body)]).await?;
        let (node, is_signed) = signing::answer_node(&answer, method, &self.credentials.alipay_key)
            .ok_or_else(|| self.party.unreadable(&answer))?;
        let [code, sub_code, message] = ["code", "sub_code", "sub_msg"].map(|name| text(&node[name]));
        let reason = format!("{code} {sub_code} {message}");
        // A signature says that Alipay wrote the answer, not that it answers this request.
        let is_about_another = ["out_trade_no", "out_request_no"].into_iter().any(|name| {
            !text(&node[name]).is_empty() && content.get(name).is_some_and(|asked| *asked != node[name])
        });
        match &*code {
            _ if !is_signed => Err(self
                .party
                .unknown(format!("an answer that Alipay's public key does not verify: {reason}"))),
            _ if is_about_another => Err(self.party.unknown("an answer about another trade or refund")),
            ACCEPTED => Ok(Ok(node)),
            code if REFUSALS.contains(&code) && !sub_code.ends_with("SYSTEM_ERROR") => {
                Ok(Err(Refusal { sub_code, reason }))
            }
            _ => Err(self.party.unknown(reason)),
        }
    }

    fn parameters<'a>(
        &self,
        method: &str,
        urls: &[(&'a str, &str)],
        content: &Value,
    ) -> Result<BTreeMap<&'a str, String>> {
        let Credentials { app_id, private_key, certificates, .. } = &self.credentials;
        let mut parameters = BTreeMap::from([
            ("app_id", app_id.clone()),
            ("method", method.into()),
            ("format", "JSON".into()),
            ("charset", "utf-8".into()),
            ("sign_type", "RSA2".into()),
            ("version", "1.0".into()),
            ("timestamp", china::plain(Clock::System.now())?),
            ("biz_content", content.to_string()),
        ]);
        parameters.extend(urls.iter().map(|&(name, url)| (name, url.into())));
        if let Some((application, roots)) = certificates {
            parameters.insert("app_cert_sn", signing::number_of(application));
            parameters.insert("alipay_root_cert_sn", signing::number_of_roots(roots));
        }
        parameters.insert("sign", private_key.sign(&signing::joined(&parameters))?);
        Ok(parameters)
    }
}

impl Refusal {
    /// A trade comes into being only when the buyer scans or logs in.
    pub fn is_no_such_trade(&self) -> bool {
        self.sub_code.ends_with("TRADE_NOT_EXIST")
    }
}
