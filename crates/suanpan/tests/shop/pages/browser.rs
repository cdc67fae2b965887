//! The pages, in a real browser.

use super::*;
use crate::{imports::PICTURE, providers::Till};

async fn log_in(browser: &Browser, login: &str, button: &str) {
    browser.fill("login", login).await;
    browser.fill("password", PASSWORD).await;
    browser.click(button).await;
}

async fn console(shop: &Shop) -> Browser {
    let staff = Browser::open(shop, "zh-CN", true).await;
    staff.go("/admin").await;
    log_in(&staff, "admin", "登录").await;
    staff.sees("待发货订单").await;
    staff
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn without_scripts_a_guest_buys_with_coupon_and_points_and_then_gets_an_invoice_and_a_refund() {
    let shop = demo().await;
    let buyer = Browser::open(&shop, "en", false).await;
    buyer.go("/").await;
    buyer.click("Longjing").await;
    buyer.click("250 g").await;
    buyer.fill("quantity", "2").await;
    buyer.click("Add to cart").await;
    buyer.click("Check out").await;
    buyer.click("Create account").await;
    buyer.sees("Create your account").await;
    log_in(&buyer, "new@example.com", "Create account").await;
    for (field, text) in Member::address("浙江省").as_object().unwrap() {
        buyer.fill(field, text.as_str().unwrap()).await;
    }
    buyer.click("Save address").await;
    buyer.sees("¥556.00").await;
    buyer.go("/coupons").await;
    buyer.click_beside("Welcome", "Claim").await;
    buyer.sees("The coupon is yours").await;
    buyer.go("/checkout").await;
    buyer.reloads_until("Use all (10)").await;
    buyer.click("Welcome").await;
    buyer.sees("¥546.00").await;
    buyer.click("Use all").await;
    buyer.sees("¥545.90").await;
    buyer.click("Place order").await;
    buyer.click("Pay with play money").await;
    buyer.click("Pay ¥545.90").await;
    buyer.sees("Thank you").await;
    buyer.click("Claim the coupon").await;
    buyer.sees("The coupon is yours").await;
    buyer.click("View order").await;
    buyer.sees("Payment received").await;

    let (staff, order_path) = (console(&shop).await, buyer.path().await);
    staff.click("待发货订单").await;
    staff.reloads_until("new@example.com").await;
    staff.click(order_path.trim_start_matches("/orders/")).await;
    staff.click("确认发货").await;
    staff.sees("订单已发货").await;
    buyer.go(&order_path).await;
    buyer.click("Confirm receipt").await;
    buyer.click("Get an invoice").await;
    buyer.fill("title", "示例贸易有限公司").await;
    buyer.click("Issue the invoice").await;
    buyer.click("Download").await;
    let invoice = shop.staff.items("/invoices").await.remove(0);
    let file = shop.folder().join(format!("invoice-{}.pdf", invoice.text("invoice_no")));
    eventually("the download", true, async || std::fs::read(&file).is_ok_and(|pdf| pdf.starts_with(b"%PDF")))
        .await;

    buyer.go(&order_path).await;
    buyer.click("Refund or return").await;
    buyer.fill("kind", "Return and refund").await;
    buyer.fill("reason", "Too much tea").await;
    buyer.fill("line1", "1").await;
    buyer.click("Submit").await;
    buyer.sees("In review").await;
    let case_path = format!("/admin{}", buyer.path().await);
    staff.go(&case_path).await;
    // Enter begins a new line, and approves nothing.
    staff.fill("note", "请勿拆封\n寄回仓库").await;
    staff.click("同意").await;
    buyer.reloads_until("Send it back").await;
    buyer.sees("请勿拆封 寄回仓库").await;
    buyer.fill("carrier", "EMS").await;
    buyer.fill("tracking_no", "EA1").await;
    buyer.click("I have sent it").await;
    staff.reloads_until("EA1").await;
    staff.click("确认收货并退款").await;
    buyer.reloads_until("¥272.95 Refunded").await;
    assert_eq!(shop.staff.get(&order_path).await.ok()["refunded"], 27_295);
    shop.balanced().await;
    buyer.close().await;
    staff.close().await;
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn staff_create_a_product_with_a_picture_import_a_file_and_resync_an_order() {
    let shop = shop().await;
    let file = |name: &str, content: &[u8]| {
        std::fs::write(shop.folder().join(name), content).unwrap();
        shop.folder().join(name)
    };
    let staff = console(&shop).await;
    staff.go("/admin/products").await;
    staff.click("新建商品").await;
    for (field, text) in [("name", "白茶"), ("code", "00420"), ("price", "88.80"), ("stock", "7")] {
        staff.fill(field, text).await;
    }
    staff.upload("pictures", file("tea.gif", PICTURE)).await;
    staff.click("保存").await;
    staff.sees("已保存").await;
    let product = shop.api.items("/products").await.remove(0);
    assert_eq!((product.number("price"), product.number("available")), (8_880, 7));
    assert_eq!(
        shop.http.get(&format!("/images/{}", product.text("image_id"))).await.header("content-type"),
        "image/jpeg"
    );

    staff.go("/admin/imports").await;
    staff
        .upload(
            "file",
            file("tea.csv", "商品名称,SKU 编码,价格\n白茶,00420,90\n红茶,H1,50\n黑茶,H2,面议\n".as_bytes()),
        )
        .await;
    staff.click("预览").await;
    staff.sees("价格“面议”不是有效的金额").await;
    staff.click("跳过有误的行").await;
    staff.click("确认导入").await;
    staff.sees("新增 1 个 SKU，更新 1 个").await;

    let book = shop.book("works").await;
    book.write("KD1", [1, 2]).await;
    staff.go("/admin/printing/sources/new").await;
    for (field, text) in
        [("name", "染厂"), ("url", &format!("http://127.0.0.1:{}", shop.http.port)), ("key", &book.key)]
    {
        staff.fill(field, text).await;
    }
    staff.click("保存").await;
    staff.fill("poll", "0s").await;
    staff.click("对账发现不一致时自动修复").await;
    staff.click("保存").await;
    eventually("the timetable", 0, async || {
        shop.staff.items("/printing/sources").await[0].number("poll_seconds")
    })
    .await;
    staff.go("/admin/printing/sources").await;
    staff.click("立即同步").await;
    staff.sees("已读取").await;
    book.write("KD1", [2, 3]).await;
    staff.go("/admin/printing/orders/resync").await;
    staff.fill("number", "KD1").await;
    staff.click("查询").await;
    staff.sees("新增").await;
    staff.click("应用差异").await;
    staff.sees("订单已与来源一致").await;
    let source = shop.staff.items("/printing/sources").await.remove(0);
    let order = shop.staff.get(&format!("/printing/sources/{}/orders/KD1", source.text("id"))).await.ok();
    assert_eq!(Vec::from_iter(order.list("jobs").iter().map(|job| job.number("external_record_id"))), [2, 3]);
    staff.close().await;
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn the_page_with_a_qr_code_moves_on_when_the_payment_arrives() {
    let till = Till::wechat().await;
    let buyer = Browser::open(&till.shop, "en", true).await;
    buyer.go(&format!("/orders/{}", till.order_no)).await;
    log_in(&buyer, &till.member.login, "Log in").await;
    buyer.click("Pay with WeChat Pay").await;
    buyer.sees("Scan the code").await;
    till.settle_by(stand_ins::Notice::Paid).await;
    buyer.sees("Thank you").await;
    buyer.close().await;
}
