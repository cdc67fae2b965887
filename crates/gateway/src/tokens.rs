//! JSON Web Tokens. Members' and staff's are signed with different keys, so neither passes for the other.

use contracts::Account;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use kernel::{
    Error, Key, OrInternal, Result, refusal,
    time::{DAY, HOUR, SECOND},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Member,
    Staff,
}

impl Audience {
    pub fn token_life(self) -> i64 {
        match self {
            Self::Member => 30 * DAY,
            Self::Staff => 12 * HOUR,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: String,
    epoch: i64,
    exp: i64,
}

pub(crate) struct Tokens {
    keys: [(EncodingKey, DecodingKey); 2],
    validation: Validation,
}

impl Tokens {
    pub fn new(key: &Key) -> Result<Self> {
        let pair = |purpose: &str| -> Result<_> {
            let secret = key.sign(purpose.as_bytes());
            Ok((
                EncodingKey::from_secret(&secret).or_internal()?,
                DecodingKey::from_secret(&secret).or_internal()?,
            ))
        };
        let mut validation = Validation::new(Algorithm::HS256);
        // Checked below, against the injected clock.
        validation.validate_exp = false;
        Ok(Self { keys: [pair("member tokens")?, pair("staff tokens")?], validation })
    }

    pub fn issue(&self, audience: Audience, account: &Account, now: i64) -> Result<String> {
        let exp = (now + audience.token_life()) / SECOND;
        let claims = Claims { sub: account.id.to_string(), epoch: account.token_epoch, exp };
        jsonwebtoken::encode(&Header::default(), &claims, &self.keys[audience as usize].0).or_internal()
    }

    /// The account's id and token epoch.
    pub fn read(&self, audience: Audience, token: &str, now: i64) -> Result<(i64, i64)> {
        let decoded =
            jsonwebtoken::decode::<Claims>(token, &self.keys[audience as usize].1, &self.validation);
        let claims = decoded.ok().map(|token| token.claims).filter(|claims| now < claims.exp * SECOND);
        claims.and_then(|claims| Some((claims.sub.parse().ok()?, claims.epoch))).ok_or_else(log_in_first)
    }
}

pub(crate) fn log_in_first() -> Error {
    refusal!(
        Unauthenticated,
        "Log in first: the token is missing, wrong or expired.",
        "请先登录：令牌缺失、无效或已过期。"
    )
}
