//! One merchant at WeChat Pay: signed requests, verified answers, and sealed notifications.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use base64::prelude::*;
use kernel::{Clock, Result, time::SECOND};
use outside::{Endpoint, Party, Refusal, text};
use reqwest::{
    Method,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE},
};
use serde_json::Value;

use crate::keys::{Certificate, PrivateKey, PublicKey};

pub const PUBLIC_KEY_ID_PREFIX: &str = "PUB_KEY_ID_";

pub(super) const NO_SUCH_REFUND: &str = "RESOURCE_NOT_EXISTS";
const JSON: &str = "application/json";
const MOST_SKEW_IN_SECONDS: u64 = 300;

pub struct Credentials {
    pub app_id: String,
    pub merchant_id: String,
    pub private_key: PrivateKey,
    pub certificate: Certificate,
    pub api_key: [u8; 32],
    /// WeChat Pay's public key under its id, and its platform certificates' keys under their [`serial_of`].
    pub wechat_keys: Vec<(String, PublicKey)>,
}

pub(super) struct Account {
    pub credentials: Credentials,
    pub party: Party,
}

/// How WeChat Pay names a certificate.
pub fn serial_of(certificate: &Certificate) -> String {
    hex::encode_upper(certificate.serial.to_bytes_be())
}

impl Account {
    pub fn new(credentials: Credentials, endpoint: Endpoint) -> Result<Self> {
        Ok(Self { credentials, party: Party::new(("WeChat Pay", "微信支付"), endpoint, &[])? })
    }

    /// A POST if there is a body.
    pub async fn call(&self, path: &str, body: Option<&Value>) -> Result<Result<Value, Refusal>> {
        let is_query = body.is_none();
        let method = if is_query { Method::GET } else { Method::POST };
        let body = body.map(Value::to_string);
        let authorization = self.authorization(&method, path, body.as_deref().unwrap_or_default())?;
        let mut request =
            self.party.request(method, path)?.header(ACCEPT, JSON).header(AUTHORIZATION, authorization);
        // This asks for an answer signed with the public key instead of a platform certificate.
        if let Some((id, _)) =
            self.credentials.wechat_keys.iter().find(|(id, _)| id.starts_with(PUBLIC_KEY_ID_PREFIX))
        {
            request = request.header("wechatpay-serial", id);
        }
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, JSON).body(body);
        }
        let answer = self.party.send(request).await?;
        let (status, json) = (answer.status.as_u16(), answer.json());
        let code = text(&json["code"]);
        let reason = format!("{status} {code} {}", text(&json["message"]));
        match (self.verify(|name| answer.headers.get(name)?.to_str().ok(), &answer.body), status) {
            // WeChat Pay's own SDKs verify only successes, so this may come unsigned, and no refund would
            // ever be sent. Believing it is safe: a refund's number refunds once.
            (_, 404) if is_query && code == NO_SUCH_REFUND => Ok(Err(Refusal { code, reason })),
            (Err(flaw), _) => Err(self.party.unknown(format!("an answer with {flaw}: {reason}"))),
            (Ok(()), 200..300) => Ok(Ok(json)),
            (Ok(()), 400 | 403 | 404) if !["SYSTEM_ERROR", "FREQUENCY_LIMITED"].contains(&&*code) => {
                Ok(Err(Refusal { code, reason }))
            }
            (Ok(()), _) => Err(self.party.unknown(reason)),
        }
    }

    fn authorization(&self, method: &Method, path: &str, body: &str) -> Result<String> {
        let Credentials { merchant_id, private_key, certificate, .. } = &self.credentials;
        let (now, nonce) = (Clock::System.now() / SECOND, hex::encode(rand::random::<[u8; 16]>()));
        let signature = private_key.sign(format!("{method}\n{path}\n{now}\n{nonce}\n{body}\n").as_bytes())?;
        let serial = serial_of(certificate);
        Ok(format!(
            "WECHATPAY2-SHA256-RSA2048 mchid=\"{merchant_id}\",nonce_str=\"{nonce}\",timestamp=\"{now}\",\
             serial_no=\"{serial}\",signature=\"{signature}\""
        ))
    }

    /// For answers and notifications alike. The error says what is wrong with the signature.
    pub fn verify<'a>(&self, header: impl Fn(&str) -> Option<&'a str>, body: &[u8]) -> Result<(), String> {
        let headers = ["wechatpay-serial", "wechatpay-timestamp", "wechatpay-nonce", "wechatpay-signature"];
        let [Some(serial), Some(timestamp), Some(nonce), Some(signature)] = headers.map(header) else {
            return Err("no signature".into());
        };
        let is_named =
            |id: &str| id.trim_start_matches('0').eq_ignore_ascii_case(serial.trim_start_matches('0'));
        let Some((_, key)) = self.credentials.wechat_keys.iter().find(|(id, _)| is_named(id)) else {
            return Err(format!("a signature by {serial:.64}, which is not among the shop's keys"));
        };
        if !key
            .signed(&[timestamp.as_bytes(), nonce.as_bytes(), body, b""].join(&b'\n'), signature.as_bytes())
        {
            return Err("a wrong signature".into());
        }
        match timestamp.parse::<i64>() {
            Ok(at) if at.abs_diff(Clock::System.now() / SECOND) < MOST_SKEW_IN_SECONDS => Ok(()),
            _ => Err("a time five minutes or more from this machine's".into()),
        }
    }
}

/// The JSON in a notification's `resource`.
pub(super) fn unseal(api_key: &[u8; 32], resource: &Value) -> Option<Value> {
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, api_key).ok()?);
    let nonce = Nonce::try_assume_unique_for_key(resource["nonce"].as_str()?.as_bytes()).ok()?;
    let mut sealed = BASE64_STANDARD.decode(resource["ciphertext"].as_str()?).ok()?;
    serde_json::from_slice(
        key.open_in_place(nonce, Aad::from(text(&resource["associated_data"])), &mut sealed).ok()?,
    )
    .ok()
}
