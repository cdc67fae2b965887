//! The parts of an order and of an after-sale that buyers and staff both see.

use kernel::Result;

use crate::prelude::*;

pub(crate) fn coupon_discount(lines: &[OrderLine]) -> i64 {
    lines.iter().map(|line| line.coupon_discount).sum()
}

struct Step {
    event: Words,
    note: String,
    actor: String,
    at: i64,
}

fn timeline(page: &Page, steps: Vec<Step>) -> Html {
    part!(page, "order/history.html", steps: Vec<Step>)
}

/// The order's goods, delivery, after-sales and history.
pub(crate) async fn screen<'a>(
    page: &'a Page,
    order: &Order,
    request: OrderRef,
    cases: &[AfterSale],
) -> Result<Screen<'a>> {
    let (services, order_no) = (page.services(), order.order_no);
    let history = services.orders().get_order_history(request.clone()).await?.items;
    let tracking = match order.shipped_at {
        Some(_) => services.tracking().get_tracking(request).await?.items,
        None => Vec::new(),
    };
    let step = |entry: OrderHistoryEntry| Step {
        event: entry.event().label(),
        note: String::new(),
        actor: entry.actor,
        at: entry.created_at,
    };
    Ok(Screen::new(page, text!("Order {order_no}", "订单 {order_no}"))
        .under(page.at("/orders"), ("Orders", "订单"))
        .status(badge(order.status()))
        .main(part!(page, "order/goods.html", order: &'a Order))
        .main(part!(page, "order/delivery.html", order: &'a Order, tracking: Vec<TrackingEvent>))
        .main(case_table(page, cases).titled(("After-sales", "售后")))
        .main(timeline(page, history.into_iter().map(step).collect())))
}

pub(crate) async fn cases_of(page: &Page, order: &Order) -> Result<Vec<AfterSale>> {
    let query =
        AfterSaleQuery { order_no: Some(order.order_no), limit: Some(1_000), ..AfterSaleQuery::default() };
    Ok(page.services().after_sales().list_after_sales(query).await?.items)
}

pub(crate) fn case_table<'a>(page: &Page, cases: &'a [AfterSale]) -> Table<'a, AfterSale> {
    Table::of(cases)
        .column(("Case", "售后单"), |case| {
            numbered(&page.at("/after-sales"), case.after_sale_no).above(time(case.created_at))
        })
        .prose(("Reason", "原因"), |case| Cell::from(case.kind().label()).above(quiet(&case.reason)))
        .column(("Status", "状态"), |case| badge(case.status()))
        .figures(("Refund", "退款金额"), |case| {
            money(case.refund.as_ref().map_or(0, |refund| refund.amount))
        })
}

pub(crate) async fn case_screen<'a>(
    page: &'a Page,
    case: &AfterSale,
    request: AfterSaleRef,
) -> Result<Screen<'a>> {
    let log = page.services().after_sales().get_after_sale_log(request).await?.items;
    let step = |entry: AfterSaleLogEntry| Step {
        event: entry.event().label(),
        note: entry.note,
        actor: entry.actor,
        at: entry.created_at,
    };
    let lines = Table::of(&case.lines)
        .bare(|line| picture(line.image_id))
        .prose(("Product", "商品"), |line| Cell::from(&line.name).above(code(&line.sku_code)))
        .figures(("Quantity", "数量"), |line| {
            let damaged = line.damaged;
            Cell::from(line.quantity)
                + quiet(text!("({damaged} damaged)", "（损坏 {damaged}）")).when(damaged > 0)
        })
        .figures(("Refund", "退款金额"), |line| money(line.amount));
    let (refund, number) = (case.refund.unwrap_or_default(), case.after_sale_no);
    let status = refund.status.map_or_else(|| quiet(("estimated", "预计")), |_| badge(refund.status()));
    let parcel =
        case.return_carrier.as_ref().map(|carrier| Cell::from(carrier) + code(case.return_tracking_no()));
    let facts = Facts::titled(case.kind().label())
        .fact(("Order", "订单号"), numbered(&page.at("/orders"), case.order_no))
        .fact(("Reason", "原因"), &case.reason)
        .fact(("Refund", "退款金额"), Cell::from(money(refund.amount)) + status)
        .maybe(("Of which freight", "其中运费"), (refund.freight > 0).then(|| money(refund.freight)))
        .maybe(("Points returned", "退回积分"), (refund.points > 0).then_some(refund.points))
        .maybe(
            ("Send back by", "寄回期限"),
            case.return_due_at.filter(|_| case.status() == AfterSaleStatus::AwaitingReturn).map(time),
        )
        .maybe(("Return parcel", "退货物流"), parcel);
    Ok(Screen::new(page, text!("After-sale {number}", "售后单 {number}"))
        .under(page.at("/after-sales"), ("After-sales", "售后"))
        .status(badge(case.status()))
        .main(lines)
        .main(timeline(page, log.into_iter().map(step).collect()))
        .aside(facts))
}

