//! Faults on real processes under load. Whatever the shop acknowledged must be there afterwards, once.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use futures_util::future::join_all;
use rand::{RngExt, seq::IndexedRandom};
use testkit::{Client, Fields, Member, OwnServer, Setup, Shape, Shop, Signal, Value, json, unique, with};
use tokio::time::sleep;

const PRICE: i64 = 1_000;
const STOCK: i64 = 1_000_000_000;
const SHOPPERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    /// Long enough for the other processes to give up their connections to it.
    Freeze,
    FullDisk,
    PostgresCrash,
    PostgresConnectionsCut,
    BrokerCrash,
}

#[derive(Default)]
struct Acknowledged {
    orders: Vec<String>,
    /// By order.
    payments: Vec<(String, String)>,
    cases: Vec<String>,
    /// Submits that got no answer: the shopper and the basket, whose note is its key.
    in_doubt: Vec<(usize, Value)>,
}

pub async fn run(mut setup: Setup, rounds: u32) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let (shape, mut postgres, mut rabbitmq) = (setup.shape, None, None);
    if shape != Shape::Sqlite {
        let (server, url) = OwnServer::postgres(folder.path()).await;
        (postgres, setup.postgres) = (Some(server), Some(url));
    }
    if shape == Shape::Split {
        let (server, host) = OwnServer::rabbitmq(folder.path()).await;
        (rabbitmq, setup.broker) = (Some(server), Some(host));
    }
    let mut shop = Setup { movable_clock: true, ..setup }.start().await;
    shop.settings(json!({"daily_points": 0})).await;
    let (sku, members, staff) =
        (shop.sku(PRICE, STOCK).await, shop.members(SHOPPERS).await, shop.staff.clone());
    let (told, is_over, mut counts) =
        (RefCell::new(Acknowledged::default()), Cell::new(false), BTreeMap::new());

    let shopping = join_all(members.iter().enumerate().map(async |(shopper, member)| {
        while !is_over.get() {
            if purchase(shopper, member, &staff, &sku, &told).await.is_none() {
                sleep(Duration::from_millis(20)).await;
            }
        }
    }));
    let breaking = async {
        for fault in plan(shape).iter().cycle().take(rounds as usize) {
            sleep(Duration::from_millis(rand::rng().random_range(50..400))).await;
            *counts.entry(format!("{fault:?}")).or_insert(0) += 1;
            inflict(*fault, &mut shop, &mut postgres, &mut rabbitmq).await;
        }
        is_over.set(true);
    };
    tokio::join!(shopping, breaking);

    let told = told.into_inner();
    let orders = verify(&mut shop, &members, &sku, &told).await;
    json!({"workload": "faults", "faults": counts, "orders": orders, "acknowledged_payments": told.payments.len(),
           "acknowledged_refunds": told.cases.len(), "submits_in_doubt": told.in_doubt.len(), "lost": 0})
}

fn plan(shape: Shape) -> &'static [Fault] {
    use Fault::*;
    match shape {
        Shape::Sqlite => &[Kill, Kill, Kill, Kill, FullDisk, Kill, Kill, Kill, Kill, Kill, Kill],
        Shape::Postgres => &[Kill, PostgresConnectionsCut, Kill, PostgresCrash],
        Shape::Split => {
            &[Kill, PostgresConnectionsCut, Kill, PostgresCrash, Kill, BrokerCrash, Kill, Freeze, Kill, Kill]
        }
    }
}

async fn inflict(
    fault: Fault,
    shop: &mut Shop,
    postgres: &mut Option<OwnServer>,
    rabbitmq: &mut Option<OwnServer>,
) {
    let victim = rand::rng().random_range(0..shop.processes.len());
    match fault {
        Fault::Kill => {
            shop.processes[victim].kill();
            shop.start().await;
        }
        Fault::Freeze => {
            shop.processes[victim].signal(Signal::STOP);
            sleep(Duration::from_secs(5)).await;
            shop.processes[victim].signal(Signal::CONT);
        }
        Fault::FullDisk => {
            shop.processes[victim].limit_file_size(Some(0));
            sleep(Duration::from_millis(300)).await;
            shop.processes[victim].limit_file_size(None);
        }
        Fault::PostgresConnectionsCut => {
            let sql = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname LIKE 'shop%' AND pid <> pg_backend_pid()";
            shop.database("order").rows::<bool>(sql).await;
        }
        // SIGQUIT ends PostgreSQL and its children without a checkpoint.
        Fault::PostgresCrash => postgres.as_mut().unwrap().restart(Signal::QUIT).await,
        Fault::BrokerCrash => rabbitmq.as_mut().unwrap().restart(Signal::KILL).await,
    }
}

