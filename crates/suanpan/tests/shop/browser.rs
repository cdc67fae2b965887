//! The pages, in a real browser.

use crate::*;

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_buyer_and_staff_walk_the_chain() {
    let shop = Setup::new(SUANPAN).with(&["--demo"]).start().await;
    let buyer = Browser::open(&shop, "en", false).await;
    buyer.go("/").await;
    buyer.click("Create account").await;
    buyer.fill("login", "buyer@example.com").await;
    buyer.fill("password", PASSWORD).await;
    buyer.click("Create account").await;

    buyer.click("Longjing").await;
    buyer.click("250 g").await;
    buyer.fill("quantity", "2").await;
    buyer.click("Add to cart").await;
    buyer.click("Check out").await;
    for (field, text) in Member::address("浙江省").as_object().unwrap() {
        buyer.fill(field, text.as_str().unwrap()).await;
    }
    buyer.click("Save address").await;
    buyer.sees("¥576.00").await;
    buyer.click("Place order").await;
    buyer.click("Pay with play money").await;
    buyer.sees("Sandbox cashier").await;
    buyer.click("Pay ¥576.00").await;
    buyer.sees("Thank you").await;
    buyer.click("View order").await;

    let staff = Browser::open(&shop, "zh-CN", true).await;
    staff.go("/admin").await;
    staff.fill("login", "admin").await;
    staff.fill("password", PASSWORD).await;
    staff.click("登录").await;
    staff.sees("退出").await;
    staff.go("/admin/orders?status=paid").await;
    staff.reloads_until("buyer@example.com").await;
    let order_path = buyer.path().await;
    staff.click(order_path.trim_start_matches("/orders/")).await;
    staff.click("确认发货").await;
    staff.sees("运单号").await;
    staff.reloads_until("已发货").await;

    buyer.go(&order_path).await;
    buyer.click("Confirm receipt").await;
    buyer.sees("Completed").await;
    assert_eq!(shop.staff.get(&order_path).await.ok()["status"], "completed");
    shop.balanced().await;
    buyer.close().await;
    staff.close().await;
}