/// The page on which a buyer asks for a refund, or staff open one.
pub(crate) async fn open_case(page: &Page, request: OrderRef) -> Shown {
    let order = page.services().orders().get_order(request.clone()).await?;
    let OrderRef { order_no, member_id, staff } = request;
    let mut claimed = std::collections::HashMap::<i64, i64>::new();
    for case in cases_of(page, &order).await? {
        if !matches!(case.status(), AfterSaleStatus::Rejected | AfterSaleStatus::Cancelled) {
            case.lines.iter().for_each(|line| *claimed.entry(line.line_id).or_default() += line.quantity);
        }
    }

    let idempotency_key = page.idempotency_key();
    let mut new = NewAfterSale { member_id, staff, order_no, idempotency_key, ..NewAfterSale::default() };
    let mut form = Form::new(page, "case", ("Submit", "提交"));
    let kinds = if order.shipped_at.is_some() { AfterSaleKind::ALL } else { &[AfterSaleKind::RefundOnly] };
    form.choice("kind", ("Kind", "售后类型"), &mut new.kind, kinds);
    form.text("reason", ("Reason", "原因"), &mut new.reason).wide();
    form.heading(("How many of each?", "申请数量"));
    for line in &order.lines {
        let left = line.quantity - claimed.get(&line.id).unwrap_or(&0);
        let mut quantity = if order.lines.len() == 1 || new.staff.is_some() { left } else { 0 };
        form.number(
            &format!("line{}", line.id),
            format!("{} {}", line.name, SkuOption::joined(&line.options)),
            &mut quantity,
        )
        .hint(text!("At most {left}", "最多 {left} 件"))
        .optional();
        new.lines.extend((quantity != 0).then_some(LineUnits { line_id: line.id, quantity }));
    }
    if form.is_sent()? {
        if new.lines.is_empty() {
            return Err(refusal!(InvalidInput, "Choose at least one unit.", "请至少选择一件商品。").into());
        }
        let case = page.services().after_sales().create_after_sale(new).await?;
        return page.go(&page.at(&format!("/after-sales/{}", case.after_sale_no)));
    }
    Screen::new(page, ("Refund or return", "退款 / 退货"))
        .under(page.at(&format!("/orders/{order_no}")), text!("Order {order_no}", "订单 {order_no}"))
        .main(form)
        .show()
}

pub(crate) fn invoice_table<'a>(page: &Page, list: &'a InvoiceList) -> Table<'a, Invoice> {
    let orders = |invoice: &Invoice| {
        let links = invoice.order_nos.iter().map(|order_no| numbered(&page.at("/orders"), *order_no));
        links.reduce(Cell::above).unwrap_or_default()
    };
    Table::of(&list.items)
        .column(("Invoice", "发票号"), |invoice| code(invoice.invoice_no).above(time(invoice.created_at)))
        .prose(("Made out to", "抬头"), |invoice| Cell::from(&invoice.title).above(quiet(invoice.tax_id())))
        .column(("Orders", "订单"), orders)
        .column(("Status", "状态"), |invoice| badge(invoice.status()))
        .figures(("Total", "价税合计"), |invoice| money(invoice.total))
        .bare(|invoice| link(page.at(&format!("/invoices/{}/pdf", invoice.invoice_no)), ("Download", "下载")))
        .or(("There are no invoices yet.", "暂无发票。"))
        .paged(list.next_cursor)
}

pub(crate) fn point_table<'a>(page: &Page, list: &'a PointEntryList) -> Table<'a, PointEntry> {
    Table::of(&list.items)
        .titled(("Ledger", "积分明细"))
        .column(("When", "时间"), |entry| time(entry.created_at))
        .prose(("Why", "原因"), |entry| {
            Cell::from(entry.cause().label())
                + quiet(entry.reason())
                + numbered(&page.at("/orders"), entry.order_no)
        })
        .figures(("Points", "积分"), |entry| signed(entry.points))
        .figures(("Growth", "成长值"), |entry| signed(entry.growth))
        .or(("No points yet.", "暂无积分记录。"))
        .paged(list.next_cursor)
}
