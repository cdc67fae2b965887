//! Lays out a shop's processes, databases and broker, and starts them.

use std::{collections::BTreeMap, path::PathBuf};

use contracts::Service;
use tempfile::TempDir;

use crate::{Database, Process, Shape, Shop, VirtualHost, free_port, shape};

pub const PASSWORD: &str = "a password for tests";
pub const CLUSTER_SECRET: &str = "a-cluster-secret-for-tests";

pub struct Setup {
    pub program: PathBuf,
    pub shape: Shape,
    pub args: Vec<String>,
    /// A sandbox shop whose clock starts at the next noon in Shanghai, far from the end of a day.
    pub movable_clock: bool,
    /// The processes that run twice: `shop`, `gateway` or a service's name.
    pub doubled: &'static [&'static str],
    /// Instead of the shared servers. A shop in one process has a broker only if given one.
    pub broker: Option<VirtualHost>,
    pub postgres: Option<String>,
    pub grpc_origin: &'static str,
    /// On SQLite, fails the test if a statement of the shop had no index to use.
    pub checks_plans: bool,
}

impl Setup {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            shape: Shape::from_env(),
            args: vec!["--sandbox".into()],
            movable_clock: true,
            doubled: &[],
            broker: None,
            postgres: None,
            grpc_origin: "http://127.0.0.1",
            checks_plans: true,
        }
    }

    pub fn live(self) -> Self {
        Self { args: Vec::new(), movable_clock: false, ..self }
    }

    pub fn with(mut self, args: &[impl AsRef<str>]) -> Self {
        self.args.extend(args.iter().map(|arg| arg.as_ref().into()));
        self
    }

    pub async fn start(self) -> Shop {
        let mut shop = self.lay_out().await;
        shop.start().await;
        shop.log_in().await;
        shop
    }

    /// A shop whose processes have not been started.
    pub async fn lay_out(mut self) -> Shop {
        let folder = TempDir::new().unwrap();
        let path = |name: &str| folder.path().join(name).display().to_string();
        let roles: Vec<_> = match self.shape {
            Shape::Split => ["gateway"].into_iter().chain(Service::ALL.map(Service::name)).collect(),
            _ => vec!["shop"],
        };
        let mut databases = BTreeMap::new();
        for role in roles.iter().filter(|role| **role != "gateway") {
            let server = || self.postgres.clone().unwrap_or_else(|| shape::server("SUANPAN_TEST_POSTGRES"));
            let database = match self.shape {
                Shape::Sqlite => Database::sqlite_in(path("data").as_ref()),
                _ => Database::new_postgres(&server()).await,
            };
            databases.insert(*role, database);
        }
        let copies: Vec<_> =
            roles.iter().chain(self.doubled).map(|role| (*role, free_port(), free_port())).collect();

        let mut access = vec!["--data".into(), path("data")];
        if self.shape == Shape::Split {
            access = vec!["--cluster-secret".into(), CLUSTER_SECRET.into()];
            let services = copies.iter().filter(|(role, ..)| *role != "gateway");
            access.extend(
                services.map(|(role, _, port)| format!("--remote={role}={}:{port}", self.grpc_origin)),
            );
            if self.broker.is_none() {
                self.broker = Some(VirtualHost::claim().await);
            }
        }
        let mut common =
            [&["serve".into(), "--admin-password".into(), PASSWORD.into()], &*access, &self.args].concat();
        common.extend(self.broker.iter().map(|broker| format!("--broker={}", broker.url)));
        let has_own_logging = self.args.iter().any(|arg| arg == "--log" || arg.starts_with("--log="));
        common.extend((self.checks_plans && !has_own_logging).then(|| crate::plans::LOGGING.into()));
        common.extend(self.movable_clock.then(|| format!("--clock-file={}", path("clock"))));

        let process = |&(role, port, grpc_port): &(&str, u16, u16)| {
            let mut args = common.clone();
            args.push(format!("--listen=127.0.0.1:{port}"));
            args.extend(databases.get(role).into_iter().flat_map(Database::args));
            if self.shape == Shape::Split {
                args.push(format!("--service={role}"));
                args.extend((role != "gateway").then(|| format!("--grpc-listen=127.0.0.1:{grpc_port}")));
            }
            Process::new(role, port, &self.program, args, path(&format!("{role}-{port}.log")).into())
        };
        let processes = copies.iter().map(process).collect();
        access.extend(databases.get("shop").into_iter().flat_map(Database::args));
        let shop = Shop::new(processes, databases, self.broker, access, folder);
        if self.movable_clock {
            const NOON_IN_SHANGHAI: i64 = 4 * 3600;
            shop.shift_clock((NOON_IN_SHANGHAI - shop.now()).rem_euclid(24 * 3600));
        }
        shop
    }
}
