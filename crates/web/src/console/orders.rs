//! Finding, correcting, shipping and closing orders.

use kernel::{Result, validate};

use crate::{failure::Failure, orders, prelude::*};

const MOST_AT_ONCE: usize = 100;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/admin/orders", both(list))
        .route("/admin/orders/export", get(export))
        .route("/admin/orders/slips", get(slips))
        .route("/admin/orders/{order_no}", both(detail))
}

pub(super) fn as_staff(page: &Page, order_no: i64) -> Result<OrderRef, Failure> {
    Ok(OrderRef::by_staff(order_no, &page.me()?.login))
}

fn search(page: &Page) -> (Form<'_>, OrderSummaryQuery) {
    let (mut form, mut query) = (Form::filter(page), OrderSummaryQuery::default());
    (query.status, query.cursor) = (page.status(OrderStatus::ALL), page.cursor());
    form.hidden("status", &mut None);
    form.text(
        "q",
        ("Order, login, receiver, phone or parcel", "订单号、账号、收件人、电话或运单号"),
        &mut query.q,
    )
    .wide();
    form.day("from", ("From", "开始日期"), &mut query.from);
    form.day("through", ("Through", "结束日期"), &mut query.through);
    (form, query)
}

pub(super) fn columns(table: Table<'_, OrderSummary>) -> Table<'_, OrderSummary> {
    table
        .column(("Order", "订单号"), |order| numbered("/admin/orders", order.order_no))
        .column(("Placed", "下单时间"), |order| time(order.created_at))
        .column(("Buyer", "买家"), |order| Cell::from(&order.receiver_name) + quiet(&order.buyer))
        .column(("Status", "状态"), |order| badge(order.status()))
        .figures(("Units", "件数"), |order| order.units)
        .figures(("Total", "金额"), |order| money(order.payable))
        .or(("There are no orders here.", "暂无订单。"))
}

async fn carrier_field(
    page: &Page,
    form: &mut Form<'_>,
    carrier: &mut String,
    with_manual: bool,
) -> Result<()> {
    let mut codes = page.services().shipments().list_carriers(Empty {}).await?.items;
    codes.retain(|code| with_manual || code != "manual");
    form.select(
        "carrier",
        ("Carrier", "承运商"),
        carrier,
        codes.iter().map(|code| (code.clone(), code.clone(), page.name(code).into())),
    );
    Ok(())
}

async fn list(page: Page) -> Shown {
    let (filter, query) = search(&page);
    let is_to_ship = query.status == Some(OrderStatus::Paid.into());
    let mut shipment = NewShipment { staff: page.me()?.login.clone(), ..NewShipment::default() };
    let mut bulk = Form::new(&page, "bulk", ("Ship the chosen orders", "批量发货")).or(
        "slips",
        ("Packing slips", "打印装箱单"),
        "",
    );
    if is_to_ship {
        carrier_field(&page, &mut bulk, &mut shipment.carrier, false).await?;
    }
    if bulk.is_sent()? {
        let order_nos = page.input().ids("id");
        validate::within(
            ("number of orders chosen", "所选订单数"),
            order_nos.len() as i64,
            1..=MOST_AT_ONCE as i64,
        )?;
        if bulk.action() == "slips" {
            let chosen: Vec<_> = order_nos.iter().map(|order_no| format!("order={order_no}")).collect();
            return page.go(&format!("/admin/orders/slips?{}", chosen.join("&")));
        }
        return ship_many(&page, order_nos, shipment).await;
    }

    let found = page.services().order_search().list_order_summaries(query).await?;
    let table = Table::of(&found.items).paged(found.next_cursor);
    Screen::new(&page, ("Orders", "订单"))
        .offer(format!("/admin/orders/export{}", page.link("", "")), ("Export", "导出"))
        .tabs(OrderStatus::ALL)
        .main(filter)
        .main(columns(if is_to_ship { table.bare(|order| tick("bulk", order.order_no)) } else { table }))
        .main((is_to_ship && !found.items.is_empty()).then_some(bulk))
        .show()
}

/// An order that cannot be shipped holds up no other.
async fn ship_many(page: &Page, order_nos: Vec<i64>, shipment: NewShipment) -> Shown {
    let (mut shipped, mut reasons) = (0, Vec::new());
    for order_no in order_nos {
        match page.services().shipments().ship(NewShipment { order_no, ..shipment.clone() }).await {
            Ok(_) => shipped += 1,
            Err(error) => reasons.push(format!("{order_no}: {}", page.say(error.message()))),
        }
    }
    if !reasons.is_empty() {
        let reasons = reasons.join("\n");
        return Err(refusal!(
            InvalidTransition,
            "Shipped: {shipped}. Not shipped:\n{reasons}",
            "已发货 {shipped} 单，以下订单未发货：\n{reasons}"
        )
        .into());
    }
    page.back_saying(text!("Orders shipped: {shipped}.", "已发货 {shipped} 单。"))
}

async fn export(page: Page) -> Shown {
    Ok(page.shop.order_export(search(&page).1, page.is_chinese).await?)
}

async fn slips(page: Page) -> Shown {
    let mut orders = Vec::new();
    for order_no in page.query.ids("order").into_iter().take(MOST_AT_ONCE) {
        orders.push(page.services().orders().get_order(as_staff(&page, order_no)?).await?);
    }
    render!(page, "console/slips.html", orders: Vec<Order>)
}

async fn detail(page: Page, Key(order_no): Key) -> Shown {
    let (services, request, staff) = (page.services(), as_staff(&page, order_no)?, &page.me()?.login);
    if page.pressed("close").is_some() {
        services.orders().cancel_order(request).await?;
        return page.back_saying(text!("The order is closed.", "订单已关闭。"));
    }
    let order = services.orders().get_order(request.clone()).await?;
    let (is_unpaid, is_paid) = (order.status() == OrderStatus::Unpaid, order.status() == OrderStatus::Paid);

    let mut shipment = NewShipment { order_no, staff: staff.clone(), ..NewShipment::default() };
    let mut ship = Form::new(&page, "ship", ("Ship the order", "确认发货")).titled(("Ship", "发货"));
    if is_paid {
        carrier_field(&page, &mut ship, &mut shipment.carrier, true).await?;
    }
    ship.text("carrier_name", ("Company", "快递公司"), &mut shipment.carrier_name);
    ship.text("tracking_no", ("Tracking number", "快递单号"), &mut shipment.tracking_no);
    if ship.is_sent()? {
        services.shipments().ship(NewShipment { carrier: page.input().text("carrier"), ..shipment }).await?;
        return page.back_saying(text!("The order has shipped.", "订单已发货。"));
    }

    let mut receiver = order.receiver.clone().unwrap_or_default();
    let mut address =
        Form::new(&page, "address", ("Save", "保存")).folded(("Correct the address", "修改收货地址"));
    address.address(&mut receiver);
    if address.is_sent()? {
        services
            .orders()
            .correct_address(AddressCorrection { order_no, staff: staff.clone(), receiver: Some(receiver) })
            .await?;
        return super::saved(&page, &page.here);
    }

    let mut correction =
        TrackingCorrection { order_no, staff: staff.clone(), tracking_no: order.tracking_no().into() };
    let mut number =
        Form::new(&page, "number", ("Save", "保存")).folded(("Correct the tracking number", "修改运单号"));
    number.text("tracking_no", ("Tracking number", "运单号"), &mut correction.tracking_no);
    if number.is_sent()? {
        services.shipments().correct_tracking_no(correction).await?;
        return super::saved(&page, &page.here);
    }

    let mut event =
        NewTrackingEvent { order_no, state: ParcelState::InTransit.into(), ..NewTrackingEvent::default() };
    let mut scan = Form::new(&page, "scan", ("Add", "添加")).folded(("Add a tracking event", "添加物流轨迹"));
    scan.choice("state", ("State", "物流状态"), &mut event.state, ParcelState::ALL);
    scan.text("description", ("Description", "说明"), &mut event.description).optional();
    if scan.is_sent()? {
        services.tracking().add_tracking_event(event).await?;
        return super::saved(&page, &page.here);
    }

    let payments = services.payments().list_payments(request.clone()).await?.items;
    let payments = Table::of(&payments)
        .titled(("Payments", "支付记录"))
        .column(("Number", "支付单号"), |payment| {
            code(payment.payment_no).above(time(payment.created_at))
        })
        .column(("Method", "支付方式"), |payment| page.name(&payment.method))
        .column(("Status", "状态"), |payment| badge(payment.status()))
        .figures(("Amount", "金额"), |payment| money(payment.amount));
    let facts = Facts::titled(("Details", "订单信息"))
        .fact(("Buyer", "买家"), link(format!("/admin/members/{}", order.member_id), &order.buyer))
        .fact(("Placed", "下单时间"), time(order.created_at))
        .maybe(("Closes on", "自动关闭"), is_unpaid.then(|| time(order.expires_at)))
        .maybe(
            ("Completes on", "自动收货"),
            order.auto_receipt_at.filter(|_| order.status() == OrderStatus::Shipped).map(time),
        )
        .maybe(
            ("Points earned", "获得积分"),
            order.paid_at.map(|_| order.points_earned - order.points_reversed),
        );
    let may_refund =
        order.paid_at.is_some() && order.status() != OrderStatus::Closed && page.may(Permission::Refunds);
    let is_shipped = order.shipped_at.is_some();
    orders::screen(&page, &order, request, &orders::cases_of(&page, &order).await?)
        .await?
        .offer(format!("/admin/orders/slips?order={order_no}"), ("Packing slip", "装箱单"))
        .action(
            link(format!("/admin/after-sales/new/{order_no}"), ("Refund", "退款"))
                .class("button")
                .when(may_refund),
        )
        .action(risky("close", order_no, ("Close the order", "关闭订单")).when(is_unpaid))
        .main(payments)
        .aside(is_paid.then_some(ship))
        .aside(facts)
        .aside((is_unpaid || is_paid).then_some(address))
        .aside(is_shipped.then_some(scan))
        .aside(is_shipped.then_some(number))
        .show()
}
