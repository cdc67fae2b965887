//! What Alipay signs, and what we sign for it. Signatures cover bytes, so nothing here re-serialises.

use std::collections::{BTreeMap, HashMap};

use md5::{Digest, Md5};
use outside::Answer;
use percent_encoding::percent_decode;
use serde_json::{Value, value::RawValue};

use crate::keys::{Certificate, PublicKey};

/// `a=1&b=2`, from fields that are already sorted by name.
pub(super) fn joined<N: AsRef<[u8]>, V: AsRef<[u8]>>(fields: impl IntoIterator<Item = (N, V)>) -> Vec<u8> {
    let pairs = fields.into_iter().map(|(name, value)| [name.as_ref(), value.as_ref()].join(&b'='));
    pairs.collect::<Vec<_>>().join(&b'&')
}

/// A notification's fields, decoded once and left in whatever charset they came.
pub(super) struct Form(BTreeMap<Vec<u8>, Vec<u8>>);

impl Form {
    /// `None` unless `key` signed all of it. It is always RSA2, whatever the message says.
    pub fn verified(body: &[u8], key: &PublicKey) -> Option<Self> {
        let Self(mut fields) = Self::parse(body)?;
        let signature = fields.remove(&b"sign"[..])?;
        fields.remove(&b"sign_type"[..]);
        let is_signed = |fields: &BTreeMap<_, _>| key.signed(&joined(fields), &signature);
        // Alipay's own SDKs count the certificate's number in, and others report that the gateway does not.
        let verified =
            is_signed(&fields) || fields.remove(&b"alipay_cert_sn"[..]).is_some() && is_signed(&fields);
        verified.then_some(Self(fields))
    }

    /// `None` if a name is repeated.
    fn parse(body: &[u8]) -> Option<Self> {
        let body: Vec<_> =
            body.trim_ascii().iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        let mut fields = BTreeMap::new();
        for pair in body.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()) {
            let mut halves = pair.splitn(2, |&byte| byte == b'=').map(|half| percent_decode(half).collect());
            if fields.insert(halves.next()?, halves.next().unwrap_or_default()).is_some() {
                return None;
            }
        }
        Some(Self(fields))
    }

    /// Empty if missing. The fields that we read are ASCII in every charset.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name.as_bytes()).and_then(|value| str::from_utf8(value).ok()).unwrap_or_default()
    }
}

/// The node that answers `method`, and whether `key` signed it.
pub(super) fn answer_node(answer: &Answer, method: &str, key: &PublicKey) -> Option<(Value, bool)> {
    let text = answer.text();
    let members: HashMap<String, &RawValue> = serde_json::from_str(&text).ok()?;
    let name = format!("{}_response", method.replace('.', "_"));
    let node = members.get(&name).or(members.get("error_response"))?.get();
    let signature = members.get("sign").and_then(|sign| serde_json::from_str::<String>(sign.get()).ok());
    let is_signed =
        signature.is_some_and(|sign| key.signed(&answer.encoding().encode(node).0, sign.as_bytes()));
    Some((serde_json::from_str(node).ok()?, is_signed))
}

/// How Alipay names a certificate.
pub(super) fn number_of(certificate: &Certificate) -> String {
    let issuer: Vec<_> = certificate.issuer.iter().rev().map(String::as_str).collect();
    hex::encode(Md5::digest(format!("{}{}", issuer.join(","), certificate.serial)))
}

pub(super) fn number_of_roots(bundle: &[Certificate]) -> String {
    bundle.iter().filter(|root| root.is_signed_with_rsa).map(number_of).collect::<Vec<_>>().join("_")
}

#[cfg(test)]
mod tests {
    use proptest::{collection, prelude::*, test_runner::RngSeed};
    use url::form_urlencoded::byte_serialize;

    use super::*;
    use crate::keys::tests::pair;

    #[test]
    fn only_the_node_as_it_was_written_verifies() {
        let (private, public) = pair();
        let node = r#"{"code":"10000", "body":"https:\/\/a },\"sign\":\"x {","subject":"\u8336"}"#;
        let sign = private.sign(node.as_bytes()).unwrap().replace('/', "\\/");
        let is_signed = |node: &str| {
            let body = format!(r#"{{"sign":"{sign}", "alipay_trade_query_response" : {node} }}"#).into();
            let answer = Answer { status: Default::default(), headers: Default::default(), body };
            answer_node(&answer, "alipay.trade.query", &public).unwrap().1
        };
        assert!(is_signed(node));
        assert!(!is_signed(&node.replace("\\/", "/")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn a_form_of_any_bytes_verifies_until_a_field_is_added_or_repeated(
            fields in collection::btree_map("[a-r_]{1,8}", collection::vec(any::<u8>(), 0..20), 1..8),
        ) {
            let (private, public) = pair();
            let sign = private.sign(&joined(&fields)).unwrap().into_bytes();
            let pairs = fields.iter().rev().map(|(name, value)| (&**name, value)).chain([("sign", &sign)]);
            let body = joined(pairs.map(|(name, value)| (name, byte_serialize(value).collect::<String>())));
            prop_assert_eq!(joined(Form::verified(&body, &public).unwrap().0), joined(&fields));
            for extra in ["z", fields.keys().next().unwrap()] {
                let longer = [extra.as_bytes(), b"=&", &body].concat();
                prop_assert!(Form::verified(&longer, &public).is_none());
            }
        }
    }
}
