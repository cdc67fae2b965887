//! The command line.

mod examples;
pub mod providers;
mod sources;

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser, Subcommand, ValueEnum};
use contracts::Service;
use ipnet::IpNet;
pub use sources::parse;
use url::Url;

const GATEWAY: &str = "gateway";
const SHORTEST_SECRET: usize = 16;

/// A commerce engine whose books always balance.
#[derive(Parser)]
#[command(version, after_help = examples::SUANPAN)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// A TOML file whose keys are the names of options
    #[arg(long, global = true, value_name = "FILE", help_heading = "Logging and configuration")]
    config: Option<PathBuf>,
    /// What to log: a level, or filters such as `warn,suanpan_gateway=debug`
    #[arg(
        long,
        global = true,
        default_value = "info",
        value_name = "FILTER",
        help_heading = "Logging and configuration"
    )]
    pub log: String,
    /// How to write the log
    #[arg(
        long,
        global = true,
        default_value = "text",
        value_name = "FORMAT",
        help_heading = "Logging and configuration"
    )]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the shop
    #[command(after_help = examples::SERVE)]
    Serve(Box<Serve>),
    /// Prove that the books balance: exits 0 if they do, 1 if not. Safe beside a running server
    #[command(after_help = examples::AUDIT)]
    Audit(Access),
    /// Write the whole shop to one file, as of one instant. Safe while it sells
    #[command(after_help = examples::BACKUP)]
    Backup {
        /// A new file. It will hold buyers' addresses and the shop's signing key
        file: PathBuf,
        #[command(flatten)]
        storage: Storage,
    },
    /// Fill an empty data folder or database from a backup
    #[command(after_help = examples::RESTORE)]
    Restore {
        /// What `suanpan backup` wrote, from either kind of database
        file: PathBuf,
        #[command(flatten)]
        storage: Storage,
    },
    /// Copy a stopped shop into an empty PostgreSQL database
    #[command(after_help = examples::COPY)]
    Copy {
        /// The empty database: postgres://user:password@host/name
        #[arg(long, value_name = "URL")]
        to: String,
        #[command(flatten)]
        storage: Storage,
    },
    /// Read a spreadsheet into the shop. Safe beside a running server
    #[command(subcommand)]
    Import(crate::commands::Import),
    /// Books of order records, which ERPs read. Safe beside a running server
    #[command(subcommand)]
    Records(crate::commands::Records),
    /// Printing orders, synced from their sources. Safe beside a running server
    #[command(subcommand)]
    Printing(crate::commands::Printing),
    /// Move the messages that wait in RabbitMQ into the database, so that the stopped shop can go on without it
    LeaveBroker {
        /// The broker that the shop has been using
        #[arg(long, value_name = "URL")]
        broker: String,
        #[command(flatten)]
        storage: Storage,
    },
    /// Give a staff account a new random password, and print it. Safe beside a running server
    #[command(after_help = examples::RESET_PASSWORD)]
    ResetPassword {
        /// Its sessions end, and if it was disabled it is enabled
        login: String,
        #[command(flatten)]
        access: Access,
    },
    /// Print a script that completes commands and options in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// The folder of the SQLite file [default: suanpan-data; `serve --demo` uses suanpan-demo]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Keep the data in PostgreSQL instead: postgres://user:password@host/name
    #[arg(long, value_name = "URL")]
    pub database: Option<String>,
    /// The most connections to PostgreSQL from this process
    #[arg(long, default_value_t = 16, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(2..))]
    pub database_connections: u16,
    /// A private certificate authority (PEM) that signed PostgreSQL's, RabbitMQ's and the services' certificates
    #[arg(long, value_name = "FILE", value_parser = read_file)]
    pub ca_file: Option<String>,
}

/// How a process or a command reaches the shop's services.
#[derive(Args, Clone)]
pub struct Access {
    #[command(flatten)]
    pub storage: Storage,
    /// Where a service of another process answers. Without a name: all the others. Repeat it for several copies
    #[arg(long, value_name = "[NAME=]URL", value_delimiter = ',', value_parser = remote, help_heading = "Services")]
    pub remote: Vec<(Option<Service>, String)>,
    /// Shared by all processes of a split shop: 16 characters or more. It admits calls and signs tokens
    #[arg(long, value_name = "SECRET", help_heading = "Services")]
    cluster_secret: Option<String>,
}

#[derive(Args)]
pub struct Serve {
    /// The address for HTTP
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    pub listen: SocketAddr,
    /// The address that buyers and providers reach, such as https://shop.example.com
    #[arg(long, value_name = "URL", value_parser = origin)]
    pub public_url: Option<String>,
    /// Believe X-Forwarded-For from this address or network. Repeat it for several
    #[arg(long, value_name = "ADDRESS[/BITS]", value_delimiter = ',', value_parser = network)]
    pub trusted_proxy: Vec<IpNet>,
    /// How long a client may be silent before its connection is closed
    #[arg(long, default_value_t = 30, value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    pub client_timeout: u16,
    /// Trade in play money. A database is sandbox or live for good
    #[arg(long)]
    sandbox: bool,
    /// --sandbox, with a sample catalogue if the shop is empty
    #[arg(long)]
    pub demo: bool,
    /// The first password of the staff login `admin` [default: a random one, printed once]
    #[arg(long, value_name = "PASSWORD")]
    pub admin_password: Option<String>,
    /// Send mail through this server: smtps://user:password@host, or smtp://…?tls=required for STARTTLS
    #[arg(long, value_name = "URL")]
    pub smtp: Option<String>,
    /// The sender of that mail, such as "Tea House <shop@example.com>"
    #[arg(long, value_name = "ADDRESS")]
    pub mail_from: Option<String>,
    /// A TrueType or OpenType font for invoices, for characters that the built-in one lacks
    #[arg(long, value_name = "FILE")]
    pub invoice_font: Option<PathBuf>,
    /// Sandbox only: add the seconds written in this file to the time, to try deadlines without waiting
    #[arg(long, value_name = "FILE")]
    pub clock_file: Option<PathBuf>,
    /// Serve Prometheus metrics at /metrics on this address, which should not be public
    #[arg(long, value_name = "ADDRESS")]
    pub metrics_listen: Option<SocketAddr>,
    /// Send traces to this OpenTelemetry collector, by OTLP over HTTP, such as http://127.0.0.1:4318
    #[arg(long, value_name = "URL")]
    pub otlp_endpoint: Option<String>,

