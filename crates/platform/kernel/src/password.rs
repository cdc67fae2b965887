//! Argon2id, for members and staff.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};

use crate::{OrInternal, Result, heavy, refusal, refuse};

const SHORTEST: usize = 8;
const LONGEST: usize = 256;

pub async fn hash(password: String) -> Result<String> {
    if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
        refuse!(
            InvalidInput,
            "A password needs {SHORTEST} to {LONGEST} characters.",
            "密码长度须为 {SHORTEST} 到 {LONGEST} 个字符。"
        );
    }
    heavy(move || Ok(Argon2::default().hash_password(password.as_bytes()).or_internal()?.to_string())).await
}

/// Passes the account through if the password is its own. An unknown login costs as much time
/// as a wrong password and gets the same answer.
pub async fn verify<A: Send + 'static>(password: String, account: Option<(A, String)>) -> Result<A> {
    let verified = heavy(move || match account {
        Some((account, stored)) => {
            let stored = PasswordHash::new(&stored).or_internal()?;
            Ok(Argon2::default().verify_password(password.as_bytes(), &stored).ok().map(|()| account))
        }
        None => Argon2::default().hash_password(password.as_bytes()).map(|_| None).or_internal(),
    });
    verified
        .await?
        .ok_or_else(|| refusal!(Unauthenticated, "The login or password is wrong.", "账号或密码错误。"))
}

/// The hash of a new password, for someone who knows the current one.
pub async fn replace(stored_hash: String, current: String, new: String) -> Result<String> {
    match verify(current, Some(((), stored_hash))).await {
        Err(error) if error.is_refusal() => {
            Err(refusal!(Forbidden, "The current password is wrong.", "当前密码错误。"))
        }
        verified => verified,
    }?;
    hash(new).await
}
