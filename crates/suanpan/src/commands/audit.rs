//! `suanpan audit`

use std::process::ExitCode;

use anyhow::Result;
use contracts::Empty;

use crate::{options::Access, wiring};

pub async fn audit(access: &Access) -> Result<ExitCode> {
    let report = wiring::reach(access).await?.auditor().audit(Empty {}).await?;
    for problem in &report.problems {
        println!("{}: {}: {}", problem.kind, problem.subject, problem.detail);
    }
    match report.problems.len() {
        0 => println!("The books balance. Pending: {}.", report.pending),
        count => println!("The books do not balance. Problems: {count}. Pending: {}.", report.pending),
    }
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
