//! A running shop, seen by its staff.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::{SystemTime, UNIX_EPOCH},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Client, Database, Fields, Member, Process, Shape, eventually, free_port, unique};

pub const PASSWORD: &str = "a password for tests";

pub struct Setup {
    pub program: PathBuf,
    pub shape: Shape,
    pub args: Vec<String>,
    /// A sandbox shop whose clock starts at the next noon in Shanghai, far from the end of a day.
    pub movable_clock: bool,
}

impl Setup {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            shape: Shape::from_env(),
            args: vec!["--sandbox".into()],
            movable_clock: true,
        }
    }

    pub fn live(self) -> Self {
        Self { args: Vec::new(), movable_clock: false, ..self }
    }

    pub fn with(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(ToString::to_string));
        self
    }

    pub async fn start(self) -> Shop {
        let folder = TempDir::new().unwrap();
        let (port, data) = (free_port(), folder.path().join("data"));
        let database = match self.shape {
            Shape::Sqlite => Database::sqlite_in(&data),
            Shape::Postgres => Database::new_postgres().await,
        };
        let listen = format!("127.0.0.1:{port}");
        let mut args: Vec<_> =
            ["serve", "--listen", &listen, "--admin-password", PASSWORD, "--data", data.to_str().unwrap()]
                .map(String::from)
                .into();
        args.extend(database.args().into_iter().chain(self.args));
        if self.movable_clock {
            args.extend(["--clock-file".into(), folder.path().join("clock").to_str().unwrap().into()]);
        }
        let process = Process::new("shop", port, self.program, args, folder.path().join("shop.log"));
        let mut shop = Shop {
            http: Client::new(port, ""),
            api: Client::new(port, "/api/v1"),
            staff: Client::new(port, "/api/v1/admin"),
            processes: vec![process],
            database,
            shift: AtomicI64::new(0),
            folder,
        };
        if self.movable_clock {
            const NOON_IN_SHANGHAI: i64 = 4 * 3600;
            shop.shift_clock((NOON_IN_SHANGHAI - shop.now()).rem_euclid(24 * 3600));
        }
        shop.start().await;
        shop.log_in().await;
        shop
    }
}

pub struct Shop {
    pub http: Client,
    /// Without a token.
    pub api: Client,
    pub staff: Client,
    pub processes: Vec<Process>,
    database: Database,
    shift: AtomicI64,
    folder: TempDir,
}

impl Shop {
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

    /// What points a command such as `audit` at this shop.
    pub fn command_args(&self) -> Vec<String> {
        [vec!["--data".into(), self.folder().join("data").to_str().unwrap().into()], self.database.args()]
            .concat()
    }

    pub fn database(&self, _service: &str) -> &Database {
        &self.database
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

    fn shift_clock(&self, seconds: i64) {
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
        self.processes.clear();
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::scope(|scope| drop(scope.spawn(|| runtime().block_on(self.database.remove())).join()));
    }
}
