//! Every option is also a `SUANPAN_*` variable and a key of an optional TOML file, in that order of precedence.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, builder::BoolishValueParser};

use super::Cli;

/// The values of options with these endings never appear in `--help`.
const SECRETS: &[&str] = &["word", "secret", "token", "key", "database", "broker", "smtp", "to"];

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
    let arg = arg.env(format!("SUANPAN_{}", name.to_uppercase())).hide_env(true);
    match arg.get_action() {
        ArgAction::SetTrue => arg.value_parser(BoolishValueParser::new()),
        _ => arg.hide_default_value(SECRETS.iter().any(|ending| name.ends_with(ending))),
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
        Some(value) => arg.default_value(plain(value)).required(false),
        None => arg,
    }))
}

fn has_option(command: &clap::Command, name: &str) -> bool {
    command.get_arguments().any(|arg| !arg.is_positional() && arg.get_id() == name)
        || command.get_subcommands().any(|subcommand| has_option(subcommand, name))
}
