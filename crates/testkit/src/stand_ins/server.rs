//! What all stand-ins have in common: a server on loopback, books, and faults on request.

use std::{
    collections::{BTreeMap, VecDeque},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use axum::{
    Router,
    body::Body,
    http::{HeaderMap, Method, Response, Uri},
};
use bytes::Bytes;
use jiff::{Timestamp, civil::DateTime, tz::Offset};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde_json::{Map, Value};
use tokio::sync::Notify;

pub(super) type Answer = Response<Vec<u8>>;

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Call {
    Create,
    Query,
    /// Closing a trade, or cancelling a waybill.
    Cancel,
    Refund,
    RefundQuery,
    Track,
    DrawNumber,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Nothing is done, and a proxy answers 502.
    Lost,
    /// It is done, and the answer is held back until the caller has given up.
    Delayed,
    /// It is done, and half of the answer comes.
    Garbled,
    /// Nothing is done, and the gateway answers an error of its own, which nobody signed.
    GatewayError,
    /// It waits on its way, for [`StandIn::let_through`], and later calls overtake it.
    HeldUp,
}

pub(super) struct Request {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub(super) trait Protocol<Books>: Send + Sync + 'static {
    fn call(&self, request: &Request) -> Call;

    /// Panics on a request that the protocol does not allow.
    fn answer(&self, request: &Request, books: &mut Books) -> Answer;

    fn gateway_error(&self, request: &Request) -> Answer;
}

#[derive(Default)]
struct State<Books> {
    books: Books,
    faults: BTreeMap<Call, VecDeque<Fault>>,
    calls: Vec<Call>,
    violations: usize,
}

pub struct StandIn<Books> {
    pub origin: String,
    /// The options that connect a shop to it.
    pub args: Vec<String>,
    state: Arc<Mutex<State<Books>>>,
    way_clear: Arc<Notify>,
}

impl<Books: Default + Send + 'static> StandIn<Books> {
    /// `gateway` is the option that takes its address, and the path there.
    pub(super) async fn start(
        protocol: impl Protocol<Books>,
        (gateway, path): (&str, &str),
        options: &[(&str, &str)],
    ) -> Self {
        let (protocol, state) = (Arc::new(protocol), Arc::<Mutex<State<Books>>>::default());
        let way_clear = Arc::new(Notify::new());
        let shared = (protocol, state.clone(), way_clear.clone());
        let handle = move |method, uri, headers, body| {
            let (request, (protocol, state, way_clear)) =
                (Request { method, uri, headers, body }, shared.clone());
            async move {
                let fault = state.lock().strictly(|state| state.receive(protocol.call(&request)));
                if let Some(Some(Fault::HeldUp)) = fault {
                    way_clear.notified().await;
                }
                let answer = fault.and_then(|fault| {
                    state.lock().strictly(|state| state.answer(&*protocol, &request, fault))
                });
                match answer.unwrap_or_else(|| Some(answer_with(500, ""))) {
                    Some(answer) => answer.map(Body::from),
                    None => std::future::pending().await,
                }
            }
        };
        let origin = crate::serve(Router::new().fallback(handle)).await;
        let options = options.iter().map(|(name, value)| format!("--{name}={value}"));
        Self {
            args: options.chain([format!("--{gateway}={origin}{path}")]).collect(),
            origin,
            state,
            way_clear,
        }
    }

    /// Gives an option another value, or with an empty one takes it away.
    pub fn with_option(mut self, name: &str, value: &str) -> Self {
        self.args.retain(|arg| !arg.starts_with(&format!("--{name}=")));
        self.args.push(format!("--{name}={value}"));
        self
    }

    /// The next such calls meet these faults, one each, instead of any planned before.
    pub fn plan(&self, call: Call, faults: &[Fault]) {
        self.state.lock().faults.insert(call, faults.iter().copied().collect());
    }

    pub fn let_through(&self) {
        self.way_clear.notify_one();
    }

    pub fn count(&self, call: Call) -> usize {
        self.state.lock().calls.iter().filter(|seen| **seen == call).count()
    }

    pub(super) fn state(&self) -> MappedMutexGuard<'_, Books> {
        MutexGuard::map(self.state.lock(), |state| &mut state.books)
    }
}

impl<Books: 'static> State<Books> {
    /// A step that panics counts as a violation of the protocol.
    fn strictly<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| step(self))).ok();
        self.violations += usize::from(outcome.is_none());
        outcome
    }

    fn receive(&mut self, call: Call) -> Option<Fault> {
        self.calls.push(call);
        self.faults.entry(call).or_default().pop_front()
    }

    fn answer(
        &mut self,
        protocol: &impl Protocol<Books>,
        request: &Request,
        fault: Option<Fault>,
    ) -> Option<Answer> {
        let mut answer = match fault {
            Some(Fault::Lost) => answer_with(502, "<html>Bad Gateway</html>"),
            Some(Fault::GatewayError) => protocol.gateway_error(request),
            _ => protocol.answer(request, &mut self.books),
        };
        if let Some(Fault::Garbled) = fault {
            let half = answer.body().len() / 2;
            answer.body_mut().truncate(half);
        }
        (!matches!(fault, Some(Fault::Delayed))).then_some(answer)
    }
}

impl<Books> Drop for StandIn<Books> {
    fn drop(&mut self) {
        let violations = self.state.lock().violations;
        assert!(violations == 0 || std::thread::panicking(), "{violations} requests broke the protocol");
    }
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn query(&self) -> Value {
        fields(self.uri.query().unwrap_or_default())
    }

    pub fn form(&self) -> Value {
        assert_eq!(self.method, Method::POST);
        assert!(self.header("content-type").starts_with("application/x-www-form-urlencoded"));
        fields(self.text())
    }
}

/// A form as an object of texts.
pub(super) fn fields(form: &str) -> Value {
    let mut fields = Map::new();
    for (name, value) in url::form_urlencoded::parse(form.as_bytes()) {
        assert!(!value.is_empty(), "{name} is empty");
        assert!(fields.insert(name.to_string(), value.into()).is_none(), "{name} is repeated");
    }
    fields.into()
}

pub(super) fn answer_with(status: u16, body: impl Into<Vec<u8>>) -> Answer {
    Response::builder().status(status).body(body.into()).unwrap()
}

#[track_caller]
pub(super) fn require(object: &Value, names: &[&str]) {
    for name in names {
        assert!(!object[name].is_null() && object[name] != "", "no {name} in {object}");
    }
}

/// How far a moment lies ahead, in seconds.
pub(super) fn seconds_until(moment: Timestamp) -> i64 {
    moment.as_second() - Timestamp::now().as_second()
}

/// `2027-03-01 09:00:00`, in Beijing.
pub(super) fn beijing_time(text: &str) -> Timestamp {
    Offset::constant(8).to_timestamp(DateTime::strptime("%Y-%m-%d %H:%M:%S", text).unwrap()).unwrap()
}

#[track_caller]
pub(super) fn require_now(moment: Timestamp) {
    assert!(seconds_until(moment).abs() < 300, "{moment} is not now");
}
