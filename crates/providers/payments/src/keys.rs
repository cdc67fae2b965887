//! RSA keys and certificates as people paste them: with or without armour, on one line or many.
//! No error quotes what it was given.

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::{
    rand::SystemRandom,
    rsa,
    signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, UnparsedPublicKey},
};
use base64::prelude::*;
use kernel::OrInternal;
use x509_parser::{
    num_bigint::BigUint,
    objects::{oid_registry, oid2abbrev},
    parse_x509_certificate,
};

const SHORTEST_MODULUS: usize = 2048 / 8;
const RSA_SIGNATURES: &str = "1.2.840.113549.1.1.";

pub struct PrivateKey(rsa::KeyPair);

impl PrivateKey {
    /// PKCS#1 or PKCS#8.
    pub fn parse(pasted: &str) -> Result<Self> {
        ensure!(!pasted.contains("ENCRYPTED"), "the key has a passphrase; remove it with `openssl rsa`");
        let blocks = blocks(pasted)?;
        match blocks.iter().find_map(|der| Self::from_der(der)) {
            Some(key) => Ok(key),
            None if PublicKey::parse(pasted).is_ok() => {
                bail!("this is a public key or a certificate, not a private key")
            }
            None => bail!("this is not a whole RSA private key of 2048 bits or more"),
        }
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        rsa::KeyPair::from_pkcs8(der).or_else(|_| rsa::KeyPair::from_der(der)).ok().map(Self)
    }

    pub fn belongs_to(&self, key: &PublicKey) -> bool {
        self.0.public_key().as_ref() == key.0
    }

    /// PKCS#1 v1.5 with SHA-256, in base64.
    pub(crate) fn sign(&self, message: &[u8]) -> kernel::Result<String> {
        let mut signature = vec![0; self.0.public_modulus_len()];
        self.0.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut signature).or_internal()?;
        Ok(BASE64_STANDARD.encode(signature))
    }
}

/// In PKCS#1 form.
#[derive(Clone)]
pub struct PublicKey(Vec<u8>);

impl PublicKey {
    /// A public key, or the first certificate of a chain.
    pub fn parse(pasted: &str) -> Result<Self> {
        let der = &blocks(pasted)?[0];
        ensure!(PrivateKey::from_der(der).is_none(), "this is a private key, not a public one");
        Self::from_der(
            parse_x509_certificate(der)
                .map_or(der, |(_, certificate)| certificate.tbs_certificate.subject_pki.raw),
        )
    }

    fn from_der(der: &[u8]) -> Result<Self> {
        let key = rsa::PublicKey::from_der(der).ok().filter(|key| key.as_ref().len() > SHORTEST_MODULUS);
        key.map(|key| Self(key.as_ref().into()))
            .context("this is not a whole RSA public key of 2048 bits or more")
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, &self.0);
        BASE64_STANDARD.decode(signature).is_ok_and(|signature| key.verify(message, &signature).is_ok())
    }
}

pub struct Certificate {
    pub(crate) serial: BigUint,
    /// Such as `C=CN`, in the certificate's order.
    pub(crate) issuer: Vec<String>,
    pub(crate) is_signed_with_rsa: bool,
    is_self_signed: bool,
    key: Vec<u8>,
}

impl Certificate {
    /// One or more.
    pub fn parse_all(pasted: &str) -> Result<Vec<Self>> {
        let parse = |der: &Vec<u8>| Self::from_der(der).context("this is not an X.509 certificate");
        blocks(pasted)?.iter().map(parse).collect()
    }

    /// The first of a chain.
    pub fn parse(pasted: &str) -> Result<Self> {
        Ok(Self::parse_all(pasted)?.remove(0))
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        let (_, certificate) = parse_x509_certificate(der).ok()?;
        let issuer = certificate.issuer().iter_attributes().map(|part| {
            let name = oid2abbrev(part.attr_type(), oid_registry()).unwrap_or_default();
            format!("{name}={}", String::from_utf8_lossy(part.as_slice()))
        });
        Some(Self {
            serial: certificate.serial.clone(),
            issuer: issuer.collect(),
            is_signed_with_rsa: certificate
                .signature_algorithm
                .algorithm
                .to_id_string()
                .starts_with(RSA_SIGNATURES),
            is_self_signed: certificate.issuer() == certificate.subject(),
            key: certificate.public_key().raw.into(),
        })
    }

