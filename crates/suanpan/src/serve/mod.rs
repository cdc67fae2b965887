//! `suanpan serve`: start, answer until told to stop, then finish what has begun.

mod connections;
mod http;
mod running;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use admin::AdminService;
use anyhow::{Context as _, Result};
use bus::{Broker, Context};
use contracts::{Service, topics::Publisher};
use gateway::Gateway;
use kernel::{Clock, Key};
use running::Running;
use tokio::net::TcpListener;

use crate::{
    accounts::Accounts,
    commands,
    data_folder::DataFolder,
    database,
    demo::{self, Demo},
    options::Serve,
    wiring::{self, Surroundings},
};

pub async fn run(options: Serve) -> Result<()> {
    options.check()?;
    let Accounts { providers, carriers } = Accounts::new(&options)?;
    let (access, hosted, sandbox) = (&options.access, options.hosted(), options.is_sandbox());
    let clock = options.clock_file.as_deref().map_or(Clock::System, |file| Clock::Shifted(file.into()));
    let services = wiring::directory(access, &hosted, Some(sandbox))?;
    let broker =
        options.broker.as_ref().map(|url| Broker::new(url, access.storage.ca_file.clone())).transpose()?;
    let extra_font =
        options.invoice_font.as_ref().map(std::fs::read).transpose().context("--invoice-font")?;
    let fonts = pdf::Fonts::new(extra_font).context("--invoice-font")?;
    let mail = options.smtp.as_ref().zip(options.mail_from.as_ref());
    let mailer = mail.map(|(url, from)| member::Mailer::new(url, from)).transpose().context("--smtp")?;
    let folder = DataFolder::new(access.storage.data.as_deref(), options.demo);
    let is_on_sqlite = access.storage.database.is_none() && !hosted.is_empty();
    let _claim = is_on_sqlite.then(|| folder.claim_for_one_server()).transpose()?;
    // Before anything is created, so that a taken port does not cost the password that is printed once.
    let listener = bind(options.listen).await?;
    let grpc_listener = bind_if(options.grpc_listen).await?;
    let metrics_listener = bind_if(options.metrics_listen).await?;
    let address = options.public_url.clone().unwrap_or(format!("http://{}", listener.local_addr()?));

    let mut context = None;
    if !hosted.is_empty() {
        let store = database::open_to_serve(&options, &folder).await?;
        context =
            Some(Context::new(store, clock.clone(), services.clone(), hosted.clone(), broker.clone()).await?);
    }
    let key = match (access.cluster_secret()?, &context) {
        (Some(secret), _) => Key::new(secret.as_bytes()),
        (None, context) => {
            database::signing_key(&context.as_ref().context("give --cluster-secret")?.store).await?
        }
    };
    let password = options.admin_password.clone().unwrap_or_else(commands::random_password);
    let demo = options.demo.then_some(Demo { password, listener: listener.local_addr()? });
    let mut is_new_demo = false;
    let running = Running::new()?;
    connections::allow_enough_open_files();
    let clients = connections::Clients {
        patience: Duration::from_secs(options.client_timeout.into()),
        trusted_proxies: options.trusted_proxy.as_slice().into(),
    };
    if let Some(listener) = metrics_listener {
        clients.serve(&running, listener, http::metrics(context.clone())?);
    }
    if let Some(context) = &context {
        if let Some(demo) = demo.as_ref().filter(|_| hosted.len() == Service::ALL.len()) {
            is_new_demo = demo.fill_store(context, key.clone()).await.context("--demo")?;
        }
        let public_url = options.public_url.clone().unwrap_or_default();
        let surroundings =
            Surroundings { key: key.clone(), sandbox, public_url, fonts, mailer, providers, carriers };
        let here = wiring::host(context, &services, surroundings);
        if let Some(admin) = here.admin {
            create_first_staff(&admin, options.admin_password.as_deref()).await?;
        }
        here.workers.start(&running.tasks, &running.stop);
    }
    if let Some(listener) = grpc_listener {
        let pair = options.grpc_certificate.clone().zip(options.grpc_key.clone());
        let identity = pair.map(|(certificates, key)| rpc::ServerIdentity { certificates, key });
        let cluster = access.cluster(Some(sandbox))?;
        let server = rpc::Server { services: services.clone(), hosted: hosted.clone(), cluster, identity };
        running
            .tasks
            .spawn(server.serve(listener, running.stop.clone().cancelled_owned()).await.context("gRPC")?);
    }

    let mut router = http::health(context.clone());
    if options.runs_gateway() {
        if let Some(demo) = demo.as_ref().filter(|_| hosted.len() < Service::ALL.len()) {
            is_new_demo =
                database::patiently("the other services", || demo.fill(&services, clock.now())).await?;
        }
        if let Some(demo) = demo.filter(|_| is_new_demo && options.admin_password.is_none()) {
            println!("Sample buyer: {}   Password: {}   (shown only this once)", demo::BUYER, demo.password);
        }
        let publisher: Arc<dyn Publisher> =
            match context.clone().filter(|_| hosted.contains(&Service::Member)) {
                Some(context) => Arc::new(context),
                None => Arc::new(broker.context("give --broker")?),
            };
        let gateway = Gateway::new(gateway::Options { services, publisher, clock, key, sandbox })?;
        router = router.merge(http::shop(gateway, &address));
        say_where(&address, sandbox);
    } else {
        tracing::info!(services = ?hosted, "answering");
    }
    clients.serve(&running, listener, router);
    // An idle shop would otherwise keep what starting has freed.
    mimalloc::collect(true);

    running.until_stopped().await;
    if let Some(context) = context {
        context.store.close().await;
    }
    Ok(())
}

async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("listening on {address}"))
}

async fn bind_if(address: Option<SocketAddr>) -> Result<Option<TcpListener>> {
    let Some(address) = address else { return Ok(None) };
    bind(address).await.map(Some)
}

async fn create_first_staff(admin: &AdminService, chosen: Option<&str>) -> Result<()> {
    let password = chosen.map_or_else(commands::random_password, Into::into);
    if admin.create_first_staff(password.clone()).await.context("the first staff password")?
        && chosen.is_none()
    {
        commands::show_once(admin::FIRST_LOGIN, &password);
    }
    Ok(())
}

fn say_where(address: &str, sandbox: bool) {
    println!("Suanpan is open{}.", if sandbox { ", with play money" } else { "" });
    println!("  Storefront  {address}/");
    println!("  Console     {address}/admin   (log in as {})", admin::FIRST_LOGIN);
    println!("  API         {address}/docs");
}
