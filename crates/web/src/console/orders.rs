//! Finding, shipping and closing orders.

use crate::{failure::Failure, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/admin/orders", get(list))
        .route("/admin/orders/{order_no}", get(detail))
        .route("/admin/orders/{order_no}/ship", post(ship))
        .route("/admin/orders/{order_no}/close", post(close))
}

fn as_staff(page: &Page, order_no: i64) -> Result<OrderRef, Failure> {
    Ok(OrderRef::by_staff(order_no, &page.me()?.login))
}

async fn list(page: Page) -> Shown {
    page.me()?;
    let status = page.input.choice("status", OrderStatus::ALL, OrderStatus::name);
    let query = OrderSummaryQuery { status, cursor: page.input.id("cursor"), limit: None };
    let orders = page.services().order_search().list_order_summaries(query).await?;
    render!(page, "console/orders.html", orders: OrderSummaryList)
}

async fn detail(page: Page, Key(order_no): Key) -> Shown {
    let (services, request) = (page.services(), as_staff(&page, order_no)?);
    let order = services.orders().get_order(request.clone()).await?;
    let history = services.orders().get_order_history(request.clone()).await?.items;
    let payments = services.payments().list_payments(request.clone()).await?.items;
    let tracking = services.tracking().get_tracking(request).await?.items;
    let carriers = services.shipments().list_carriers(Empty {}).await?.items;
    render!(
        page,
        "console/order.html",
        order: Order,
        history: Vec<OrderHistoryEntry>,
        payments: Vec<Payment>,
        tracking: Vec<TrackingEvent>,
        carriers: Vec<String>,
    )
}

async fn ship(page: Page, Key(order_no): Key) -> Shown {
    let shipment = NewShipment {
        order_no,
        staff: page.me()?.login.clone(),
        carrier: page.input.text("carrier"),
        tracking_no: page.input.filled("tracking_no"),
        carrier_name: page.input.filled("carrier_name"),
    };
    page.services().shipments().ship(shipment).await?;
    page.back_saying(text!("The order has shipped.", "订单已发货。"))
}

async fn close(page: Page, Key(order_no): Key) -> Shown {
    page.services().orders().cancel_order(as_staff(&page, order_no)?).await?;
    page.back_saying(text!("The order is closed.", "订单已关闭。"))
}
