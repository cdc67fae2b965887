//! Events survive outages and restarts, and none leaves without its commit.

use contracts::topics::{GROUPS, ORDER_STATUS_CHANGED};

use crate::*;

/// Each jump is past the longest pause between retries.
async fn let_retries_pass(shop: &mut Shop, until: &str) {
    eventually(until, 0, async || {
        shop.advance(5 * MINUTE).await;
        shop.database("member").count(until).await
    })
    .await;
}

#[tokio::test]
async fn no_event_is_lost_in_an_outage_and_none_is_invented_by_a_rollback() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 100).await, shop.member().await);
    shop.balanced().await;
    shop.database("member").break_on("INSERT ON member_orders", "TRUE").await;
    for _ in 0..40 {
        member.buy(&[(&sku, 1)], 1_000).await;
    }
    shop.kill();
    shop.advance(20 * MINUTE).await;
    shop.start().await;
    eventually("the other groups go on", (60, 0), async || shop.stock(&sku).await).await;
    assert_eq!(member.points().await, 0);
    shop.database("member").mend().await;

    // The last statement of the payment's transaction fails, after the order's row has changed.
    let last = member.order(&[(&sku, 1)], 1_000).await;
    shop.database("order").break_on("INSERT ON bus_outbox", &format!("NEW.id = '{last}.2'")).await;
    member.pay(&last).await;
    shop.advance(5 * MINUTE).await;
    shop.balanced().await;
    assert_eq!((member.status(&last).await, member.points().await), ("unpaid".into(), 400));
    assert_eq!(member.items("/me/points").await.len(), 40);
    assert_eq!(shop.staff.items("/orders?status=paid&limit=7").await.len(), 40);
}

#[tokio::test]
async fn an_exhausted_message_is_listed_under_its_id_and_can_be_replayed() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 100).await, shop.member().await);
    let stuck = member.order(&[(&sku, 1)], 1_000).await;
    shop.database("member").break_on("INSERT ON member_orders", &format!("NEW.order_no = {stuck}")).await;
    member.pay(&stuck).await;
    member.buy(&[(&sku, 2)], 2_000).await;
    eventually("the next order's points", 20, async || member.points().await).await;
    eventually("parked", 1, async || shop.database("member").count("bus_parked").await).await;
    let_retries_pass(&mut shop, "bus_parked WHERE retry_at IS NOT NULL").await;

    let letters = shop.staff.items("/dead-letters").await;
    let [letter] = &letters[..] else { panic!("{letters:?}") };
    assert_eq!(
        (letter.text("consumer_group"), letter.text("topic")),
        ("member-order-status", "order.status.changed")
    );
    assert_eq!((letter.text("message_id"), letter.number("attempts")), (&*format!("{stuck}.2"), 20));
    assert!(
        letter.text("error").contains("planted fault")
            && letter.text("content").contains(r#""status":"paid""#)
    );
    assert_eq!(shop.staff.get("/audit").await.ok()["ok"], false);

    shop.database("member").mend().await;
    let replay = format!("/dead-letters/{}/replay", letter.text("id"));
    shop.staff.post(&replay, json!({})).await.ok();
    shop.balanced().await;
    assert_eq!(member.points().await, 30);
    shop.staff.post(&replay, json!({})).await.refused(404, "not_found");
}

#[tokio::test]
async fn events_that_repeat_and_come_backwards_end_the_same() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 10).await, shop.member().await);
    // While rows cannot be deleted, the outbox delivers them again and again.
    let orders = shop.database("order").clone();
    orders.break_on("DELETE ON bus_outbox", "OLD.topic = 'order.status.changed'").await;
    let order_no = member.buy(&[(&sku, 2)], 2_000).await;
    shop.ship(&order_no).await;
    member.act(&order_no, "confirm-receipt").await.ok();
    orders.run("CREATE TABLE kept AS SELECT * FROM bus_outbox WHERE topic = 'order.status.changed'").await;
    orders.mend().await;
    shop.advance(5).await;
    shop.balanced().await;

    for version in [3, 2, 1] {
        orders
            .run(&format!("INSERT INTO bus_outbox SELECT * FROM kept WHERE id = '{order_no}.{version}'"))
            .await;
        shop.balanced().await;
    }
    assert_eq!((member.points().await, shop.stock(&sku).await), (20, (8, 0)));
    assert_eq!(shop.staff.get("/orders").await.ok().column("status"), ["completed"]);
}

#[tokio::test]
async fn a_malformed_message_is_a_dead_letter_at_once_and_blocks_nothing() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 10).await, shop.member().await);
    shop.database("order")
        .run(
            "INSERT INTO bus_outbox (topic, due_at, id, key, payload) VALUES
                 ('order.status.changed', 1, 'garbled', '1', CAST('not protobuf' AS BYTEA)),
                 ('order.expiration', 1, '5.0', '5', CAST('' AS BYTEA))",
        )
        .await;
    member.buy(&[(&sku, 1)], 1_000).await;
    eventually("points", 10, async || member.points().await).await;
    let attempts = async |id: &str| {
        let letters = shop.staff.items("/dead-letters?limit=2").await;
        letters
            .iter()
            .filter(|letter| letter["message_id"] == id)
            .map(|letter| letter.number("attempts"))
            .collect::<Vec<_>>()
    };
    let followers = GROUPS.iter().filter(|group| group.topics.contains(&ORDER_STATUS_CHANGED)).count();
    eventually("one for each group that follows orders", true, async || {
        let attempts = attempts("garbled").await;
        attempts.len() == followers && attempts.iter().all(|count| *count == 1)
    })
    .await;
    eventually("an id that does not match the content", [1], async || attempts("5.0").await).await;
    for letter in shop.staff.items("/dead-letters").await {
        shop.staff.delete(&format!("/dead-letters/{}", letter.text("id"))).await.ok();
    }
    shop.balanced().await;
}
