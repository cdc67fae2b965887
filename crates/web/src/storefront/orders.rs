//! A member's orders: paying, following and receiving them.

use crate::{failure::Failure, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/orders", get(list))
        .route("/orders/{order_no}", get(detail))
        .route("/orders/{order_no}/pay", post(pay))
        .route("/orders/{order_no}/paid", get(back_from_cashier))
        .route("/orders/{order_no}/cancel", post(cancel))
        .route("/orders/{order_no}/receive", post(confirm_receipt))
}

fn mine(page: &Page, order_no: i64) -> Result<OrderRef, Failure> {
    Ok(OrderRef::by_member(order_no, page.me()?.id))
}

async fn list(page: Page) -> Shown {
    let (member_id, status) =
        (page.me()?.id, page.input.choice("status", OrderStatus::ALL, OrderStatus::name));
    let query = OrderQuery { member_id, status, cursor: page.input.id("cursor"), limit: Some(10) };
    let orders = page.services().orders().list_member_orders(query).await?;
    let member = page.services().accounts().get_member(MemberRef { member_id }).await?;
    render!(page, "storefront/orders.html", orders: OrderList, member: Member)
}

async fn detail(page: Page, Key(order_no): Key) -> Shown {
    let (services, request) = (page.services(), mine(&page, order_no)?);
    let order = services.orders().get_order(request.clone()).await?;
    let history = services.orders().get_order_history(request.clone()).await?.items;
    let methods = services.payments().list_payment_methods(Empty {}).await?.items;
    let tracking = match order.shipped_at {
        Some(_) => services.tracking().get_tracking(request).await?.items,
        None => Vec::new(),
    };
    render!(
        page,
        "storefront/order.html",
        order: Order,
        history: Vec<OrderHistoryEntry>,
        methods: Vec<String>,
        tracking: Vec<TrackingEvent>,
    )
}

async fn pay(page: Page, Key(order_no): Key) -> Shown {
    let payment = NewPayment { order_no, member_id: page.me()?.id, method: page.input.text("method") };
    page.go(page.services().payments().prepare_payment(payment).await?.redirect_url())
}

/// The return proves nothing. It only makes us ask the provider.
async fn back_from_cashier(page: Page, Key(order_no): Key) -> Shown {
    let order = page.services().payments().sync_payments(mine(&page, order_no)?).await?;
    if order.paid_at.is_none() {
        return page.go_saying(
            &format!("/orders/{order_no}"),
            text!("No payment has arrived yet.", "尚未收到付款。"),
        );
    }
    render!(page, "storefront/paid.html", order: Order)
}

async fn cancel(page: Page, Key(order_no): Key) -> Shown {
    page.services().orders().cancel_order(mine(&page, order_no)?).await?;
    page.back_saying(text!("The order is cancelled.", "订单已取消。"))
}

async fn confirm_receipt(page: Page, Key(order_no): Key) -> Shown {
    page.services().orders().confirm_receipt(mine(&page, order_no)?).await?;
    page.back_saying(text!("Thank you for confirming.", "已确认收货，感谢惠顾。"))
}
