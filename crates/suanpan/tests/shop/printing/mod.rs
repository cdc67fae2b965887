//! Printing orders, synced from sources.

mod command_line;
mod convergence;
mod erp;
mod polling;
mod repair;

use erp::{Answer, Erp};

use crate::*;

/// A source, seen by the staff of the shop that follows it.
pub struct Source {
    staff: Client,
    path: String,
}

impl Source {
    /// It is synced only when asked, unless the settings say otherwise.
    async fn add(shop: &Shop, settings: Value) -> Self {
        let quiet = json!({"name": "erp", "poll_seconds": 0, "reconcile_seconds": 0});
        let id = shop.create("/printing/sources", with(quiet, settings)).await;
        Self { staff: shop.staff.clone(), path: format!("/printing/sources/{id}") }
    }

    async fn get(&self, path: &str) -> Reply {
        self.staff.get(&format!("{}{path}", self.path)).await
    }

    async fn post(&self, path: &str, body: Value) -> Reply {
        self.staff.post(&format!("{}{path}", self.path), body).await
    }

    async fn sync(&self) -> Reply {
        self.post("/sync", json!({})).await
    }

    async fn resync(&self, number: &str) -> Reply {
        self.post(&format!("/orders/{number}/resync"), json!({})).await
    }

    async fn order(&self, number: &str) -> Value {
        self.get(&format!("/orders/{number}")).await.ok()
    }

    /// That field of each of an order's jobs. Null if there is no such order.
    async fn jobs(&self, number: &str, field: &str) -> Value {
        let order = self.get(&format!("/orders/{number}")).await.json();
        json!(order["jobs"].as_array().map(|jobs| Vec::from_iter(jobs.iter().map(|job| &job[field]))))
    }

    async fn change_job(&self, id: i64, change: Value) {
        self.staff.patch(&format!("{}/jobs/{id}", self.path), change).await.ok();
    }

    /// The open ones of every source, by their records' `ID`.
    async fn failures(&self) -> Vec<Value> {
        let mut failures = self.staff.items("/printing/failures").await;
        failures.sort_by_key(|failure| failure["external_record_id"].as_i64());
        failures
    }

    async fn retry(&self, failure: &Value) -> Value {
        self.staff.post(&format!("/printing/failures/{}/retry", failure.text("id")), json!({})).await.ok()
    }
}

fn with_quantity(id: i64, number: &str, quantity: &str) -> Value {
    with(record(id, number), json!({"ShuLiang": quantity}))
}

fn lists(difference: &Value) -> Value {
    json!([difference["added"], difference["updated"], difference["removed"]])
}
