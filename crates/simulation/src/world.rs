//! The shop under simulation, and what its people have been told.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::Result;
use bus::{Context, Workers};
use contracts::*;
use kernel::{Key, time::DAY};
use parking_lot::Mutex;
use store::{Store, params};
use suanpan::wiring;

use crate::{
    broker::Queues,
    carrier::Courier,
    chance::{Chance, Tally},
    network::{self, Network},
    provider::Bank,
};

pub const MEMBERS: [i64; 3] = [1, 2, 3];
pub const OPENING_POINTS: i64 = 900;
pub const COUPON_AMOUNT: i64 = 500;
pub const FLASH_PRICE: i64 = 333;
pub const FLASH_QUOTA: i64 = 5;
pub const FLASH_LIMIT: i64 = 3;
pub const FREIGHT: i64 = 600;
/// The price and the opening stock of each SKU. The first is in the flash sale.
pub const SHELF: [(i64, i64); 3] = [(1_999, 40), (701, 9), (4_550, 60)];

pub struct World {
    pub chance: Arc<Chance>,
    pub context: Context,
    /// Every call through these crosses the faulty network.
    pub services: Arc<Directory>,
    pub workers: Workers,
    pub queues: Mutex<Queues>,
    pub bank: Arc<Bank>,
    pub courier: Courier,
    pub sku_ids: Vec<i64>,
    pub coupon_id: i64,
    pub address_ids: BTreeMap<i64, i64>,
    pub told: Mutex<Told>,
    _hosted: Arc<Directory>,
}

/// What was sent to the shop, and what it answered.
#[derive(Default)]
pub struct Told {
    /// A basket's note is its position here.
    pub baskets: Vec<Basket>,
    /// Each order as some answer showed it.
    pub orders: Vec<Order>,
    pub cases: Vec<AfterSale>,
    pub payment_nos: Vec<i64>,
    pub accepted_payment_nos: BTreeSet<i64>,
    /// Members and days.
    pub visits: BTreeSet<(i64, i64)>,
}

impl World {
    pub async fn new(seed: u64) -> Result<Arc<Self>> {
        let chance = Arc::new(Chance::new(seed));
        let store = Store::in_memory(network::disk(chance.clone()))?;
        store.migrate(wiring::migrations(&Service::ALL)).await?;
        let (hosted, services) = (Arc::new(Directory::default()), Arc::new(Directory::default()));
        let network = Arc::new(Network { services: Arc::downgrade(&hosted), chance: chance.clone() });
        Service::ALL.into_iter().for_each(|service| services.provide_remote(service, network.clone()));

        let context =
            Context::new(store, chance.clock(), services.clone(), Service::ALL.into(), None).await?;
        let bank = Arc::new(Bank { chance: chance.clone(), trades: Mutex::default() });
        let courier = Courier { chance: chance.clone(), waybills: Arc::default() };
        let mut surroundings = wiring::Surroundings::bare(Key::new(b"simulated"))?;
        surroundings.providers.push(bank.clone());
        surroundings.carriers.push(Box::new(courier.clone()));
        let workers = wiring::host(&context, &hosted, surroundings).workers;

        let (sku_ids, coupon_id) = stock_the_shop(&services, chance.now()).await?;
        let mut address_ids = BTreeMap::new();
        for member_id in MEMBERS {
            address_ids.insert(member_id, enrol(&context, member_id).await?);
        }
        let (queues, told) = Default::default();
        let _hosted = hosted;
        Ok(Self {
            chance,
            context,
            services,
            workers,
            queues,
            bank,
            courier,
            sku_ids,
            coupon_id,
            address_ids,
            told,
            _hosted,
        }
        .into())
    }

    pub fn dismantle(&self) -> Tally {
        std::mem::take(&mut self.chance.tally.lock())
    }
}

async fn stock_the_shop(services: &Directory, now: i64) -> Result<(Vec<i64>, i64)> {
    let sku =
        |(price, stock): (i64, i64)| NewSku { code: price.to_string(), price, stock, ..NewSku::default() };
    let product = NewProduct { name: "Tea".into(), skus: SHELF.map(sku).into(), ..NewProduct::default() };
    let sku_ids: Vec<_> =
        services.catalogue().create_product(product).await?.skus.iter().map(|sku| sku.id).collect();
    let sale = FlashSale {
        sku_id: sku_ids[0],
        price: FLASH_PRICE,
        quota: FLASH_QUOTA,
        per_member: FLASH_LIMIT,
        starts_at: now,
        ends_at: now + 300 * DAY,
        ..FlashSale::default()
    };
    services.flash_sales().save_flash_sale(sale).await?;
    let freight = FreightTemplate {
        name: "Flat".into(),
        first_size: 1,
        step_size: 1,
        first_fee: FREIGHT,
        ..Default::default()
    };
    services.offers().save_freight_template(freight).await?;
    let coupon =
        Coupon { name: "Coupon".into(), amount: COUPON_AMOUNT, total: 5, per_member: 2, ..Coupon::default() };
    Ok((sku_ids, services.coupons().create_coupon(coupon).await?.id))
}

/// Returns the address's id. Registering would spend most of a seed's time on a password hash.
async fn enrol(context: &Context, member_id: i64) -> Result<i64> {
    let sql = "INSERT INTO members (id, login, password_hash, created_at) VALUES ($1, $2, '', 0)";
    context
        .write(
            move |tx| async move { tx.run(sql, params![member_id, format!("1380000000{member_id}")]).await },
        )
        .await?;
    context
        .services
        .points()
        .adjust_points(PointAdjustment { member_id, delta: OPENING_POINTS, reason: "Welcome".into() })
        .await?;
    let change = AddressChange { member_id, address_id: None, address: Some(address("浙江")) };
    Ok(context.services.addresses().save_address(change).await?.id)
}

pub fn address(province: &str) -> Address {
    let [name, phone, province, city, street] =
        ["收件人", "13800000000", province, "某市", "示例路"].map(String::from);
    Address { name, phone, province, city, street, ..Address::default() }
}
