//! A server process that dies with its handle.

use std::{
    ffi::OsStr,
    fs::File,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use rustix::process::{Pid, Signal, kill_process};

use crate::{Client, eventually};

/// Below the range that the kernel gives to outgoing connections, so that none takes the port
/// while its server is down.
pub fn free_port() -> u16 {
    static HANDED_OUT: AtomicU32 = AtomicU32::new(0);
    let candidates = std::iter::repeat_with(|| {
        10_000 + (std::process::id() * 997 + HANDED_OUT.fetch_add(1, Relaxed)) % 20_000
    });
    candidates.map(|port| port as u16).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub struct Process {
    pub name: String,
    pub port: u16,
    pub program: PathBuf,
    pub args: Vec<String>,
    pub log: PathBuf,
    pub(crate) child: Option<Child>,
}

impl Process {
    pub fn new(name: &str, port: u16, program: impl Into<PathBuf>, args: Vec<String>, log: PathBuf) -> Self {
        Self { name: name.into(), port, program: program.into(), args, log, child: None }
    }

    pub fn spawn(&mut self) {
        let log = File::options().create(true).append(true).open(&self.log).unwrap();
        let mut command = Command::new(&self.program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("SUANPAN_")) {
            command.env_remove(name);
        }
        command.args(&self.args).stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
        self.child =
            Some(command.spawn().unwrap_or_else(|error| panic!("{}: {error}", self.program.display())));
    }

    pub async fn wait_until_ready(&mut self, path: &str) {
        let client = Client::new(self.port, "");
        eventually(&format!("{} answers {path}", self.name), 200, async || {
            let exited = self.child.as_mut().unwrap().try_wait().unwrap();
            assert_eq!(exited, None, "{} exited: {}", self.name, self.output());
            client.get(path).await.status
        })
        .await;
    }

    pub fn id(&self) -> Option<u32> {
        self.child.as_ref().map(Child::id)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.child.as_ref().unwrap()), signal).unwrap();
    }

    /// Past the limit, writing fails as it does on a full disk. Only Linux can do this.
    pub fn limit_file_size(&self, bytes: Option<u64>) {
        #[cfg(target_os = "linux")]
        {
            use rustix::process::{Resource, Rlimit, prlimit};
            let process = self.child.as_ref().map(Pid::from_child);
            prlimit(process, Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap();
        }
    }

    /// SIGKILL: no chance to finish anything.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }

    /// Sends a signal, and waits for the process to end.
    pub async fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        let mut child = self.child.take().unwrap();
        tokio::task::spawn_blocking(move || child.wait().unwrap()).await.unwrap()
    }

    pub fn output(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let output = self.output();
            let last_lines: Vec<_> =
                output.lines().rev().filter(|line| !line.contains("query_plan")).take(12).collect();
            last_lines.iter().rev().for_each(|line| eprintln!("[{}] {line}", self.name));
        }
    }
}

/// Runs a command to its end. Returns the exit code, and everything printed.
pub fn run_program(program: impl AsRef<OsStr>, args: &[impl AsRef<OsStr>]) -> (i32, String) {
    let output = Command::new(program).args(args).env_clear().output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}