/// `None` if a step failed.
async fn purchase(
    shopper: usize,
    member: &Member,
    staff: &Client,
    sku: &str,
    told: &RefCell<Acknowledged>,
) -> Option<()> {
    let answer = |reply: testkit::Reply| reply.is_ok().then(|| reply.json());
    let line = answer(member.post("/cart/items", json!({"sku_id": sku, "quantity": 1})).await)?;
    let basket = with(
        member.cart_basket(&[line.text("id")], PRICE * line.number("quantity")),
        json!({"note": unique()}),
    );
    let submitted = member.submit_as(basket.text("note"), basket.clone()).await;
    if submitted.status == 0 || submitted.status >= 500 {
        told.borrow_mut().in_doubt.push((shopper, basket));
    }
    let order_no = answer(submitted)?.text("order_no").to_owned();
    told.borrow_mut().orders.push(order_no.clone());
    let prepared =
        answer(member.post(&format!("/orders/{order_no}/payments"), json!({"method": "sandbox"})).await)?;
    answer(member.pay_at_provider(prepared.text("payment_no"), json!({})).await)?;
    told.borrow_mut().payments.push((order_no.clone(), prepared.text("payment_no").into()));
    if [true, false, false, false, false].choose(&mut rand::rng()) == Some(&true) {
        let case = answer(
            staff
                .post(
                    "/after-sales",
                    json!({"order_no": order_no, "kind": "refund_only", "reason": "A test"}),
                )
                .await,
        )?;
        told.borrow_mut().cases.push(case.text("after_sale_no").into());
    }
    Some(())
}

/// Returns the number of orders.
async fn verify(shop: &mut Shop, members: &[Member], sku: &str, told: &Acknowledged) -> usize {
    shop.start().await;
    shop.advance(60).await;
    for (shopper, basket) in &told.in_doubt {
        let repeat = async || members[*shopper].submit_as(basket.text("note"), basket.clone()).await.status;
        testkit::eventually("an answer", true, async || (200..500).contains(&repeat().await)).await;
    }
    for _ in 0..3 {
        shop.advance(3_600).await;
        shop.balanced().await;
    }
    let (mut orders, mut sold) = (HashMap::new(), 0);
    for member in members {
        let theirs = member.items("/orders?limit=1000").await;
        let kept: i64 = theirs
            .iter()
            .filter(|order| order["status"] == "paid")
            .map(|order| order.number("payable"))
            .sum();
        assert_eq!(member.points().await, kept / 100, "points");
        sold += kept / PRICE;
        orders.extend(theirs.into_iter().map(|order| (order.text("order_no").to_owned(), order)));
    }
    assert_eq!(shop.stock(sku).await, (STOCK - sold, 0), "stock");
    let keys: std::collections::HashSet<_> = orders.values().map(|order| order.text("note")).collect();
    assert_eq!(keys.len(), orders.len(), "orders for each key");
    assert_eq!(told.orders.iter().find(|order_no| !orders.contains_key(*order_no)), None, "a lost order");
    for (order_no, payment_no) in &told.payments {
        let order = &orders[order_no];
        assert!(!order["paid_at"].is_null(), "a lost payment: {order}");
        assert_eq!(
            shop.provider_books(payment_no).await,
            (order.number("payable"), order.number("refunded")),
            "{order}"
        );
    }
    for case in &told.cases {
        assert_eq!(shop.staff.get(&format!("/after-sales/{case}")).await.ok()["status"], "completed");
    }
    orders.len()
}
