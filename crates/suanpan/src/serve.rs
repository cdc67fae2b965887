//! `suanpan serve`: start, answer until told to stop, then finish what has begun.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use axum::{Router, extract::State, response::IntoResponse, routing::get, serve::ListenerExt};
use gateway::{Gateway, Problem};
use kernel::{Clock, Error};
use rand::distr::{Alphanumeric, SampleString};
use store::Store;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower_http::catch_panic::CatchPanicLayer;

use crate::{
    data_folder::DataFolder,
    demo,
    options::Serve,
    wiring::{self, Shop, Surroundings},
};

const LONGEST_SHUTDOWN: Duration = Duration::from_secs(20);

pub async fn run(options: Serve) -> Result<()> {
    let sandbox = options.sandbox || options.demo;
    let clock = match &options.clock_file {
        Some(_) if !sandbox => bail!("--clock-file needs --sandbox"),
        Some(file) => Clock::Shifted(file.as_path().into()),
        None => Clock::System,
    };
    let folder = DataFolder::new(options.storage.data.as_deref(), options.demo);
    folder.create()?;
    let _claim = options.storage.database.is_none().then(|| folder.claim_for_one_server()).transpose()?;
    // Before anything is created, so that a taken port does not cost the password that is printed once.
    let listener = TcpListener::bind(options.listen)
        .await
        .with_context(|| format!("listening on {}", options.listen))?;
    let address = options.public_url.clone().unwrap_or(format!("http://{}", listener.local_addr()?));

    let store = wiring::open_store(&options.storage, &folder)?;
    store.migrate(wiring::migrations()).await?;
    check_stamp(&store, sandbox).await?;
    let public_url = options.public_url.unwrap_or_default();
    let surroundings = Surroundings { clock: clock.clone(), key: folder.key()?, sandbox, public_url };
    let Shop { context, workers, admin } = wiring::assemble(store.clone(), &surroundings).await?;

    let generated = Alphanumeric.sample_string(&mut rand::rng(), 20);
    let password = options.admin_password.clone().unwrap_or(generated.clone());
    let is_first_start = admin.create_first_staff(password).await.context("the first staff password")?;
    let login = admin::FIRST_LOGIN;
    if is_first_start && options.admin_password.is_none() {
        println!("Staff login: {login}   Password: {generated}   (shown only this once)");
    }
    if options.demo {
        demo::fill(&context.services).await?;
    }

    let (services, key) = (context.services.clone(), surroundings.key);
    let gateway =
        Gateway::new(gateway::Options { services, publisher: Arc::new(context), clock, key, sandbox })?;
    let router = gateway
        .router()
        .merge(web::router(gateway, address.starts_with("https:")))
        .merge(health(store.clone()))
        .layer(CatchPanicLayer::custom(|_| Problem(Error::internal("a handler panicked")).into_response()));

    let (tasks, stop) = (TaskTracker::new(), CancellationToken::new());
    let asked_to_stop = stop_signal()?;
    workers.start(&tasks, &stop);
    println!("Suanpan is open{}.", if sandbox { ", with play money" } else { "" });
    println!(
        "  Storefront  {address}/\n  Console     {address}/admin   (log in as {login})\n  API         {address}/openapi.json"
    );

    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
    tasks.spawn(server.with_graceful_shutdown(stop.clone().cancelled_owned()).into_future());

    asked_to_stop.await;
    tracing::info!("stopping");
    stop.cancel();
    tasks.close();
    if tokio::time::timeout(LONGEST_SHUTDOWN, tasks.wait()).await.is_err() {
        tracing::warn!("some requests were still running");
    }
    store.close().await;
    Ok(())
}

/// Play money must never meet real goods.
async fn check_stamp(store: &Store, sandbox: bool) -> Result<()> {
    match (store.stamp("mode", if sandbox { "sandbox" } else { "live" }).await?.as_str(), sandbox) {
        ("sandbox", false) => {
            bail!("this database is a sandbox shop's. Add --sandbox, or go live with a new database")
        }
        ("live", true) => {
            bail!("this database is a live shop's. Leave out --sandbox and --demo, or use a new database")
        }
        _ => Ok(()),
    }
}

fn health(store: Store) -> Router {
    async fn ready(State(store): State<Store>) -> Result<&'static str, Problem> {
        store.one::<i64>("SELECT 1", Vec::new()).await.map_err(Error::unavailable)?;
        Ok("ready")
    }
    Router::new().route("/livez", get("alive")).route("/readyz", get(ready)).with_state(store)
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
