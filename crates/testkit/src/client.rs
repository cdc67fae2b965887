//! HTTP on loopback, over kept-alive connections. It is lean because the benchmarks share two cores with it.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{
    HeaderMap, Method, Request,
    client::conn::http1::{self, SendRequest},
    header::{self, HeaderName},
};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpStream;

use crate::Fields;

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub struct Client {
    pub port: u16,
    prefix: &'static str,
    headers: HeaderMap,
    idle: Arc<Mutex<Vec<SendRequest<Full<Bytes>>>>>,
}

#[derive(Debug)]
pub struct Reply {
    /// 0 if no answer came.
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Client {
    pub fn new(port: u16, prefix: &'static str) -> Self {
        let client = Self { port, prefix, headers: HeaderMap::new(), idle: Arc::default() };
        client
            .with_header("host", &format!("127.0.0.1:{port}"))
            .with_header("content-type", "application/json")
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header(header::AUTHORIZATION.as_str(), &format!("Bearer {token}"))
    }

    /// The same caller, at another gateway.
    pub fn at(&self, port: u16) -> Self {
        Self { port, idle: Arc::default(), ..self.clone() }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "").await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string()).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, body.to_string()).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.send("PATCH", path, body.to_string()).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "").await
    }

    pub async fn send(&self, method: &str, path: &str, body: impl Into<Bytes>) -> Reply {
        let mut request = Request::new(Full::new(body.into()));
        *request.method_mut() = Method::from_bytes(method.as_bytes()).unwrap();
        *request.uri_mut() = format!("{}{path}", self.prefix).try_into().unwrap();
        *request.headers_mut() = self.headers.clone();
        let silence =
            |error: Failure| Reply { status: 0, headers: HeaderMap::new(), body: error.to_string().into() };
        self.exchange(request).await.unwrap_or_else(silence)
    }

    async fn exchange(&self, request: Request<Full<Bytes>>) -> Result<Reply, Failure> {
        let mut connection = self.connection().await?;
        let (head, body) = connection.send_request(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        self.idle.lock().push(connection);
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    async fn connection(&self) -> Result<SendRequest<Full<Bytes>>, Failure> {
        while let Some(mut connection) = { self.idle.lock().pop() } {
            if connection.ready().await.is_ok() {
                return Ok(connection);
            }
        }
        let stream = TcpStream::connect(("127.0.0.1", self.port)).await?;
        stream.set_nodelay(true)?;
        let (connection, driver) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(driver);
        Ok(connection)
    }

    /// Every item of a paged list.
    pub async fn items(&self, path: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self
                .get(&format!("{path}{}cursor={cursor}", if path.contains('?') { '&' } else { '?' }))
                .await
                .ok();
            items.extend_from_slice(page.list("items"));
            let Some(next) = page["next_cursor"].as_str() else { return items };
            cursor = next.into();
        }
    }
}

impl Reply {
    pub fn is_ok(&self) -> bool {
        self.status / 100 == 2
    }

    /// The JSON of an answer that must be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(self.is_ok(), "{}: {}", self.status, self.text());
        self.json()
    }

    /// The JSON of an answer that must be this problem.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> Value {
        assert_eq!((self.status, self.code().as_str()), (status, code), "{}", self.text());
        assert_eq!(self.header("content-type"), "application/problem+json");
        self.json()
    }

    /// `ok`, or the problem's code.
    pub fn code(&self) -> String {
        if self.is_ok() {
            "ok".into()
        } else {
            self.json()["code"].as_str().unwrap_or("no problem document").into()
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
