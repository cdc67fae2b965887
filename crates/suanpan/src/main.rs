//! Reads the command line, and runs the command.

use std::process::ExitCode;

use suanpan::{
    commands,
    options::{self, Command, LogFormat},
    serve,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("suanpan: {error:#}");
        // 1 is kept for "the books do not balance".
        ExitCode::from(2)
    })
}

fn run() -> anyhow::Result<ExitCode> {
    let cli = options::parse()?;
    let serving = if let Command::Serve(options) = &cli.command { Some(options) } else { None };
    let _telemetry = telemetry::start(telemetry::Options {
        filter: &cli.log,
        json: cli.log_format == LogFormat::Json,
        collector: serving.and_then(|options| options.otlp_endpoint.as_deref()),
        process_name: serving.map(|options| options.process_name()).unwrap_or_default(),
    })?;
    tokio::runtime::Runtime::new()?.block_on(async {
        match cli.command {
            Command::Serve(options) => serve::run(*options).await?,
            Command::Audit(access) => return commands::audit(&access).await,
            Command::Backup { file, storage } => commands::backup(&storage, &file).await?,
            Command::Restore { file, storage } => commands::restore(&storage, &file).await?,
            Command::Copy { to, storage } => commands::copy(&storage, &to).await?,
            Command::Import(command) => return commands::import(command).await,
            Command::ResetPassword { login, access } => commands::reset_password(&access, login).await?,
            Command::Completions { shell } => commands::completions(shell)?,
            Command::Records(command) => commands::records(command).await?,
            Command::Printing(command) => return commands::printing(command).await,
            Command::LeaveBroker { storage, broker } => commands::leave_broker(&storage, &broker).await?,
        }
        Ok(ExitCode::SUCCESS)
    })
}
