//! The command line. Every option is also a `SUANPAN_*` variable and a key of an optional TOML file,
//! and they take precedence in that order.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result, bail};
use clap::{
    Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, builder::BoolishValueParser,
};
use url::Url;

/// Their values never appear in `--help`.
const SECRETS: &[&str] = &["admin_password", "database"];

/// A commerce engine whose books always balance.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// A TOML file whose keys are the names of options
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// What to log: a level, or filters such as `warn,suanpan_order=debug`
    #[arg(long, global = true, default_value = "info", value_name = "FILTER")]
    pub log: String,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the shop
    Serve(Serve),
    /// Prove that the books balance: exits 0 if they do, 1 if not. Safe beside a running server
    Audit(Storage),
}

/// Where a shop's data is.
#[derive(Args, Clone)]
pub struct Storage {
    /// The folder for the SQLite file and the signing key [default: suanpan-data, or suanpan-demo with --demo]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Keep the data in PostgreSQL instead: postgres://user:password@host/name
    #[arg(long, value_name = "URL")]
    pub database: Option<String>,
    /// The most connections to PostgreSQL from this process
    #[arg(long, default_value_t = 16, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(2..))]
    pub database_connections: u16,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub storage: Storage,
    /// The address for HTTP
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    pub listen: SocketAddr,
    /// The address that buyers and providers reach, such as https://shop.example.com
    #[arg(long, value_name = "URL", value_parser = origin)]
    pub public_url: Option<String>,
    /// Trade in play money. A database is sandbox or live for good
    #[arg(long)]
    pub sandbox: bool,
    /// --sandbox, with a sample catalogue if the shop is empty
    #[arg(long)]
    pub demo: bool,
    /// The first password of the staff login `admin` [default: a random one, printed once]
    #[arg(long, value_name = "PASSWORD")]
    pub admin_password: Option<String>,
    /// Sandbox only: add the seconds written in this file to the time, to try deadlines without waiting
    #[arg(long, value_name = "FILE")]
    pub clock_file: Option<PathBuf>,
}

fn origin(text: &str) -> Result<String> {
    let url = Url::parse(text)?;
    if !matches!(url.scheme(), "http" | "https") || url.path() != "/" || url.query().is_some() {
        bail!("give a scheme and a host, without a path");
    }
    Ok(url.origin().ascii_serialization())
}

pub fn parse() -> Result<Cli> {
    let command = every_option(Cli::command(), &with_variable);
    let file = command.clone().ignore_errors(true).get_matches().get_one::<PathBuf>("config").cloned();
    let command = match file {
        Some(file) => with_file(command, &file).with_context(|| file.display().to_string())?,
        None => command,
    };
    Ok(Cli::from_arg_matches(&command.get_matches())?)
}

fn every_option(command: clap::Command, change: &impl Fn(Arg) -> Arg) -> clap::Command {
    command
        .mut_args(|arg| if arg.is_positional() { arg } else { change(arg) })
        .mut_subcommands(|subcommand| every_option(subcommand, change))
}

fn with_variable(arg: Arg) -> Arg {
    let name = arg.get_id().to_string();
    let arg = arg.env(format!("SUANPAN_{}", name.to_uppercase())).hide_env_values(true);
    match arg.get_action() {
        ArgAction::SetTrue => arg.value_parser(BoolishValueParser::new()),
        _ => arg.hide_default_value(SECRETS.contains(&name.as_str())),
    }
}

/// The file's values become the options' defaults.
fn with_file(command: clap::Command, file: &PathBuf) -> Result<clap::Command> {
    // The parser's own report quotes the line, which may hold a secret.
    let text = std::fs::read_to_string(file)?;
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        anyhow::anyhow!("line {line}: {}", error.message())
    })?;
    let table: toml::Table = table.into_iter().map(|(key, value)| (key.replace('-', "_"), value)).collect();
    if let Some(unknown) = table.keys().find(|key| !has_option(&command, key)) {
        bail!("there is no option {unknown:?}");
    }
    let plain = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    Ok(every_option(command, &|arg| match table.get(arg.get_id().as_str()) {
        Some(toml::Value::Array(values)) => arg.default_values(values.iter().map(plain)),
        Some(value) => arg.default_value(plain(value)),
        None => arg,
    }))
}

fn has_option(command: &clap::Command, name: &str) -> bool {
    command.get_arguments().any(|arg| arg.get_id() == name)
        || command.get_subcommands().any(|subcommand| has_option(subcommand, name))
}
