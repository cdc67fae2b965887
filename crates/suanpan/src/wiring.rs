//! Puts the services together. This is the one place that knows which store and which providers they get.

use std::sync::Arc;

use admin::AdminService;
use anyhow::{Context as _, Result};
use bus::{Context, ServiceOperations, Workers};
use carriers::{Carrier, Local, Manual};
use contracts::{Directory, Service};
use kernel::{Clock, Ids, Key};
use payments::{Provider, sandbox::Sandbox};
use store::{Migrations, Store};

use crate::{data_folder::DataFolder, options::Storage};

pub struct Surroundings {
    pub clock: Clock,
    pub key: Key,
    pub sandbox: bool,
    pub public_url: String,
}

pub struct Shop {
    pub context: Context,
    pub workers: Workers,
    pub admin: AdminService,
}

pub fn open_store(storage: &Storage, folder: &DataFolder) -> Result<Store> {
    match &storage.database {
        Some(url) => Ok(Store::postgres(url, storage.database_connections.into())?),
        None => Store::sqlite(&folder.database())
            .with_context(|| format!("opening {}", folder.database().display())),
    }
}

pub fn migrations() -> Vec<Migrations> {
    vec![
        bus::MIGRATIONS,
        member::MIGRATIONS,
        product::MIGRATIONS,
        cart::MIGRATIONS,
        order::MIGRATIONS,
        payments::sandbox::MIGRATIONS,
        shipping::MIGRATIONS,
        admin::MIGRATIONS,
    ]
}

pub async fn assemble(store: Store, surroundings: &Surroundings) -> Result<Shop> {
    let (clock, services) = (surroundings.clock.clone(), Arc::new(Directory::default()));
    let ids = Ids::new(clock.clone(), store.process_number().await?);
    let context = Context::new(store, clock, ids, services.clone());
    let mut workers = Workers::new(context.clone());

    services.provide_member(Arc::new(member::MemberService::new(context.clone(), &mut workers)));
    services.provide_product(Arc::new(product::ProductService::new(context.clone(), &mut workers)));
    services.provide_cart(Arc::new(cart::CartService::new(context.clone(), &mut workers)));
    let options = order_options(&context, surroundings);
    services.provide_order(Arc::new(order::OrderService::new(context.clone(), options, &mut workers)));
    let carriers = carriers(surroundings);
    services.provide_shipping(Arc::new(shipping::ShippingService::new(
        context.clone(),
        carriers,
        &mut workers,
    )));
    let admin = AdminService::new(context.clone(), &mut workers);
    services.provide_admin(Arc::new(admin.clone()));
    for service in Service::ALL {
        services
            .provide_operations(service, Arc::new(ServiceOperations { context: context.clone(), service }));
    }
    Ok(Shop { context, workers, admin })
}

fn order_options(context: &Context, surroundings: &Surroundings) -> order::Options {
    let public_url = surroundings.public_url.clone();
    let sandbox = surroundings.sandbox.then(|| {
        let (store, clock, key) =
            (context.store.clone(), context.clock.clone(), surroundings.key.derive("sandbox"));
        Arc::new(Sandbox { store, clock, key, public_url: public_url.clone() })
    });
    let providers = sandbox.iter().map(|sandbox| sandbox.clone() as Arc<dyn Provider>).collect();
    order::Options { providers, sandbox, public_url }
}

fn carriers(surroundings: &Surroundings) -> Vec<Box<dyn Carrier>> {
    vec![
        Box::new(Local { simulated_on: surroundings.sandbox.then(|| surroundings.clock.clone()) }),
        Box::new(Manual),
    ]
}
