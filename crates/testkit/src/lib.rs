//! One line gives a test a running shop: real processes, a real database, and a clock that it can move.
//!
//! `SUANPAN_TEST_SHAPE` chooses the shape (`sqlite` if unset); `scripts/test` runs the suite on each.

mod book;
mod browser;
mod client;
mod database;
mod member;
mod plans;
mod process;
mod servers;
mod setup;
mod shape;
mod shop;
pub mod stand_ins;
mod surfer;
mod trade;

use std::{fmt::Debug, time::Duration};

pub use book::{Book, Follower, record};
pub use browser::Browser;
pub use client::{Client, Reply};
pub use database::Database;
pub use member::Member;
pub use process::{Process, free_port, run_program};
pub use rustix::process::Signal;
pub use serde_json::{Value, json};
pub use servers::{OwnServer, VirtualHost};
pub use setup::{CLUSTER_SECRET, PASSWORD, Setup};
pub use shape::Shape;
pub use shop::Shop;
pub use surfer::{Surfer, attributes};
pub use trade::with;

const PATIENCE: Duration = Duration::from_secs(60);

/// Waits for background work, never for a deadline: [`Shop::advance`] passes those.
pub async fn eventually<T: PartialEq<W> + Debug, W: Debug>(
    what: &str,
    wanted: W,
    mut read: impl AsyncFnMut() -> T,
) {
    let started = std::time::Instant::now();
    loop {
        let seen = read().await;
        if seen == wanted {
            return;
        }
        assert!(started.elapsed() < PATIENCE, "{what}: still {seen:?}, wanted {wanted:?}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// Reading JSON in a test, where a missing field is a failure.
pub trait Fields {
    fn text(&self, field: &str) -> &str;
    fn number(&self, field: &str) -> i64;
    fn list(&self, field: &str) -> &[Value];
    /// That field of each of the `items`.
    fn column(&self, field: &str) -> Vec<Value>;
}

impl Fields for Value {
    #[track_caller]
    fn text(&self, field: &str) -> &str {
        self[field].as_str().unwrap_or_else(|| panic!("no text {field:?} in {self}"))
    }

    #[track_caller]
    fn number(&self, field: &str) -> i64 {
        self[field].as_i64().unwrap_or_else(|| panic!("no number {field:?} in {self}"))
    }

    #[track_caller]
    fn list(&self, field: &str) -> &[Value] {
        self[field].as_array().unwrap_or_else(|| panic!("no list {field:?} in {self}"))
    }

    #[track_caller]
    fn column(&self, field: &str) -> Vec<Value> {
        self.list("items").iter().map(|item| item[field].clone()).collect()
    }
}

/// Text that no other test uses.
pub fn unique() -> String {
    format!("{:016x}", rand::random::<u64>())
}

/// Serves a stand-in on loopback until the test ends, and returns its origin.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}
