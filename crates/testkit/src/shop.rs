//! A running shop, seen by its staff.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::{SystemTime, UNIX_EPOCH},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    Client, Database, Fields, Member, PASSWORD, Process, VirtualHost, eventually, run_program, unique,
};

pub struct Shop {
    pub http: Client,
    /// Without a token.
    pub api: Client,
    pub staff: Client,
    /// The first is the gateway that the clients call.
    pub processes: Vec<Process>,
    pub broker: Option<VirtualHost>,
    /// By the name of their process.
    databases: BTreeMap<&'static str, Database>,
    /// What points a command at this shop.
    access: Vec<String>,
    shift: AtomicI64,
    folder: TempDir,
}

impl Shop {
    pub(crate) fn new(
        processes: Vec<Process>,
        databases: BTreeMap<&'static str, Database>,
        broker: Option<VirtualHost>,
        access: Vec<String>,
        folder: TempDir,
    ) -> Self {
        let [http, api, staff] =
            ["", "/api/v1", "/api/v1/admin"].map(|prefix| Client::new(processes[0].port, prefix));
        Self { http, api, staff, processes, broker, databases, access, shift: AtomicI64::new(0), folder }
    }

    /// The first process of that name.
    pub fn process(&mut self, name: &str) -> &mut Process {
        self.processes.iter_mut().find(|process| process.name == name).unwrap()
    }

    pub fn gateways(&self) -> impl Iterator<Item = &Process> {
        self.processes.iter().filter(|process| process.name == self.processes[0].name)
    }

    pub async fn start_only(&mut self, name: &str) {
        self.process(name).spawn();
        self.process(name).wait_until_ready("/readyz").await;
    }

    /// Starts whatever is not running.
    pub async fn start(&mut self) {
        self.processes.iter_mut().filter(|process| process.id().is_none()).for_each(Process::spawn);
        for process in &mut self.processes {
            process.wait_until_ready("/readyz").await;
        }
    }

    pub fn kill(&mut self) {
        self.processes.iter_mut().for_each(Process::kill);
    }

    pub async fn log_in(&mut self) {
        let session =
            self.staff.post("/auth/login", json!({"login": "admin", "password": PASSWORD})).await.ok();
        self.staff = self.staff.with_token(session.text("token"));
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a command such as `audit` on this shop. Returns the exit code, and everything printed.
    pub fn command(&self, args: &[&str]) -> (i32, String) {
        run_program(&self.processes[0].program, &self.with_access(args))
    }

    /// [`Self::command`], while the test does something else.
    pub async fn command_meanwhile(&self, args: &[&str]) -> (i32, String) {
        let (program, args) = (self.processes[0].program.clone(), self.with_access(args));
        tokio::task::spawn_blocking(move || run_program(program, &args)).await.unwrap()
    }

    /// The arguments, and those that point a command at this shop.
    pub fn with_access(&self, args: &[&str]) -> Vec<String> {
        args.iter().map(ToString::to_string).chain(self.access.iter().cloned()).collect()
    }

    pub fn database(&self, service: &str) -> &Database {
        self.databases.get(service).unwrap_or_else(|| &self.databases["shop"])
    }

    /// The shop's time, in seconds since the Unix epoch.
    pub fn now(&self) -> i64 {
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 + self.shift.load(Relaxed)
    }

    /// Moves every process's clock forward. Staff stay logged in.
    pub async fn advance(&mut self, seconds: i64) {
        self.shift_clock(seconds);
        if self.processes.iter().all(|process| process.id().is_some())
            && self.staff.get("/settings").await.status == 401
        {
            self.log_in().await;
        }
    }

    pub(crate) fn shift_clock(&self, seconds: i64) {
        let (shift, draft) =
            (self.shift.fetch_add(seconds, Relaxed) + seconds, self.folder().join("clock.new"));
        std::fs::write(&draft, shift.to_string()).unwrap();
        std::fs::rename(draft, self.folder().join("clock")).unwrap();
    }

    pub async fn settings(&self, changes: Value) {
        self.staff.patch("/settings", changes).await.ok();
    }

    pub async fn product(&self, name: &str, price: i64, stock: i64) -> Value {
        let sku = json!({"code": unique(), "price": price, "stock": stock});
        self.staff.post("/products", json!({"name": name, "skus": [sku]})).await.ok()
    }

    /// The id of a new product's only SKU.
    pub async fn sku(&self, price: i64, stock: i64) -> String {
        self.product("Item", price, stock).await["skus"][0].text("id").into()
    }

    /// On hand, and held.
    pub async fn stock(&self, sku: &str) -> (i64, i64) {
        let sku = self.staff.get(&format!("/skus/{sku}")).await.ok();
        (sku.number("on_hand"), sku.number("held"))
    }

    pub async fn member(&self) -> Member {
        Member::register(self).await
    }

    pub async fn members(&self, count: usize) -> Vec<Member> {
        futures_util::future::join_all((0..count).map(|_| self.member())).await
    }

    pub async fn ship(&self, order_no: &str) -> Value {
        self.staff.post(&format!("/orders/{order_no}/ship"), json!({"carrier": "local"})).await.ok()
    }

    /// From the provider's own books: paid, and refunded.
    pub async fn provider_books(&self, payment_no: &str) -> (i64, i64) {
        let trade = self.http.get(&format!("/sandbox/payments/{payment_no}")).await.ok();
        (trade.number("paid"), trade.number("refunded"))
    }

    /// Waits until no work is pending, and requires that the books balance.
    pub async fn balanced(&self) {
        let clean = json!({"ok": true, "pending": 0, "problems": []});
        eventually("the audit", clean, async || self.staff.get("/audit").await.json()).await;
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        let log: String = self.processes.drain(..).map(|process| process.output()).collect();
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::scope(|scope| {
            drop(
                scope
                    .spawn(|| {
                        runtime().block_on(futures_util::future::join_all(
                            self.databases.values().map(Database::give_back),
                        ))
                    })
                    .join(),
            )
        });
        if !std::thread::panicking() {
            crate::plans::check(&log);
        }
    }
}