    /// Carry messages over RabbitMQ: amqp://user:password@host/vhost, or amqps://
    #[arg(long, value_name = "URL", help_heading = "Services")]
    pub broker: Option<String>,
    /// Run only these [default: all]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = service_names(), help_heading = "Services")]
    service: Vec<String>,
    /// The address on which this process's services answer the others
    #[arg(long, value_name = "ADDRESS", help_heading = "Services")]
    pub grpc_listen: Option<SocketAddr>,
    /// Answer gRPC over TLS, with this certificate chain (PEM)
    #[arg(long, value_name = "FILE", value_parser = read_file, help_heading = "Services")]
    pub grpc_certificate: Option<String>,
    /// The certificate's private key (PEM)
    #[arg(long, value_name = "FILE", value_parser = read_file, help_heading = "Services")]
    pub grpc_key: Option<String>,

    #[command(flatten)]
    pub access: Access,

    #[command(flatten)]
    pub providers: providers::Providers,
}

impl Access {
    /// Checked here, because the parser would print a value that it refuses.
    pub fn cluster_secret(&self) -> Result<Option<&str>> {
        let secret = self.cluster_secret.as_deref();
        ensure!(
            secret.is_none_or(
                |text| text.len() >= SHORTEST_SECRET && text.bytes().all(|byte| byte.is_ascii_graphic())
            ),
            "--cluster-secret needs {SHORTEST_SECRET} or more ASCII characters, without spaces. Try: openssl rand -hex 32"
        );
        Ok(secret)
    }

    pub fn cluster(&self, sandbox: Option<bool>) -> Result<rpc::Cluster> {
        let secret = self.cluster_secret()?.context("calls between processes need --cluster-secret")?;
        Ok(rpc::Cluster { secret: secret.into(), sandbox })
    }
}

impl Serve {
    pub fn is_sandbox(&self) -> bool {
        self.sandbox || self.demo
    }

    fn runs(&self, name: &str) -> bool {
        self.service.is_empty() || self.service.iter().any(|chosen| chosen == name)
    }

    pub fn runs_gateway(&self) -> bool {
        self.runs(GATEWAY)
    }

    pub fn hosted(&self) -> Vec<Service> {
        Service::ALL.into_iter().filter(|service| self.runs(service.name())).collect()
    }

    pub fn process_name(&self) -> String {
        std::iter::once("suanpan")
            .chain(self.service.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join("-")
    }

    /// Refuses the mixes that cannot work.
    pub fn check(&self) -> Result<()> {
        ensure!(self.clock_file.is_none() || self.is_sandbox(), "--clock-file needs --sandbox");
        // Not left to the parser, which would overlook a value from the configuration file.
        ensure!(
            self.grpc_certificate.is_some() == self.grpc_key.is_some(),
            "give both --grpc-certificate and --grpc-key"
        );
        ensure!(self.smtp.is_some() == self.mail_from.is_some(), "give both --smtp and --mail-from");
        ensure!(self.smtp.is_none() || self.public_url.is_some(), "--smtp needs --public-url, for the links");
        let (hosted, has_database) = (self.hosted(), self.access.storage.database.is_some());
        if hosted.len() == Service::ALL.len() && self.runs_gateway() {
            ensure!(
                self.access.remote.is_empty(),
                "--remote needs --service, since this process runs everything"
            );
            return Ok(());
        }
        ensure!(
            has_database || hosted.is_empty(),
            "separate services need --database postgres://…; SQLite serves one process"
        );
        ensure!(self.broker.is_some(), "separate services need --broker amqp://…");
        ensure!(self.grpc_listen.is_some() || hosted.is_empty(), "separate services need --grpc-listen");
        Ok(())
    }
}

fn service_names() -> clap::builder::PossibleValuesParser {
    clap::builder::PossibleValuesParser::new([GATEWAY].into_iter().chain(Service::ALL.map(Service::name)))
}

fn remote(text: &str) -> Result<(Option<Service>, String)> {
    match text.split_once('=') {
        Some((name, url)) => Ok((Some(name.parse().map_err(anyhow::Error::msg)?), origin(url)?)),
        None => Ok((None, origin(text)?)),
    }
}

fn origin(text: &str) -> Result<String> {
    let url = Url::parse(text).context("give an address such as https://example.com")?;
    if !matches!(url.scheme(), "http" | "https") || url.path() != "/" || url.query().is_some() {
        bail!("give http:// or https:// and a host, without a path");
    }
    Ok(url.origin().ascii_serialization())
}

fn network(text: &str) -> Result<IpNet> {
    Ok(if text.contains('/') { text.parse()? } else { text.parse::<std::net::IpAddr>()?.into() })
}

fn read_file(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(path)
}
