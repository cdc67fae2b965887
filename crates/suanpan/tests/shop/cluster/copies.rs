//! Several copies of a process act as one shop.

use super::*;

async fn copies_act_as_one(setup: Setup) {
    let mut shop = setup.start().await;
    let ports: Vec<_> = shop.gateways().map(|process| process.port).collect();
    assert_eq!(ports.len(), 2);
    let (sku, members) = (shop.sku(1_000, 5).await, shop.members(30).await);
    let at = |member: &Member, turn: usize| member.at(ports[turn % 2]);

    let rush = members.iter().enumerate().map(async |(turn, member)| {
        let member = at(member, turn);
        member.submit(member.basket(&[(&sku, 1)], 1_000)).await
    });
    let replies = join_all(rush).await;
    assert_eq!(tally(&replies), "5 ok, 25 out_of_stock");
    assert_eq!(shop.stock(&sku).await, (5, 5));

    // Each order meets two expiry consumers, two sweeps, and its buyer at both gateways.
    shop.advance(DAY).await;
    for (member, reply) in members.iter().zip(&replies).filter(|(_, reply)| reply.is_ok()) {
        let order_no = reply.json().text("order_no").to_owned();
        join_all((0..4).map(async |turn| at(member, turn).act(&order_no, "cancel").await)).await;
        assert_eq!((history(&shop, &order_no).await.len(), &*member.status(&order_no).await), (2, "closed"));
    }
    join_all(members.iter().flat_map(|member| (0..4).map(async |turn| at(member, turn).points().await)))
        .await;
    for member in &members {
        eventually("two days' points", 20, async || member.points().await).await;
    }
    shop.balanced().await;
    assert_eq!(join_all(members.iter().map(Member::points)).await, [20; 30]);
    assert_eq!(shop.stock(&sku).await, (5, 0));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn two_gateways_and_two_order_processes() {
    copies_act_as_one(Setup { doubled: &["gateway", "order"], ..shaped(Shape::Split) }).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
async fn two_whole_shops_on_one_database() {
    copies_act_as_one(Setup { doubled: &["shop"], ..shaped(Shape::Postgres) }).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn two_whole_shops_on_one_database_and_one_broker() {
    let broker = Some(VirtualHost::claim().await);
    copies_act_as_one(Setup { doubled: &["shop"], broker, ..shaped(Shape::Postgres) }).await;
}
