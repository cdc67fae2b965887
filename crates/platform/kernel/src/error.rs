//! One error type from the store to the HTTP answer. Its code decides the status and whether to retry.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable `code` of a problem document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidInput,
    TooLarge,
    Unauthenticated,
    Forbidden,
    NotFound,
    TooManyRequests,
    AlreadyExists,
    InUse,
    OutOfStock,
    PriceChanged,
    CartChanged,
    IdempotencyConflict,
    InvalidTransition,
    QuantityExceeded,
    InsufficientPoints,
    CouponUnavailable,
    AlreadyInvoiced,
    TooManyUnpaidOrders,
    PaymentMismatch,
    /// Several orders of a book have the number.
    Ambiguous,
    /// What the request was based on has changed since.
    Outdated,
    UnknownCursor,
    /// A provider or carrier definitely said no.
    ProviderRefused,
    /// No answer came, so the outcome is unknown: ask before undoing or repeating.
    Unavailable,
    Internal,
}

impl Code {
    pub fn http_status(self) -> u16 {
        match self {
            Self::InvalidInput => 422,
            Self::UnknownCursor => 400,
            Self::Outdated => 412,
            Self::TooLarge => 413,
            Self::Unauthenticated => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::TooManyRequests => 429,
            Self::Unavailable => 503,
            Self::Internal => 500,
            _ => 409,
        }
    }
}

/// A sentence for a person, in both of the product's languages. Build one with [`text!`](crate::text).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub en: String,
    pub zh: String,
}

/// `text!("{count} left", "还剩 {count} 件")`
#[macro_export]
macro_rules! text {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::Text { en: format!($en), zh: format!($zh) }
    };
}

/// `refusal!(OutOfStock, "{count} left", "还剩 {count} 件")`
#[macro_export]
macro_rules! refusal {
    ($code:ident, $en:literal, $zh:literal $(,)?) => {
        $crate::Error::new($crate::Code::$code, $crate::text!($en, $zh))
    };
}

/// Returns a [`refusal!`] from the enclosing function.
#[macro_export]
macro_rules! refuse {
    ($($refusal:tt)+) => {
        return Err($crate::refusal!($($refusal)+))
    };
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    code: Code,
    message: Text,
    cause: Option<String>,
    extensions: serde_json::Map<String, serde_json::Value>,
}

impl Error {
    pub fn new(code: Code, message: Text) -> Self {
        Self(Box::new(Parts { code, message, cause: None, extensions: Default::default() }))
    }

    /// A fault of ours. The cause goes to the log and to staff, never to a buyer.
    pub fn internal(cause: impl fmt::Display) -> Self {
        refusal!(Internal, "Something went wrong on our side.", "系统出错了。").because(cause)
    }

    /// Something that we depend on did not answer.
    pub fn unavailable(cause: impl fmt::Display) -> Self {
        refusal!(
            Unavailable,
            "This is not available right now. Try again shortly.",
            "服务暂时不可用，请稍后再试。"
        )
        .because(cause)
    }

    pub fn because(mut self, cause: impl fmt::Display) -> Self {
        self.0.cause = Some(cause.to_string());
        self
    }

    /// Adds a member to the problem document, such as the new quote.
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.extensions.insert(name.into(), serde_json::json!(value));
        self
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn message(&self) -> &Text {
        &self.0.message
    }

    pub fn extensions(&self) -> &serde_json::Map<String, serde_json::Value> {
        &self.0.extensions
    }

    /// Whether the request was turned down, as opposed to failing with an unknown outcome.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.code(), Code::Unavailable | Code::Internal)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.cause.as_ref().unwrap_or(&self.0.message.en))
    }
}

impl std::error::Error for Error {}

pub trait OrInternal<T> {
    /// Treats a library's error as a fault of ours.
    fn or_internal(self) -> Result<T>;
}

impl<T, E: fmt::Display> OrInternal<T> for Result<T, E> {
    fn or_internal(self) -> Result<T> {
        self.map_err(Error::internal)
    }
}
