//! A large shop, filled through the real services in this process, and how long its lists and pages take.

use std::{path::Path, time::Instant};

use bus::Context;
use contracts::*;
use futures_util::{StreamExt, TryStreamExt, stream};
use kernel::{Clock, Key, Result};
use rand::{RngExt, seq::IndexedRandom};
use store::params;
use suanpan::wiring::{self, Surroundings};
use testkit::{Client, Fields, PASSWORD, Shop, Value, json};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::measure::median_ms;

const AT_ONCE: usize = 512;
const SKUS_IN_A_PRODUCT: i64 = 4;
const PRICE: i64 = 2_500;

/// A tenth as many SKUs and members as orders. Every hundredth order is refunded in part, and every tenth shipped.
pub fn fill(shop: &Shop, orders: i64, kept: Option<&Path>) {
    std::fs::create_dir_all(shop.folder().join("data")).unwrap();
    let file = shop.folder().join("data/suanpan.db");
    if let Some(kept) = kept.filter(|kept| kept.exists()) {
        std::fs::copy(kept, &file).unwrap();
        // Or the first checkpoint would wait for the whole copy to reach the disk.
        return std::fs::File::open(file).unwrap().sync_all().unwrap();
    }
    let store = || shop.database("order").open();
    let runtime = || tokio::runtime::Runtime::new().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| runtime().block_on(fill_store(store(), orders)).unwrap()).join().unwrap()
    });
    if let Some(kept) = kept {
        std::fs::copy(file, kept).unwrap();
    }
}

