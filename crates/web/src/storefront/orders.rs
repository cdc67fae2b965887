//! A member's orders: following and receiving them.

use crate::{failure::Failure, orders, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new().route("/orders", get(list)).route("/orders/{order_no}", both(detail))
}

pub(super) fn mine(page: &Page, order_no: i64) -> Result<OrderRef, Failure> {
    Ok(OrderRef::by_member(order_no, page.me()?.id))
}

async fn list(page: Page) -> Shown {
    let query = OrderQuery {
        member_id: page.me()?.id,
        status: page.status(OrderStatus::ALL),
        cursor: page.cursor(),
        limit: Some(10),
    };
    let orders = page.services().orders().list_member_orders(query).await?;
    let orders = part!(page, "storefront/orders.html", orders: OrderList);
    Screen::new(&page, ("My orders", "我的订单")).tabs(OrderStatus::ALL).main(orders).show()
}

async fn detail(page: Page, Key(order_no): Key) -> Shown {
    let (services, request) = (page.services(), mine(&page, order_no)?);
    if page.pressed("cancel").is_some() {
        services.orders().cancel_order(request).await?;
        return page.back_saying(text!("The order is cancelled.", "订单已取消。"));
    }
    if page.pressed("receive").is_some() {
        services.orders().confirm_receipt(request).await?;
        return page.back_saying(text!("Thank you for confirming.", "已确认收货，感谢惠顾。"));
    }
    let order = &services.orders().get_order(request.clone()).await?;
    let (status, methods) = (order.status(), services.payments().list_payment_methods(Empty {}).await?.items);
    let pay = (status == OrderStatus::Unpaid)
        .then(|| part!(page, "storefront/pay.html", order: &'a Order, methods: Vec<String>));
    let due = page.time(order.auto_receipt_at());
    let receipt = button("receive", order_no, ("Confirm receipt", "确认收货")).class("primary")
        + quiet(text!("Otherwise it is confirmed on {due}.", "将于 {due} 自动确认收货。"));
    let is_in_time = order.completed_at.is_none_or(|at| {
        page.shop.clock.now() < at + page.settings.after_sale_seconds * kernel::time::SECOND
    });
    let may_claim = is_in_time && !matches!(status, OrderStatus::Unpaid | OrderStatus::Closed);
    orders::screen(&page, order, request, &orders::cases_of(&page, order).await?)
        .await?
        .action(risky("cancel", order_no, ("Cancel order", "取消订单")).when(status == OrderStatus::Unpaid))
        .action(
            link(format!("/after-sales/new/{order_no}"), ("Refund or return", "申请售后"))
                .class("button")
                .when(may_claim),
        )
        .action(
            link(format!("/invoices/new?order={order_no}"), ("Get an invoice", "申请发票"))
                .class("button")
                .when(status == OrderStatus::Completed),
        )
        .top(pay)
        .top((status == OrderStatus::Shipped).then_some(receipt))
        .show()
}
