//! A mail server that keeps what it is sent.

use std::sync::Arc;

use base64::prelude::*;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

#[derive(Clone, Default)]
pub struct Smtp {
    pub url: String,
    /// The recipient and the decoded body of each.
    pub mails: Arc<Mutex<Vec<(String, String)>>>,
    /// Answers to give to the next recipients, such as `451 later`.
    pub refusals: Arc<Mutex<Vec<&'static str>>>,
}

impl Smtp {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let smtp = Self { url: format!("smtp://{}", listener.local_addr().unwrap()), ..Self::default() };
        let server = smtp.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(server.clone().converse(stream));
            }
        });
        smtp
    }

    /// Commands must come in the protocol's order.
    async fn converse(self, stream: TcpStream) -> std::io::Result<()> {
        let (reading, mut writing) = stream.into_split();
        let (mut lines, mut expected, mut to) = (BufReader::new(reading).lines(), "EHLO ", String::new());
        writing.write_all(b"220 ready\r\n").await?;
        while let Some(line) = lines.next_line().await? {
            let answer;
            (answer, expected) = match line.strip_prefix(expected).map(|rest| (expected, rest)) {
                Some(("EHLO ", _)) => ("250 hello", "MAIL FROM:"),
                Some(("MAIL FROM:", _)) => ("250 ok", "RCPT TO:"),
                Some(("RCPT TO:", address)) => {
                    to = address.trim_matches(['<', '>']).into();
                    self.refusals.lock().pop().map_or(("250 ok", "DATA"), |refusal| (refusal, "RCPT TO:"))
                }
                Some(_) => {
                    writing.write_all(b"354 go on\r\n").await?;
                    let mut message = String::new();
                    while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                        message += &format!("{line}\n");
                    }
                    self.mails.lock().push((to.clone(), body_of(&message)));
                    ("250 kept", "MAIL FROM:")
                }
                None if line == "QUIT" => ("221 bye", "EHLO "),
                None => ("503 out of order", expected),
            };
            writing.write_all(format!("{answer}\r\n").as_bytes()).await?;
        }
        Ok(())
    }
}

fn body_of(message: &str) -> String {
    let (head, body) = message.split_once("\n\n").unwrap();
    for header in ["From:", "To:", "Subject:", "Date:", "Message-ID:", "Content-Transfer-Encoding: base64"] {
        assert!(head.lines().any(|line| line.starts_with(header)), "no {header} in {head}");
    }
    String::from_utf8(BASE64_STANDARD.decode(body.replace('\n', "")).unwrap()).unwrap()
}
