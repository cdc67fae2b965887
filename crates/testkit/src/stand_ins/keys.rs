//! RSA keys and certificates, made afresh for each run of the tests.

use std::sync::LazyLock;

use aws_lc_rs::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use base64::prelude::*;
use rcgen::{CertificateParams, DistinguishedName, DnType, Issuer, KeyPair, PKCS_RSA_SHA256, SigningKey};

pub static MERCHANT: LazyLock<Holder> = LazyLock::new(|| Holder::new("Merchant", 0x0a1b_2c3d_4e5f_6071));
pub static PROVIDER: LazyLock<Holder> = LazyLock::new(|| Holder::new("Provider", 0x7fed_cba9_8765_4321));
/// It issues every certificate, its own too.
pub static ROOT: LazyLock<Holder> = LazyLock::new(|| Holder::new("Root", 0x5157_f09e_fdc0_96de));

/// The issuer of every certificate, from its last attribute to its first.
pub(super) const ISSUER: &str = "CN=Root,O=Stand-in,C=CN";

pub struct Holder {
    name: &'static str,
    pub(super) serial: u64,
    key: KeyPair,
}

impl Holder {
    fn new(name: &'static str, serial: u64) -> Self {
        Self { name, serial, key: KeyPair::generate_for(&PKCS_RSA_SHA256).unwrap() }
    }

    pub fn private_key(&self) -> String {
        self.key.serialize_pem()
    }

    pub fn public_key(&self) -> String {
        self.key.public_key_pem()
    }

    pub fn certificate(&self) -> String {
        let issuer = Issuer::new(subject(ROOT.name, ROOT.serial), &ROOT.key);
        subject(self.name, self.serial).signed_by(&self.key, &issuer).unwrap().pem()
    }

    pub(super) fn sign(&self, message: &[u8]) -> String {
        BASE64_STANDARD.encode(self.key.sign(message).unwrap())
    }

    pub(super) fn signed(&self, message: &str, signature: &str) -> bool {
        let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, self.key.public_key_raw());
        key.verify(message.as_bytes(), &BASE64_STANDARD.decode(signature).unwrap()).is_ok()
    }
}

/// Like Alipay's, it begins with a root that is not RSA.
pub fn root_bundle() -> String {
    let elliptic = subject("Elliptic root", 1).self_signed(&KeyPair::generate().unwrap()).unwrap();
    elliptic.pem() + &ROOT.certificate()
}

/// One line without armour, as Alipay's tools show a key.
pub fn bare(pem: &str) -> String {
    pem.lines().filter(|line| !line.starts_with('-')).collect()
}

fn subject(name: &str, serial: u64) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.serial_number = Some(serial.into());
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CountryName, "CN");
    params.distinguished_name.push(DnType::OrganizationName, "Stand-in");
    params.distinguished_name.push(DnType::CommonName, name);
    params
}
