//! A member's after-sales and invoices.

use std::collections::HashSet;

use crate::{orders, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/after-sales", get(list))
        .route("/after-sales/new/{order_no}", both(open))
        .route("/after-sales/{after_sale_no}", both(detail))
        .route("/invoices", get(invoices))
        .route("/invoices/new", both(apply))
        .route("/invoices/{invoice_no}/pdf", get(download))
}

async fn list(page: Page) -> Shown {
    let query =
        AfterSaleQuery { member_id: Some(page.me()?.id), cursor: page.cursor(), ..Default::default() };
    let cases = page.services().after_sales().list_after_sales(query).await?;
    let table = orders::case_table(&page, &cases.items)
        .or(("You can ask for a refund on an order's page.", "暂无售后单，可在订单详情页申请。"));
    Screen::new(&page, ("After-sales", "售后")).main(table.paged(cases.next_cursor)).show()
}

async fn open(page: Page, Key(order_no): Key) -> Shown {
    orders::open_case(&page, super::orders::mine(&page, order_no)?).await
}

async fn detail(page: Page, Key(after_sale_no): Key) -> Shown {
    let (cases, member_id) = (page.services().after_sales(), page.me()?.id);
    let request = AfterSaleRef { after_sale_no, member_id, staff: None };
    if page.pressed("cancel").is_some() {
        cases.cancel_after_sale(request).await?;
        return page.back_saying(text!("Your request is withdrawn.", "申请已撤销。"));
    }
    let mut shipment = ReturnShipment { after_sale_no, member_id, ..ReturnShipment::default() };
    let mut form =
        Form::new(&page, "return", ("I have sent it", "提交物流信息")).titled(("Send it back", "寄回商品"));
    form.text("carrier", ("Carrier", "快递公司"), &mut shipment.carrier);
    form.text("tracking_no", ("Tracking number", "快递单号"), &mut shipment.tracking_no);
    if form.is_sent()? {
        cases.enter_return_shipment(shipment).await?;
        return page.back_saying(text!(
            "The shop will refund you once it has the parcel.",
            "商家收到退货后将为您退款。"
        ));
    }
    let case = cases.get_after_sale(request.clone()).await?;
    let is_to_send = case.status() == AfterSaleStatus::AwaitingReturn;
    let withdraw = risky("cancel", after_sale_no, ("Withdraw", "撤销申请"))
        .when(is_to_send || case.status() == AfterSaleStatus::PendingReview);
    orders::case_screen(&page, &case, request)
        .await?
        .action(withdraw)
        .aside(is_to_send.then_some(form))
        .show()
}

async fn invoices(page: Page) -> Shown {
    let query =
        InvoiceQuery { member_id: Some(page.me()?.id), cursor: page.cursor(), ..InvoiceQuery::default() };
    let list = page.services().invoices().list_invoices(query).await?;
    let screen = Screen::new(&page, ("Invoices", "发票"))
        .suggest("/invoices/new", ("Apply for an invoice", "申请发票"));
    screen.main(orders::invoice_table(&page, &list)).show()
}

async fn apply(page: Page) -> Shown {
    let (services, member_id, limit) = (page.services(), page.me()?.id, Some(100));
    let issued = services
        .invoices()
        .list_invoices(InvoiceQuery { member_id: Some(member_id), limit, ..Default::default() })
        .await?
        .items;
    let invoiced: HashSet<_> = issued
        .iter()
        .filter(|it| it.status() == InvoiceStatus::Issued)
        .flat_map(|it| &it.order_nos)
        .collect();
    // An order that was chosen on its own page leads the list, however old it is.
    let (status, chosen) = (Some(OrderStatus::Completed.into()), page.query.id("order"));
    let mut orders = services
        .orders()
        .list_member_orders(OrderQuery { member_id, status, cursor: None, limit })
        .await?
        .items;
    if let Some(order_no) = chosen.filter(|no| orders.iter().all(|order| order.order_no != *no)) {
        orders.insert(0, services.orders().get_order(OrderRef::by_member(order_no, member_id)).await?);
    }
    orders.retain(|order| !invoiced.contains(&order.order_no));

    let mut new = NewInvoice { member_id, order_nos: Vec::from_iter(chosen), ..NewInvoice::default() };
    let mut form = Form::new(&page, "invoice", ("Issue the invoice", "开具发票"));
    form.text("title", ("Made out to", "发票抬头"), &mut new.title)
        .hint(("Your name, or your company's", "个人姓名或公司名称"));
    form.text("tax_id", ("Tax number", "税号"), &mut new.tax_id).hint(("For a company", "公司抬头须填写"));
    let choice = |order: &Order| {
        (order.order_no, format!("{} · {}", order.order_no, page.money(order.payable - order.refunded)))
    };
    form.boxes("order", ("Orders", "订单"), &mut new.order_nos, orders.iter().map(choice));
    if form.is_sent()? {
        services.invoices().apply_for_invoice(new).await?;
        return page.go_saying("/invoices", text!("Your invoice is ready.", "发票已开具。"));
    }
    let screen =
        Screen::new(&page, ("Apply for an invoice", "申请发票")).under("/invoices", ("Invoices", "发票"));
    if orders.is_empty() {
        return screen
            .main(
                Table::of(&orders)
                    .or(("You have no completed order without an invoice.", "没有可开票的已完成订单。")),
            )
            .show();
    }
    screen.main(form).show()
}

async fn download(page: Page, Key(invoice_no): Key) -> Shown {
    Ok(page.shop.invoice_download(InvoiceRef { invoice_no, member_id: Some(page.me()?.id) }).await?)
}
