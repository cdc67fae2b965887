//! A stand-in for another vendor's ERP. It has names of its own, and its feed only ever reports new records.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

use super::*;

pub const KEY: &str = "the-erp-key";

#[derive(Clone)]
pub struct Erp {
    pub origin: String,
    data: Arc<Mutex<Data>>,
}

#[derive(Default)]
pub struct Data {
    /// As they are now.
    pub records: BTreeMap<i64, Value>,
    /// As they were entered.
    pub feed: Vec<Value>,
    /// Where the feed goes on, if the ERP keeps the cursor.
    pub own_cursor: Option<usize>,
    /// Instead of the true answer, by path.
    pub answers: HashMap<&'static str, Answer>,
    pub asked: Vec<String>,
}

#[derive(Clone)]
pub enum Answer {
    Plain(u16, Vec<u8>),
    Redirect(String),
    Silence,
}

impl Answer {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Plain(status, body.to_string().into())
    }
}

impl Erp {
    pub async fn start(records: impl IntoIterator<Item = Value>) -> Self {
        let data = Arc::default();
        let erp =
            Self { origin: serve(Router::new().fallback(answer).with_state(Arc::clone(&data))).await, data };
        records.into_iter().for_each(|record| erp.enter(record));
        erp
    }

    pub fn data(&self) -> MutexGuard<'_, Data> {
        self.data.lock().unwrap()
    }

    pub fn enter(&self, record: Value) {
        let mut data = self.data();
        data.records.extend(record["ID"].as_i64().map(|id| (id, record.clone())));
        data.feed.push(record);
    }

    /// The feed says nothing of it.
    pub fn edit(&self, id: i64, fields: Value) {
        self.data().records.entry(id).and_modify(|record| *record = with(record.take(), fields));
    }

    pub fn answer(&self, path: &'static str, answer: Answer) {
        self.data().answers.insert(path, answer);
    }

    pub async fn source_of(&self, shop: &Shop, more: Value) -> Source {
        let settings = json!({
            "url": self.origin, "key": KEY, "auth_header": "X-Api-Key", "auth_scheme": "", "feed_path": "/new",
            "snapshot_path": "/order", "cursor_parameter": "since", "cursor_field": "last", "limit_parameter": "size",
            "page_size": 2,
        });
        Source::add(shop, with(settings, more)).await
    }
}

impl Data {
    fn truth(&mut self, path: &str, query: &BTreeMap<String, String>) -> Answer {
        let names: Vec<_> = query.keys().map(String::as_str).collect();
        let number = |name: &str| query[name].parse::<usize>().unwrap();
        match (path, &names[..], self.own_cursor) {
            ("/new", ["since", "size"], None) | ("/new", ["size"], Some(_)) => {
                let since = self.own_cursor.unwrap_or_else(|| number("since"));
                let last = self.feed.len().min(since + number("size"));
                self.own_cursor = self.own_cursor.and(Some(last));
                Answer::json(200, json!({"records": self.feed[since..last], "last": last}))
            }
            ("/order", ["external_order_id"], _) => {
                let number = &query["external_order_id"];
                let records: Vec<_> =
                    self.records.values().filter(|it| it["BianHaoID"] == **number).collect();
                match records.first() {
                    None => Answer::json(404, json!({"external_order_id": number, "status": "not_found"})),
                    Some(first) if records.iter().any(|it| it["KhID"] != first["KhID"]) => {
                        Answer::json(409, json!({"external_order_id": number, "message": "命中多张订单"}))
                    }
                    _ => Answer::json(
                        200,
                        json!({"external_order_id": number, "total_count": records.len(), "records": records}),
                    ),
                }
            }
            _ => Answer::json(400, json!({"message": "no such call"})),
        }
    }
}

async fn answer(
    State(data): State<Arc<Mutex<Data>>>,
    Query(query): Query<BTreeMap<String, String>>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let answer = {
        let mut data = data.lock().unwrap();
        data.asked.push(uri.to_string());
        let key = headers.get("x-api-key").map_or("", |key| key.to_str().unwrap());
        if key != KEY {
            return (StatusCode::UNAUTHORIZED, Json(json!({"message": format!("bad key {key}")})))
                .into_response();
        }
        let truth = data.truth(uri.path(), &query);
        data.answers.get(uri.path()).cloned().unwrap_or(truth)
    };
    match answer {
        Answer::Plain(status, body) => (StatusCode::from_u16(status).unwrap(), body).into_response(),
        Answer::Redirect(to) => (StatusCode::FOUND, [(header::LOCATION, to)]).into_response(),
        Answer::Silence => std::future::pending().await,
    }
}
