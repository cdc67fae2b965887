//! Invoices: once for each order, numbered without a gap, and readable anywhere.

use crate::*;

async fn completed(shop: &Shop, member: &Member, sku: &str, quantity: i64, payable: i64) -> String {
    let order_no = member.buy(&[(sku, quantity)], payable).await;
    shop.ship(&order_no).await;
    member.act(&order_no, "confirm-receipt").await.ok();
    order_no
}

async fn apply(member: &Member, order_nos: &[&String]) -> Reply {
    member
        .post(
            "/invoices",
            json!({"order_nos": order_nos, "title": "示例贸易有限公司", "tax_id": "91330100 example00x"}),
        )
        .await
}

#[tokio::test]
async fn a_refund_voids_an_invoice_and_the_next_is_for_what_was_kept() {
    let shop = shop().await;
    shop.create("/freight-templates", flat_freight(1_300)).await;
    let (sku, member, stranger) = (shop.sku(5_000, 10).await, shop.member().await, shop.member().await);
    let (one, two) =
        (completed(&shop, &member, &sku, 2, 11_300).await, completed(&shop, &member, &sku, 2, 11_300).await);
    apply(&member, &[&one, &member.buy(&[(&sku, 1)], 6_300).await]).await.refused(409, "invalid_transition");
    apply(&stranger, &[&one]).await.refused(404, "not_found");

    let invoice = apply(&member, &[&one, &two, &one]).await.ok();
    assert_eq!(["net", "tax", "total"].map(|figure| invoice.number(figure)), [20_000, 2_600, 22_600]);
    assert_eq!((invoice.text("invoice_no"), invoice.text("tax_id")), ("1000000001", "91330100EXAMPLE00X"));
    apply(&member, &[&two]).await.refused(409, "already_invoiced");
    stranger.get("/invoices/1000000001/pdf").await.refused(404, "not_found");

    let case = member.after_sale(&one, "refund_only", &[(1, 1)]).await.ok();
    apply(&member, &[&one]).await.refused(409, "invalid_transition");
    shop.decide(&case, "APPROVE", "completed").await;
    assert_eq!(member.get("/invoices/1000000001").await.ok()["status"], "void");
    let again = apply(&member, &[&one, &two]).await.ok();
    assert_eq!((again.text("invoice_no"), again.number("total")), ("1000000002", 17_600));
    assert_eq!(
        shop.staff.get(&format!("/invoices?order_no={two}")).await.ok().column("invoice_no"),
        ["1000000002"]
    );
    shop.balanced().await;
}

#[tokio::test]
async fn applications_that_come_together_leave_no_gap_or_repeat() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(100, 10).await, shop.member().await);
    let orders = join_all((0..4).map(|_| completed(&shop, &member, &sku, 1, 100))).await;
    let replies =
        join_all(orders.iter().cycle().take(12).map(async |order_no| apply(&member, &[order_no]).await))
            .await;
    assert_eq!(tally(&replies), "8 already_invoiced, 4 ok");
    assert_eq!(
        member.get("/invoices").await.ok().column("invoice_no"),
        ["1000000004", "1000000003", "1000000002", "1000000001"]
    );
    shop.balanced().await;
}

#[tokio::test]
#[ignore = "needs pdftotext; scripts/test runs it"]
async fn the_pdf_carries_its_own_font_and_its_chinese_can_be_read_back() {
    let shop = shop().await;
    let (product, member) = (shop.product("龍井茶 250g", 128_000, 1).await, shop.member().await);
    let invoice =
        apply(&member, &[&completed(&shop, &member, product["skus"][0].text("id"), 1, 128_000).await])
            .await
            .ok();

    let download = member.get(&format!("/invoices/{}/pdf", invoice.text("invoice_no"))).await;
    assert_eq!(download.header("content-type"), "application/pdf", "{}", download.text());
    assert!(download.body.len() < 100_000);
    let file = shop.folder().join("invoice.pdf").display().to_string();
    std::fs::write(&file, download.body).unwrap();
    let (_, text) = run_program("pdftotext", &[&file, "-"]);
    for wanted in ["示例贸易有限公司", "龍井茶 250g", "¥1,280.00", "壹仟贰佰捌拾"] {
        assert!(text.contains(wanted), "{wanted} is not in {text}");
    }
    let (_, fonts) = run_program("pdffonts", &[&file]);
    let is_embedded = |font: &str| font.split_whitespace().rev().nth(4) == Some("yes");
    assert!(fonts.lines().count() > 2 && fonts.lines().skip(2).all(is_embedded), "{fonts}");
}
