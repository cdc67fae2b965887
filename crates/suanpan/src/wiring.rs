//! Puts the services together. This is the one place that knows which of them are here and which are elsewhere.

use std::sync::Arc;

use admin::AdminService;
use anyhow::{Result, ensure};
use bus::{Context, ServiceOperations, Workers};
use carriers::{Carrier, Local, Manual};
use cart::CartService;
use contracts::{Directory, Service};
use kernel::{Clock, Key};
use member::{Mailer, MemberService};
use order::OrderService;
use payments::{Provider, sandbox::Sandbox};
use printing::PrintingService;
use product::ProductService;
use promotion::PromotionService;
use records::RecordsService;
use shipping::ShippingService;
use store::Migrations;

use crate::{database, options::Access};

/// What services are told of the world outside.
pub struct Surroundings {
    pub key: Key,
    pub sandbox: bool,
    pub public_url: String,
    pub fonts: pdf::Fonts,
    pub mailer: Option<Mailer>,
    /// Besides the sandbox.
    pub providers: Vec<Arc<dyn Provider>>,
    /// Besides `local` and `manual`.
    pub carriers: Vec<Box<dyn Carrier>>,
}

impl Surroundings {
    /// A live shop that calls nobody.
    pub fn bare(key: Key) -> Result<Self> {
        let (public_url, mailer, providers, carriers) = Default::default();
        Ok(Self {
            key,
            sandbox: false,
            public_url,
            fonts: pdf::Fonts::new(None)?,
            mailer,
            providers,
            carriers,
        })
    }
}

pub struct Hosted {
    pub workers: Workers,
    pub admin: Option<AdminService>,
}

pub fn migrations(services: &[Service]) -> Vec<Migrations> {
    let own = services.iter().flat_map(|service| match service {
        Service::Member => vec![member::MIGRATIONS],
        Service::Product => vec![product::MIGRATIONS],
        Service::Cart => vec![cart::MIGRATIONS],
        Service::Promotion => vec![promotion::MIGRATIONS],
        Service::Order => vec![order::MIGRATIONS, payments::sandbox::MIGRATIONS],
        Service::Shipping => vec![shipping::MIGRATIONS],
        Service::Admin => vec![admin::MIGRATIONS],
        Service::Records => vec![records::MIGRATIONS],
        Service::Printing => vec![printing::MIGRATIONS],
    });
    [bus::MIGRATIONS].into_iter().chain(own).collect()
}

/// Builds the context's own services and enters them in a directory.
pub fn host(context: &Context, directory: &Directory, mut surroundings: Surroundings) -> Hosted {
    let mut hosted = Hosted { workers: Workers::new(context.clone()), admin: None };
    for &service in &context.hosted {
        directory
            .provide_operations(service, Arc::new(ServiceOperations { context: context.clone(), service }));
        let (context, workers) = (context.clone(), &mut hosted.workers);
        match service {
            Service::Member => {
                let (public_url, mailer) = (surroundings.public_url.clone(), surroundings.mailer.take());
                directory.provide_member(MemberService::new(context, public_url, mailer, workers).into());
            }
            Service::Product => directory.provide_product(ProductService::new(context, workers).into()),
            Service::Cart => directory.provide_cart(CartService::new(context, workers).into()),
            Service::Promotion => directory.provide_promotion(PromotionService::new(context, workers).into()),
            Service::Order => {
                let options = order_options(&context, &surroundings);
                directory.provide_order(OrderService::new(context, options, workers).into());
            }
            Service::Shipping => {
                let carriers = carriers(&context, &mut surroundings);
                directory.provide_shipping(ShippingService::new(context, carriers, workers).into());
            }
            Service::Records => directory.provide_records(RecordsService::new(context, workers).into()),
            Service::Printing => directory.provide_printing(PrintingService::new(context, workers).into()),
            Service::Admin => {
                directory
                    .provide_admin(hosted.admin.insert(AdminService::new(context, workers)).clone().into());
            }
        }
    }
    hosted
}

/// A directory in which every service but the `hosted` is at its `--remote` addresses.
pub fn directory(access: &Access, hosted: &[Service], sandbox: Option<bool>) -> Result<Arc<Directory>> {
    let directory = Directory::default();
    let named =
        |name| access.remote.iter().filter(move |remote| remote.0 == name).map(|remote| &*remote.1).collect();
    for service in Service::ALL.into_iter().filter(|service| !hosted.contains(service)) {
        let urls: Vec<_> =
            Some(named(Some(service))).filter(|urls: &Vec<_>| !urls.is_empty()).unwrap_or(named(None));
        ensure!(!urls.is_empty(), "say where {service} answers: --remote {service}=http://…");
        let client = rpc::Client::new(&urls, &access.cluster(sandbox)?, access.storage.ca_file.as_deref())?;
        directory.provide_remote(service, Arc::new(client));
    }
    Ok(directory.into())
}

/// The services for a command: a running split shop's, or else this process's own on the shop's database.
pub async fn reach(access: &Access) -> Result<Arc<Directory>> {
    if !access.remote.is_empty() {
        return directory(access, &[], None);
    }
    on_store(database::open_existing(&access.storage).await?).await
}

pub async fn on_store(store: store::Store) -> Result<Arc<Directory>> {
    let key = database::signing_key(&store).await?;
    let context = Context::new(store, Clock::System, Arc::default(), Service::ALL.into(), None).await?;
    host(&context, &context.services, Surroundings::bare(key)?);
    Ok(context.services.clone())
}

fn order_options(context: &Context, surroundings: &Surroundings) -> order::Options {
    let public_url = surroundings.public_url.clone();
    let sandbox = surroundings.sandbox.then(|| {
        let (store, clock, key) =
            (context.store.clone(), context.clock.clone(), surroundings.key.derive("sandbox"));
        Arc::new(Sandbox { store, clock, key, public_url: public_url.clone() })
    });
    let providers = sandbox
        .iter()
        .map(|sandbox| sandbox.clone() as Arc<dyn Provider>)
        .chain(surroundings.providers.iter().cloned())
        .collect();
    order::Options { providers, sandbox, public_url, fonts: surroundings.fonts.clone() }
}

fn carriers(context: &Context, surroundings: &mut Surroundings) -> Vec<Box<dyn Carrier>> {
    let local = Local { simulated_on: surroundings.sandbox.then(|| context.clock.clone()) };
    [Box::new(local) as Box<dyn Carrier>, Box::new(Manual)]
        .into_iter()
        .chain(surroundings.carriers.drain(..))
        .collect()
}
