//! One secret for the shop, and a key derived from it for each purpose.

use aws_lc_rs::{digest, hmac};

#[derive(Clone)]
pub struct Key(hmac::Key);

impl Key {
    pub fn new(secret: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret))
    }

    pub fn derive(&self, purpose: &str) -> Self {
        Self::new(&self.sign(purpose.as_bytes()))
    }

    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        hmac::sign(&self.0, message).as_ref().to_vec()
    }

    /// Compares in constant time.
    pub fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        hmac::verify(&self.0, message, signature).is_ok()
    }

    /// Whether two secrets are equal, in constant time.
    pub fn same(one: &[u8], other: &[u8]) -> bool {
        aws_lc_rs::constant_time::verify_slices_are_equal(one, other).is_ok()
    }
}

/// SHA-256.
pub fn digest(bytes: &[u8]) -> Vec<u8> {
    digest::digest(&digest::SHA256, bytes).as_ref().to_vec()
}

/// A positive number that stands for some text, the same in every process and version. It guards no secret.
pub fn fingerprint(text: &str) -> i64 {
    let first = *digest(text.as_bytes()).first_chunk().expect("a digest has 32 bytes");
    (i64::from_be_bytes(first) & i64::MAX).max(1)
}
