//! RabbitMQ may come, fail and go without a message being lost.

use std::cell::Cell;

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn purchases_go_on_while_the_broker_stops_and_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let (mut rabbitmq, host) = OwnServer::rabbitmq(folder.path()).await;
    let shop = without_daily_points(Setup { broker: Some(host), ..shaped(Shape::Split) }).await;
    let (sku, member) = (shop.sku(1_000, 100_000).await, shop.member().await);
    let (bought, done) = (Cell::new(0), Cell::new(false));

    let buying = async {
        while !done.get() {
            member.buy(&[(&sku, 1)], 1_000).await;
            bought.set(bought.get() + 1);
            tokio::time::sleep(std::time::Duration::from_millis(30)).await;
        }
    };
    let ten_more = async || {
        let wanted = bought.get() + 10;
        eventually("purchases", true, async || bought.get() >= wanted).await;
    };
    let outages = async {
        for signal in [Signal::TERM, Signal::KILL] {
            ten_more().await;
            rabbitmq.process.end(signal).await;
            ten_more().await;
            rabbitmq.start().await;
        }
        ten_more().await;
        done.set(true);
    };
    tokio::join!(buying, outages);

    shop.balanced().await;
    let bought = bought.get();
    assert_eq!((member.points().await, shop.stock(&sku).await), (10 * bought, (100_000 - bought, 0)));
    assert_eq!(member.items("/me/points").await.len() as i64, bought);
    assert_eq!(shop.staff.items("/orders?status=paid").await.len() as i64, bought);
}

#[tokio::test]
#[ignore = "needs RabbitMQ; scripts/test runs it"]
async fn a_strangers_garbage_in_a_queue_is_a_dead_letter_and_blocks_nothing() {
    let shop =
        without_daily_points(Setup { broker: Some(VirtualHost::claim().await), ..shaped(Shape::Sqlite) })
            .await;
    let (sku, member) = (shop.sku(1_000, 10).await, shop.member().await);
    shop.balanced().await;
    let (_connection, channel) = shop.broker.as_ref().unwrap().connect().await;
    let queue = "member-order-status".into();
    channel
        .basic_publish("".into(), queue, Default::default(), b"\xff\0 garbage", Default::default())
        .await
        .unwrap();

    member.buy(&[(&sku, 1)], 1_000).await;
    eventually("points", 10, async || member.points().await).await;
    let letters = async || shop.staff.get("/dead-letters").await.ok().column("consumer_group");
    eventually("dead letters", ["member-order-status"], letters).await;
}

#[tokio::test]
#[ignore = "needs RabbitMQ; scripts/test runs it"]
async fn a_shop_takes_a_broker_and_leaves_it_with_messages_waiting() {
    let mut shop = without_daily_points(shaped(Shape::Sqlite)).await;
    let (sku, member, host) = (shop.sku(1_000, 10).await, shop.member().await, VirtualHost::claim().await);
    let (database, broker) = (shop.database("member").clone(), format!("--broker={}", host.url));
    // Able neither to handle a message nor to park it, the group leaves it where it is.
    let jam = "ALTER TABLE member_orders RENAME TO a; ALTER TABLE bus_parked RENAME TO b";
    let free = "ALTER TABLE a RENAME TO member_orders; ALTER TABLE b RENAME TO bus_parked";

    database.run(jam).await;
    member.buy(&[(&sku, 1)], 1_000).await;
    shop.kill();
    shop.processes[0].args.push(broker.clone());
    shop.start().await;
    member.buy(&[(&sku, 2)], 2_000).await;
    eventually("the outbox", 0, async || {
        database.count("bus_outbox WHERE topic = 'order.status.changed'").await
    })
    .await;
    shop.kill();
    database.run(free).await;

    shop.processes[0].args.pop();
    let (code, output) = run(&shop.processes[0].args);
    assert!(code == 2 && output.contains("leave-broker"), "{output}");
    let (code, output) = shop.command(&["leave-broker", &broker]);
    assert!(code == 0 && !output.contains("back: 0"), "{output}");
    shop.start().await;
    shop.balanced().await;
    assert_eq!(member.points().await, 30);
}
