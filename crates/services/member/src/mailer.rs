//! The SMTP server that a shop's mail goes through.

use std::time::Duration;

use kernel::{Error, OrInternal, Result, refusal, refuse};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Body, Mailbox,
        header::{ContentTransferEncoding, ContentType},
    },
};
use url::Url;

const PATIENCE: Duration = Duration::from_secs(30);
/// Status codes of RFC 3463 that blame the recipient. A bare 550 can also mean a wrong sender or a denied relay.
const NO_SUCH_RECIPIENT: [&str; 4] = ["5.1.1 ", "5.1.2 ", "5.1.3 ", "5.1.6 "];

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> Result<Self> {
        // A parser's own report may quote the password.
        let malformed = || {
            refusal!(
                InvalidInput,
                "The address must look like smtps://user:password@host or smtp://user:password@host?tls=required.",
                "地址格式应为 smtps://user:password@host 或 smtp://user:password@host?tls=required。"
            )
        };
        let parts = Url::parse(url).map_err(|_| malformed())?;
        let is_local = matches!(parts.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        if !(is_local || parts.scheme() == "smtps" || parts.query() == Some("tls=required")) {
            refuse!(
                InvalidInput,
                "Mail to another machine needs TLS: give smtps://, or add ?tls=required.",
                "发往其他主机的邮件必须使用 TLS：请使用 smtps://，或加上 ?tls=required。"
            );
        }
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url).map_err(|_| malformed())?.build();
        let from = from.parse().map_err(|_| {
            refusal!(InvalidInput, "{from:?} is not an e-mail address.", "{from:?} 不是有效的邮箱地址。")
        })?;
        Ok(Self { transport, from })
    }

    /// A repeat has the same `Message-ID`, which mailboxes use to drop it.
    pub(crate) async fn send(&self, id: i64, to: &str, subject: String, body: String) -> Result<()> {
        let Ok(to) = to.parse() else {
            tracing::warn!(id, "a mail has no usable address, and is dropped");
            return Ok(());
        };
        let message = Message::builder()
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .from(self.from.clone())
            .to(to)
            .subject(subject)
            .header(ContentType::TEXT_PLAIN)
            .body(
                Body::new_with_encoding(body, ContentTransferEncoding::Base64)
                    .map_err(|_| Error::internal("an unencodable mail"))?,
            )
            .or_internal()?;
        let answered = tokio::time::timeout(PATIENCE, self.transport.send(message)).await;
        match answered.map_err(|_| Error::unavailable("the SMTP server did not answer"))? {
            Err(error)
                if error.is_permanent()
                    && NO_SUCH_RECIPIENT.iter().any(|code| error.to_string().contains(code)) =>
            {
                tracing::warn!(id, %error, "a mail is undeliverable");
                Ok(())
            }
            sent => sent.map(drop).map_err(|error| Error::unavailable(format!("SMTP: {error}"))),
        }
    }
}
