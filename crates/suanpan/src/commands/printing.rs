//! `suanpan printing`

use std::{fmt::Write, process::ExitCode};

use anyhow::{Result, bail, ensure};
use clap::{Args, Subcommand};
use contracts::*;
use serde_json::json;

use super::{audit_log::logged, progress::spinner};
use crate::{options::Access, wiring};

#[derive(Subcommand)]
pub enum Printing {
    /// Read each source's feed to its end. Exits 1 if a source or a record failed
    Sync {
        /// Read the feed from its beginning
        #[arg(long)]
        start_over: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Make one order equal to its source's snapshot, and show the difference
    Resync {
        /// The order's BianHaoID
        external_order_id: String,
        /// Show the difference and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Try failed records and images again, from what was stored. Exits 1 if some still fail
    Retry {
        /// The failures' ids [default: all that are open]
        ids: Vec<i64>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Compare open orders with their snapshots. Exits 1 if some are left different or could not be checked
    Reconcile {
        /// Apply the differences [default: as each source is set]
        #[arg(long)]
        repair: bool,
        /// Only report them
        #[arg(long, conflicts_with = "repair")]
        report: bool,
        #[command(flatten)]
        scope: Scope,
    },
}

#[derive(Args)]
pub struct Scope {
    /// A source's name or id [default: all; resync needs it once there are two]
    #[arg(long, value_name = "SOURCE")]
    source: Option<String>,
    #[command(flatten)]
    access: Access,
}

pub async fn printing(work: Printing) -> Result<ExitCode> {
    let (Printing::Sync { scope, .. }
    | Printing::Resync { scope, .. }
    | Printing::Retry { scope, .. }
    | Printing::Reconcile { scope, .. }) = &work;
    let services = wiring::reach(&scope.access).await?;
    let mut sources = services.printing_sources().list_printing_sources(Empty {}).await?.items;
    ensure!(!sources.is_empty(), "there are no sources; add one in the console, under Printing");
    let names = sources
        .iter()
        .map(|source| format!("{} ({})", source.name, source.id))
        .collect::<Vec<_>>()
        .join(", ");
    if let Some(wanted) = &scope.source {
        sources.retain(|source| source.name == *wanted || source.id.to_string() == *wanted);
        ensure!(!sources.is_empty(), "there is no source {wanted:?}; there are: {names}");
    }
    let mut all_well = true;
    match work {
        Printing::Resync { external_order_id, dry_run, .. } => {
            let [source] = &sources[..] else { bail!("say which source with --source: {names}") };
            let detail = json!({"source": source.name, "external_order_id": external_order_id});
            let resync = resync(&services, source, external_order_id, dry_run);
            if dry_run { resync.await? } else { logged(&services, "printing resync", detail, resync).await? }
        }
        Printing::Retry { ids, scope } => {
            let detail = json!({"source": scope.source, "ids": ids});
            all_well = logged(&services, "printing retry", detail, retry(&services, &sources, ids)).await?;
        }
        Printing::Sync { start_over, .. } => {
            for source in &sources {
                let detail = json!({"source": source.name, "start_over": start_over});
                let sync = sync(&services, source, start_over);
                all_well &= told(source, logged(&services, "printing sync", detail, sync).await);
            }
        }
        Printing::Reconcile { repair, report, .. } => {
            let repair = (repair || report).then_some(repair);
            for source in &sources {
                let detail = json!({"source": source.name, "repair": repair});
                let reconcile = reconcile(&services, source, repair);
                all_well &= told(source, logged(&services, "printing reconcile", detail, reconcile).await);
            }
        }
    }
    Ok(if all_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// One source's failure does not stop the others.
fn told(source: &PrintingSource, outcome: Result<bool>) -> bool {
    outcome.inspect_err(|error| eprintln!("{}: {error}", source.name)).unwrap_or(false)
}

async fn resync(
    services: &Directory,
    source: &PrintingSource,
    external_order_id: String,
    dry_run: bool,
) -> Result<()> {
    let actor = "command".into();
    let request =
        ResyncRequest { source_id: source.id, external_order_id, actor, dry_run, fingerprint: None };
    let difference = services.printing_sync().resync_order(request).await?;
    println!("{}{}", describe(&difference), if dry_run { "Nothing was changed." } else { "Applied." });
    Ok(())
}

async fn sync(services: &Directory, source: &PrintingSource, start_over: bool) -> Result<bool> {
    let (name, spinner) = (&source.name, spinner(source.name.clone()));
    let progress = |total: &PollReport| spinner.set_message(format!("{name}: {} records read", total.read));
    let PollReport { read, added, updated, removed, failed, unsettled, .. } =
        services.sync_source(PollRequest { source_id: source.id, start_over }, progress).await?;
    spinner.finish_and_clear();
    println!("{name}: read {read}, added {added}, updated {updated}, removed {removed}, failed {failed}.");
    if unsettled > 0 {
        println!("{name}: orders whose snapshot could not be used: {unsettled}. The console says why.");
    }
    Ok(failed + unsettled == 0)
}

async fn reconcile(services: &Directory, source: &PrintingSource, repair: Option<bool>) -> Result<bool> {
    let (name, spinner) = (&source.name, spinner(source.name.clone()));
    let (mut checked, mut drifted, mut problems) = (0, 0, 0);
    let progress = |turn: &ReconcileReport| {
        (checked, drifted, problems) =
            (checked + turn.checked, drifted + turn.drifted.len(), problems + turn.problems.len());
        spinner.set_message(format!("{name}: {checked} orders checked"));
        spinner.suspend(|| {
            turn.drifted.iter().for_each(|difference| print!("{}", describe(difference)));
            for ReconcileProblem { external_order_id, reason } in &turn.problems {
                println!("{external_order_id}: {}", reason.as_ref().map_or("", |reason| &reason.en));
            }
        });
    };
    let request = ReconcileRequest { source_id: source.id, repair, started_at: None };
    let repaired = services.reconcile_source(request, progress).await?.repaired;
    spinner.finish_and_clear();
    let verb = if repaired { "repaired" } else { "drifted" };
    println!("{name}: checked {checked}, {verb} {drifted}, not comparable {problems}.");
    Ok(problems == 0 && (repaired || drifted == 0))
}

async fn retry(services: &Directory, sources: &[PrintingSource], mut ids: Vec<i64>) -> Result<bool> {
    for source in if ids.is_empty() { sources } else { &[] } {
        let mut query =
            PrintingFailureQuery { source_id: Some(source.id), cursor: Some(i64::MAX), limit: None };
        while query.cursor.is_some() {
            let page = services.printing_sync().list_printing_failures(query).await?;
            ids.extend(
                page.items
                    .iter()
                    .filter(|failure| failure.kind() != FailureKind::Page)
                    .map(|failure| failure.id),
            );
            query.cursor = page.next_cursor;
        }
    }
    let mut open = 0;
    for &id in &ids {
        let failure = services.printing_sync().retry_printing_failure(Ref { id }).await?;
        let record = failure.external_record_id.map_or("without an ID".into(), |id| id.to_string());
        let is_open = failure.status() == FailureStatus::Open;
        let outcome =
            failure.reason.as_ref().filter(|_| is_open).map_or(failure.status().name(), |reason| &reason.en);
        println!(
            "{id}: {} {record} of {}: {outcome}",
            failure.kind().name(),
            failure.external_order_id.as_deref().unwrap_or("no order")
        );
        open += usize::from(is_open);
    }
    println!("Retried: {}. Still failing: {open}.", ids.len());
    Ok(open == 0)
}

/// A source's text is quoted, so none of it can act on the terminal.
fn describe(difference: &OrderDifference) -> String {
    let OrderDifference { external_order_id, added, updated, removed, .. } = difference;
    if difference.is_empty() {
        return format!("{external_order_id}: no difference.\n");
    }
    let mut text = format!(
        "{external_order_id}: add {}, update {}, remove {}\n",
        added.len(),
        updated.len(),
        removed.len()
    );
    let mut line = |line: String| _ = writeln!(text, "{line}");
    let change = |change: &FieldChange| {
        format!("{}: {:?} -> {:?}", change.field.escape_debug(), change.before, change.after)
    };
    difference.header.iter().for_each(|field| line(format!("  {}", change(field))));
    for job in &difference.jobs {
        let (sign, remark) = match job.kind() {
            JobChangeKind::Added => ('+', ""),
            JobChangeKind::Updated => ('~', ""),
            JobChangeKind::Removed => ('-', ""),
            JobChangeKind::Failed => ('!', " (cannot be applied)"),
        };
        let begun = if job.started { " (production has begun)" } else { "" };
        line(format!("  {sign} {} {}{remark}{begun}", job.external_record_id, job.summary.escape_debug()));
        job.fields.iter().for_each(|field| line(format!("      {}", change(field))));
    }
    if difference.undescribed() > 0 {
        line(format!("  … and {} more", difference.undescribed()));
    }
    text
}
