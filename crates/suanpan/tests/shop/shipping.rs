//! One order, one parcel.

use crate::*;

#[tokio::test]
async fn a_manual_parcel_has_a_typed_number_that_staff_may_correct() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 1)], 100).await;
    let (ship, tracking) = (format!("/orders/{order_no}/ship"), format!("/orders/{order_no}/tracking"));
    assert_eq!(member.get(&tracking).await.ok()["items"], json!([]));
    for wrong in [
        json!({"carrier": "manual"}),
        json!({"carrier": "local", "tracking_no": "1"}),
        json!({"carrier": "x"}),
    ] {
        shop.staff.post(&ship, wrong).await.refused(422, "invalid_input");
    }
    shop.staff
        .post(&ship, json!({"carrier": "manual", "carrier_name": "EMS", "tracking_no": "EA1"}))
        .await
        .ok();
    shop.staff.patch(&tracking, json!({"tracking_no": "EA2"})).await.ok();
    shop.staff.post(&tracking, json!({"state": "in_transit", "description": "到达杭州"})).await.ok();

    shop.kill();
    shop.start().await;
    let order = member.read(&order_no).await;
    assert_eq!((order.text("carrier"), order.text("tracking_no")), ("EMS", "EA2"));
    assert_eq!(member.get(&tracking).await.ok().column("description"), ["", "到达杭州"]);
    assert_eq!(history(&shop, &order_no).await, ["placed", "paid", "shipped", "tracking_corrected"]);
    shop.balanced().await;
}

#[tokio::test]
async fn staff_who_ship_at_the_same_moment_make_one_parcel() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 1)], 100).await;
    let path = format!("/orders/{order_no}/ship");
    let ship =
        |number| shop.staff.post(&path, json!({"carrier": "manual", "tracking_no": format!("T{number}")}));
    assert_eq!(tally(&join_all((0..6).map(ship)).await), "5 invalid_transition, 1 ok");
    shop.balanced().await;
    assert_eq!(shop.database("shipping").count("shipments WHERE state = 'shipped'").await, 1);
}

#[tokio::test]
async fn an_interrupted_shipment_is_taken_up_again_or_frees_its_order() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let (repeated, abandoned) = (member.buy(&[(&sku, 1)], 100).await, member.buy(&[(&sku, 1)], 100).await);
    shop.database("order").break_on("UPDATE ON orders", "NEW.status = 'shipped'").await;
    for order_no in [&repeated, &abandoned] {
        shop.staff
            .post(&format!("/orders/{order_no}/ship"), json!({"carrier": "local"}))
            .await
            .refused(500, "internal");
    }
    shop.database("order").mend().await;
    let address = format!("/orders/{abandoned}/address");
    shop.staff.put(&address, Member::address("江苏省")).await.refused(409, "invalid_transition");

    shop.ship(&repeated).await;
    assert_eq!(shop.database("shipping").count(&format!("shipments WHERE order_no = {repeated}")).await, 1);
    shop.advance(3 * MINUTE).await;
    shop.balanced().await;
    shop.staff.put(&address, Member::address("江苏省")).await.ok();
    assert_eq!(shop.ship(&abandoned).await["receiver"]["province"], "江苏省");
    shop.balanced().await;
}

#[tokio::test]
async fn a_shipment_whose_order_moved_is_finished_by_the_sweep() {
    let mut shop = shop().await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 1)], 100).await;
    shop.database("shipping").break_on("UPDATE ON shipments", "NEW.state = 'shipped'").await;
    shop.staff
        .post(&format!("/orders/{order_no}/ship"), json!({"carrier": "local"}))
        .await
        .refused(500, "internal");
    shop.database("shipping").mend().await;
    shop.advance(3 * MINUTE).await;
    shop.balanced().await;
    assert_eq!(member.status(&order_no).await, "shipped");
    assert_eq!(
        member.get(&format!("/orders/{order_no}/tracking")).await.ok()["items"][0]["state"],
        "shipped"
    );
}