    pub fn is_root(&self) -> bool {
        self.is_self_signed && self.is_signed_with_rsa
    }

    pub fn key(&self) -> Result<PublicKey> {
        PublicKey::from_der(&self.key)
    }
}

/// The bytes of each armoured block, or of the whole text if it has no armour. Never empty.
fn blocks(pasted: &str) -> Result<Vec<Vec<u8>>> {
    // Line breaks arrive spelled out from JSON and from files of environment variables.
    let pasted = pasted.replace("\\n", "").replace("\\r", "");
    let pieces: Vec<_> = pasted.split("-----").collect();
    let armoured = pieces.windows(2).filter(|pair| pair[0].starts_with("BEGIN")).map(|pair| pair[1]);
    let bodies: Vec<_> = if pieces.len() == 1 { pieces.clone() } else { armoured.collect() };
    let decode = |body: &&str| {
        let digits = body.replace(|sign: char| sign.is_whitespace() || "\"'\u{feff}".contains(sign), "");
        BASE64_STANDARD.decode(digits).ok().filter(|der| der.starts_with(b"\x30"))
    };
    let blocks = bodies.iter().map(decode).collect::<Option<Vec<_>>>().filter(|blocks| !blocks.is_empty());
    blocks.context("this is neither a whole key or certificate, nor the path of a file that holds one")
}

#[cfg(test)]
pub(crate) mod tests {
    use std::sync::LazyLock;

    use aws_lc_rs::encoding::AsDer;

    use super::*;

    /// PKCS#8 and SubjectPublicKeyInfo.
    static DER: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
        let pair = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap();
        (pair.as_der().unwrap().as_ref().into(), pair.public_key().as_der().unwrap().as_ref().into())
    });

    pub(crate) fn pair() -> (PrivateKey, PublicKey) {
        (PrivateKey::from_der(&DER.0).unwrap(), PublicKey::from_der(&DER.1).unwrap())
    }

    fn as_pasted(label: &str, der: &[u8]) -> [String; 7] {
        let bare = BASE64_STANDARD.encode(der);
        let lines: Vec<_> = der.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
        let pem = format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", lines.join("\n"));
        [
            format!("\u{feff}{}", pem.replace('\n', "\r\n")),
            format!("\"{}\"", pem.replace('\n', "\\n")),
            format!("Bag Attributes\n{pem}"),
            format!(" '{bare}'\u{a0}\n"),
            pem.replace('\n', " "),
            pem,
            bare,
        ]
    }

    #[test]
    fn keys_are_read_however_they_were_pasted() {
        const PKCS8_HEADER: usize = 26;
        let (private, public) = pair();
        for pasted in
            [as_pasted("PRIVATE KEY", &DER.0), as_pasted("RSA PRIVATE KEY", &DER.0[PKCS8_HEADER..])].concat()
        {
            assert!(PrivateKey::parse(&pasted).unwrap().belongs_to(&public));
        }
        for pasted in [as_pasted("PUBLIC KEY", &DER.1), as_pasted("RSA PUBLIC KEY", &public.0)].concat() {
            assert!(private.belongs_to(&PublicKey::parse(&pasted).unwrap()));
        }
    }

    #[test]
    fn the_wrong_thing_is_named() {
        let (private, public) = (BASE64_STANDARD.encode(&DER.0), BASE64_STANDARD.encode(&DER.1));
        for (error, advice) in [
            (PrivateKey::parse(&public).err(), "not a private key"),
            (PrivateKey::parse(&private[..800]).err(), "not a whole"),
            (PrivateKey::parse("-----BEGIN ENCRYPTED PRIVATE KEY-----").err(), "passphrase"),
            (PublicKey::parse(&private).err(), "not a public one"),
            (PublicKey::parse("keys/missing.pem").err(), "nor the path"),
            (PublicKey::parse("-----END PUBLIC KEY-----").err(), "nor the path"),
            (Certificate::parse(&public).err(), "not an X.509 certificate"),
        ] {
            assert!(error.unwrap().to_string().contains(advice), "{advice}");
        }
    }
}