async fn fill_store(store: store::Store, orders: i64) -> anyhow::Result<()> {
    store.migrate(wiring::migrations(&Service::ALL)).await?;
    let context = Context::new(store, Clock::System, Default::default(), Service::ALL.into(), None).await?;
    let surroundings = Surroundings { sandbox: true, ..Surroundings::bare(Key::new(b"for filling"))? };
    let (tasks, stop) = (TaskTracker::new(), CancellationToken::new());
    wiring::host(&context, &context.services, surroundings).workers.start(&tasks, &stop);

    let hash = kernel::password::hash(PASSWORD.into()).await?;
    let sku_ids =
        many(orders / 10 / SKUS_IN_A_PRODUCT, |number| product(context.clone(), number)).await?.concat();
    let members = many(orders / 10, |number| member(context.clone(), number, hash.clone())).await?;
    let pick = |number| {
        let units = |sku_id: &i64| Units { sku_id: *sku_id, quantity: 1 };
        let (member_id, address_id) = members[rand::rng().random_range(0..members.len())];
        let items = sku_ids.sample(&mut rand::rng(), 2).map(units).collect();
        let (expected_payable, idempotency_key) = (Some(2 * PRICE), format!("{number}"));
        order(
            context.clone(),
            number,
            Basket { member_id, address_id, items, expected_payable, idempotency_key, ..Basket::default() },
        )
    };
    many(orders, pick).await?;
    for service in Service::ALL.into_iter().cycle().take(3 * Service::ALL.len()) {
        while context.services.operations(service).get_backlog(Empty {}).await?.messages > 0 {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    }
    stop.cancel();
    context.store.close().await;
    Ok(())
}

async fn many<T: Send + 'static, F>(count: i64, make: impl Fn(i64) -> F) -> Result<Vec<T>>
where
    F: Future<Output = Result<T>> + Send + 'static,
{
    stream::iter(0..count)
        .map(|number| kernel::to_the_end(make(number)))
        .buffer_unordered(AT_ONCE)
        .try_collect()
        .await
}

async fn product(context: Context, number: i64) -> Result<Vec<i64>> {
    let sku = |size| NewSku {
        code: format!("L{number}-{size}"),
        price: PRICE,
        stock: 1_000_000,
        ..NewSku::default()
    };
    let name = format!("{} {number}", ["龙井茶 Green tea", "紫砂壶 Teapot", "折扇 Fan"][number as usize % 3]);
    let product =
        NewProduct { name, skus: (0..SKUS_IN_A_PRODUCT).map(sku).collect(), ..NewProduct::default() };
    Ok(context.services.catalogue().create_product(product).await?.skus.iter().map(|sku| sku.id).collect())
}

/// Returns the member's id and address. All share one password hash, since making each would take half an hour.
async fn member(context: Context, number: i64, hash: String) -> Result<(i64, i64)> {
    let (sql, member_id) = (
        "INSERT INTO members (id, login, password_hash, created_at) VALUES ($1, $2, $3, $4)",
        context.ids.next(),
    );
    context
        .write(move |tx| async move { tx.run(sql, params![member_id, login(number), hash, tx.now]).await })
        .await?;
    let address = Some(from_json(testkit::Member::address("浙江省").to_string().as_bytes())?);
    let saved = context
        .services
        .addresses()
        .save_address(AddressChange { member_id, address_id: None, address })
        .await?;
    Ok((member_id, saved.id))
}

fn login(number: i64) -> String {
    format!("member{number}@example.com")
}

async fn order(context: Context, number: i64, basket: Basket) -> Result<()> {
    let (services, staff) = (&context.services, String::from("admin"));
    let Order { order_no, member_id, .. } = services.checkout().submit(basket).await?;
    let prepared = services
        .payments()
        .prepare_payment(NewPayment { order_no, member_id, method: "sandbox".into() })
        .await?;
    services
        .sandbox()
        .pay_in_sandbox(SandboxPayment { payment_no: prepared.payment_no, ..Default::default() })
        .await?;
    if number % 100 == 1 {
        let (lines, reason) = (vec![LineUnits { line_id: 1, quantity: 1 }], "Out of stock".into());
        let case = NewAfterSale { order_no, staff: Some(staff), lines, reason, ..Default::default() };
        services.after_sales().create_after_sale(case).await?;
    } else if number % 10 == 0 {
        let shipment = NewShipment {
            order_no,
            staff,
            carrier: "manual".into(),
            tracking_no: Some(number.to_string()),
            carrier_name: None,
        };
        services.shipments().ship(shipment).await?;
    }
    Ok(())
}

/// The median milliseconds of every list, search and detail, at the start of each list and near its end.
pub async fn reads(shop: &Shop) -> Value {
    let session = async |client: &Client, login: &str| {
        client
            .post("/auth/login", json!({"login": login, "password": PASSWORD}))
            .await
            .ok()
            .text("token")
            .to_owned()
    };
    let (member, staff) = (session(&shop.api, &login(0)).await, session(&shop.staff, "admin").await);
    let pages = shop.http.with_header("cookie", &format!("member_token={member}; staff_token={staff}"));
    let (member, staff) = (pages.with_token(&member), pages.with_token(&staff));
    let id = async |service, sql: &str| shop.database(service).rows::<i64>(sql).await[0];
    let deep = id("order", "SELECT order_no FROM orders ORDER BY order_no LIMIT 1 OFFSET 100").await;
    let deep_product = id("product", "SELECT id FROM products ORDER BY id LIMIT 1 OFFSET 100").await;
    let deep_member = id("member", "SELECT id FROM members ORDER BY id LIMIT 1 OFFSET 100").await;
    let mut paths = vec![
        format!("/api/v1/admin/orders?cursor={deep}"),
        format!("/api/v1/admin/orders?status=shipped&cursor={deep}"),
        format!("/api/v1/admin/orders/{deep}"),
        format!("/api/v1/admin/members?cursor={deep_member}"),
        format!("/api/v1/products?cursor={deep_product}"),
        format!("/admin/orders?cursor={deep}"),
        format!("/admin/orders/{deep}"),
        format!("/admin/members/{deep_member}"),
        format!("/admin/products/{deep_product}"),
    ];
    paths.extend(FIXED_PATHS.iter().map(ToString::to_string));
    let document = shop.http.get("/openapi.json").await.ok();
    let lists = document["paths"].as_object().unwrap().iter().filter(|(path, item)| {
        !item["get"].is_null()
            && !["{", "/audit", "export", "/records"].iter().any(|skipped| path.contains(skipped))
    });
    paths.extend(lists.map(|(path, _)| path.clone()));

    let mut medians = serde_json::Map::new();
    for path in paths {
        let client = if path.contains("/admin") { &staff } else { &member };
        let median = median_ms(21, async || {
            let reply = client.get(&path).await;
            assert_eq!(reply.status, 200, "{path}");
        });
        medians.insert(path.clone(), median.await.into());
    }
    let started = Instant::now();
    shop.balanced().await;
    json!({"workload": "reads", "median_ms": medians, "audit_seconds": started.elapsed().as_secs()})
}

const FIXED_PATHS: &[&str] = &[
    "/",
    "/products",
    "/products?q=%E8%8C%B6",
    "/products?q=nothing",
    "/orders",
    "/admin",
    "/admin/orders",
    "/admin/orders?status=closed",
    "/admin/orders?q=member7%40example.com",
    "/admin/members",
    "/admin/products",
    "/admin/after-sales",
    "/admin/orders?q=nobody",
    "/admin/orders?through=2020-01-01",
    "/admin/refunds",
    "/admin/stock",
    "/admin/stock?low=yes",
    "/admin/books/orders?book=shop",
    "/admin/log",
    "/account/points",
    "/cart",
];
