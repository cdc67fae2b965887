//! Each stated limit is a refusal, after which the shop goes on.

use super::*;

#[tokio::test]
async fn one_past_each_limit_is_refused() {
    let shop = shaped(Shape::Sqlite).start().await;
    let (sku, member, book) = (shop.sku(1, 2_000_000).await, shop.member().await, shop.book("works").await);
    let over = |mib: usize| vec![b' '; (mib << 20) + 1];
    let lines: Vec<_> = (1..=2_001).map(|id| id.to_string()).collect();
    let lines: Vec<_> = lines.iter().map(|id| (&**id, 1)).collect();
    let records: Vec<_> = (0..50_001).map(|id| json!({"ID": id, "BianHaoID": "A"})).collect();

    for (limit, reply) in [
        ("4 MiB", member.send("POST", "/cart/items", over(4)).await),
        ("64 MiB", shop.staff.send("POST", "/imports", over(64)).await),
        ("32 MiB", book.send("PUT", "/by-order?external_order_id=A", over(32)).await),
        ("2000", member.submit(member.basket(&lines, 1)).await),
        ("1000000", member.submit(member.basket(&[(&sku, 1_000_001)], 1_000_001)).await),
        ("50000", book.replace("A", json!({"records": records})).await),
        ("1000", member.get("/orders?limit=1001").await),
    ] {
        assert!([413, 422].contains(&reply.status) && reply.text().contains(limit), "{limit}: {reply:?}");
    }
    member.buy(&[(&sku, 1_000_000)], 1_000_000).await;
    shop.balanced().await;
}
