//! A book of order records, seen by an ERP with a key.

use std::{collections::BTreeMap, ops::Deref};

use serde_json::{Value, json};

use crate::{Client, Fields, Reply, Shop};

#[derive(Clone)]
pub struct Book {
    pub key: String,
    pub client: Client,
}

/// What an ERP has gathered from a feed.
#[derive(Clone)]
pub struct Follower {
    pub cursor: String,
    pub records: BTreeMap<i64, Value>,
}

/// A record with the fields that a printing works uses.
pub fn record(id: i64, number: &str) -> Value {
    json!({
        "ID": id, "BianHaoID": number, "KhID": "KH001", "customer": {"KhID": "KH001", "KhName": "示例服饰"},
        "HpName": "120克本白四面弹", "YanSe": format!("A1712#{}号色-24码", id % 50), "SeHao": "1.51",
        "ShuLiang": "10.00", "JiJiaDW": "/段", "ShuLiangZ": "2.68", "BeiZhu": "手感要柔软", "BeiZhuC": "10件",
        "CaoZY": "跟单一组", "MeoA": "P15", "FidJ": r"\\files\2026年\示例服饰\A1712#",
        "KdRiQi": "2026-01-26T20:00:52Z", "area": "周边",
    })
}

impl Shop {
    /// With a new key, which may write any book but `shop`.
    pub async fn book(&self, name: &str) -> Book {
        let draft = json!({"name": "ERP", "book": name, "write": name != "shop"});
        let key = self.staff.post("/api-keys", draft).await.ok().text("key").to_owned();
        Book { client: Client::new(self.http.port, "/api/v1/records").with_token(&key), key }
    }
}

impl Book {
    /// The same key, at another gateway.
    pub fn at(&self, port: u16) -> Self {
        Self { client: self.client.at(port), ..self.clone() }
    }

    /// Here and below, `number` is part of a query.
    pub async fn snapshot(&self, number: &str) -> Reply {
        self.get(&format!("/by-order?external_order_id={number}")).await
    }

    pub async fn replace(&self, number: &str, order: Value) -> Reply {
        self.put(&format!("/by-order?external_order_id={number}"), order).await
    }

    /// Writes an order of plain [`record`]s.
    pub async fn write(&self, number: &str, ids: impl IntoIterator<Item = i64>) -> Value {
        let records: Vec<_> = ids.into_iter().map(|id| record(id, number)).collect();
        self.replace(number, json!({"records": records})).await.ok()
    }

    /// `cancelled` or `deleted`.
    pub async fn end(&self, number: &str, status: &str) {
        self.replace(number, json!({"status": status})).await.ok();
    }

    /// The whole feed, from its beginning.
    pub async fn follow(&self) -> Follower {
        let mut follower = Follower { cursor: "0".into(), records: BTreeMap::new() };
        follower.catch_up(self).await;
        follower
    }
}

impl Follower {
    /// Reads to the end of the feed. Returns the number of entries read.
    pub async fn catch_up(&mut self, book: &Book) -> usize {
        let mut read = 0;
        loop {
            let page = book.get(&format!("?cursor={}&limit=1000", self.cursor)).await.ok();
            let (records, removed) = (page.list("records"), page.list("removed"));
            self.records.extend(records.iter().map(|record| (record.number("ID"), record.clone())));
            removed.iter().for_each(|note| drop(self.records.remove(&note.number("ID"))));
            (self.cursor, read) = (page.text("next_cursor").into(), read + records.len() + removed.len());
            if page["has_more"] == false {
                return read;
            }
        }
    }
}

impl Deref for Book {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
