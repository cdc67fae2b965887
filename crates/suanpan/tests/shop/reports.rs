//! Finding orders, sales figures and exports.

use crate::*;

#[tokio::test]
async fn lists_reports_and_exports_agree_on_the_shops_day() {
    let mut shop = shop().await;
    let (small, large, member) = (shop.sku(1_000, 9).await, shop.sku(2_000, 9).await, shop.member().await);
    // Half a minute before midnight in Shanghai, which is 16:00 UTC.
    shop.advance((16 * HOUR - 30 - shop.now()).rem_euclid(DAY)).await;
    let before = member.buy(&[(&small, 1)], 1_000).await;
    shop.advance((16 * HOUR - shop.now()).rem_euclid(DAY)).await;
    // A test begins at noon, so the staff's twelve-hour token is about to run out.
    shop.log_in().await;
    let after = member.buy(&[(&large, 1)], 2_000).await;
    shop.balanced().await;

    let sales = shop.staff.get("/sales?days=2").await.ok();
    for (day, (order_no, total)) in sales.list("days").iter().zip([(before, 1_000), (after, 2_000)]) {
        let (date, range) = (day.text("day"), format!("from={0}&through={0}", day.text("day")));
        assert_eq!((day.number("orders"), day.number("paid")), (1, total));
        assert_eq!(shop.staff.get(&format!("/orders?{range}")).await.ok().column("order_no"), [&*order_no]);
        let export = shop.staff.get(&format!("/orders/export?{range}")).await.text();
        let rows: Vec<_> = export.lines().skip(1).collect();
        assert!(
            rows.len() == 1 && rows[0].starts_with(&format!("\"'{order_no}\",\"paid\",{date} ")),
            "{export}"
        );
    }
}

#[tokio::test]
async fn staff_find_an_order_by_what_a_caller_can_tell_them_and_figures_follow_refunds() {
    let shop = shop().await;
    let (sku, one, other) = (shop.sku(1_000, 9).await, shop.member().await, shop.member().await);
    let (wanted, kept) = (one.buy(&[(&sku, 3)], 3_000).await, other.buy(&[(&sku, 1)], 1_000).await);
    other.order(&[(&sku, 4)], 4_000).await;
    let address = with(Member::address("浙江省"), json!({"name": "=王五", "phone": "13900000009"}));
    shop.staff.put(&format!("/orders/{wanted}/address"), address).await.ok();
    shop.refund(&one, &wanted, &[(1, 1)]).await;
    shop.staff
        .post(&format!("/orders/{wanted}/ship"), json!({"carrier": "manual", "tracking_no": "EA77"}))
        .await
        .ok();
    shop.balanced().await;

    let found = async |query: &str| shop.staff.get(&format!("/orders?{query}")).await.ok().column("order_no");
    for text in [&wanted, &one.login.to_uppercase(), "%3D%E7%8E%8B%E4%BA%94", "13900000009", "EA77"] {
        assert_eq!(found(&format!("q={text}")).await, [&*wanted], "{text}");
    }
    assert_eq!(found("q=13800000000&status=paid").await, [&*kept]);
    assert!(shop.staff.get("/orders/export").await.text().contains("\"'=王五\""));

    let sales = shop.staff.get("/sales?days=1").await.ok();
    assert_eq!(
        ["orders", "paid", "refunded"].map(|figure| sales["days"][0].number(figure)),
        [2, 4_000, 1_000]
    );
    let statuses = ["unpaid", "paid", "shipped"].map(|status| json!({"status": status, "orders": 1}));
    assert_eq!((sales.list("statuses"), sales["best_sellers"][0].number("units")), (&statuses[..], 3));
}
