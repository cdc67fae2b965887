//! RabbitMQ for a shop, and servers of a test's own that it may stop and start.

use std::{fs::File, os::unix::fs::PermissionsExt, path::Path};

use contracts::topics::GROUPS;
use lapin::{Channel, Connection};

use crate::{Process, Signal, free_port, shape};

/// A virtual host that no other test is using.
pub struct VirtualHost {
    pub url: String,
    _claim: Option<File>,
}

impl VirtualHost {
    /// One of the shared server's, without queues.
    pub async fn claim() -> Self {
        let folder = shape::server("SUANPAN_TEST_FOLDER");
        let try_claim = |number| {
            let file = File::create(format!("{folder}/shop{number}.lock")).unwrap();
            file.try_lock().is_ok().then_some((number, file))
        };
        let (number, file) = loop {
            match (0..16).find_map(try_claim) {
                Some(claimed) => break claimed,
                None => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
            }
        };
        let host = Self {
            url: format!("{}/shop{number}", shape::server("SUANPAN_TEST_RABBITMQ")),
            _claim: Some(file),
        };
        let (_connection, channel) = host.connect().await;
        for group in GROUPS {
            channel.queue_delete(group.name.into(), Default::default()).await.unwrap();
        }
        host
    }

    pub async fn connect(&self) -> (Connection, Channel) {
        let connection = Connection::connect(&self.url, Default::default()).await.unwrap();
        let channel = connection.create_channel().await.unwrap();
        (connection, channel)
    }
}

pub struct OwnServer {
    pub process: Process,
    ready_when: &'static str,
}

impl OwnServer {
    pub async fn rabbitmq(folder: &Path) -> (Self, VirtualHost) {
        let server = Self::launch("rabbitmq", folder, 3, "Server startup complete").await;
        let url = format!("amqp://suanpan:suanpan@127.0.0.1:{}/shop0", server.process.port);
        (server, VirtualHost { url, _claim: None })
    }

    /// Also returns its address, without a database's name.
    pub async fn postgres(folder: &Path) -> (Self, String) {
        let server =
            Self::launch("postgres", folder, 1, "database system is ready to accept connections").await;
        let url = format!("postgres://suanpan@127.0.0.1:{}", server.process.port);
        (server, url)
    }

    async fn launch(name: &str, folder: &Path, ports: usize, ready_when: &'static str) -> Self {
        // As root, PostgreSQL runs as another user, who must get into the folder.
        std::fs::set_permissions(folder, PermissionsExt::from_mode(0o755)).unwrap();
        let ports: Vec<_> = (0..ports).map(|_| free_port()).collect();
        let args =
            [folder.join(name).display().to_string()].into_iter().chain(ports.iter().map(u16::to_string));
        let script = format!("{}/../../scripts/servers/{name}", env!("CARGO_MANIFEST_DIR"));
        let process =
            Process::new(name, ports[0], script, args.collect(), folder.join(format!("{name}.log")));
        let mut server = Self { process, ready_when };
        server.start().await;
        server
    }

    pub async fn restart(&mut self, signal: Signal) {
        self.process.end(signal).await;
        self.start().await;
    }

    pub async fn start(&mut self) {
        let starts = |process: &Process| process.output().matches(self.ready_when).count();
        let before = starts(&self.process);
        self.process.spawn();
        crate::eventually(self.ready_when, before + 1, async || starts(&self.process)).await;
    }
}
