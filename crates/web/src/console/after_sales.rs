//! Reviewing after-sales, mending refunds and payments, and invoices.

use std::time::Duration;

use crate::{orders, prelude::*};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/admin/after-sales", get(list))
        .route("/admin/after-sales/new/{order_no}", both(open))
        .route("/admin/after-sales/{after_sale_no}", both(review))
        .route("/admin/refunds", both(refunds))
        .route("/admin/refunds/{id}", both(settle))
        .route("/admin/payment-mismatches", both(mismatches))
        .route("/admin/invoices", get(invoices))
        .route("/admin/invoices/{invoice_no}/pdf", get(download))
}

async fn list(page: Page) -> Shown {
    let query = AfterSaleQuery {
        status: page.status(AfterSaleStatus::ALL),
        cursor: page.cursor(),
        ..Default::default()
    };
    let cases = page.services().after_sales().list_after_sales(query).await?;
    let table = orders::case_table(&page, &cases.items)
        .column(("Order", "订单号"), |case| numbered("/admin/orders", case.order_no))
        .or(("There are no after-sales here.", "暂无售后单。"));
    Screen::new(&page, ("After-sales", "售后"))
        .tabs(AfterSaleStatus::ALL)
        .main(table.paged(cases.next_cursor))
        .show()
}

async fn open(page: Page, Key(order_no): Key) -> Shown {
    orders::open_case(&page, super::orders::as_staff(&page, order_no)?).await
}

async fn review(page: Page, Key(after_sale_no): Key) -> Shown {
    let (cases, staff) = (page.services().after_sales(), page.me()?.login.clone());
    let request = AfterSaleRef { after_sale_no, member_id: 0, staff: Some(staff.clone()) };
    let case = cases.get_after_sale(request.clone()).await?;
    let refund = case.refund.unwrap_or_default();
    // The form is named for its command, so that a page that has gone stale sends nothing.
    let (name, accept) = match case.status() {
        AfterSaleStatus::PendingReview => ("APPROVE", ("Approve", "同意")),
        AfterSaleStatus::AwaitingReceipt => ("CONFIRM_RECEIVE", ("Accept the return", "确认收货并退款")),
        _ => ("", ("", "")),
    };
    let mut command =
        AfterSaleCommand { after_sale_no, staff, command: name.into(), ..AfterSaleCommand::default() };
    let mut form =
        Form::new(&page, name, accept).titled(("Decide", "审核")).or("REJECT", ("Reject", "拒绝"), "risky");
    // Not a line, in which Enter would approve.
    form.area("note", ("Note to the buyer", "给买家的说明"), &mut command.note).optional();
    if case.status() == AfterSaleStatus::AwaitingReceipt {
        form.heading(("Damaged units", "损坏数量"))
            .hint(("They do not go back to stock.", "损坏的商品不退回库存。"));
        for line in &case.lines {
            let mut quantity = 0;
            form.number(&format!("damaged{}", line.line_id), &line.name, &mut quantity).optional();
            command.damaged.extend((quantity != 0).then_some(LineUnits { line_id: line.line_id, quantity }));
        }
    }
    if form.is_sent()? {
        command.note = command.note.split_whitespace().collect::<Vec<_>>().join(" ");
        if form.action() == "REJECT" {
            (command.command, command.damaged) = ("REJECT".into(), Vec::new());
        }
        cases.send_after_sale_command(command).await?;
        // The decision travels as a message. It has nearly always arrived before this ends.
        for _ in 0..20 {
            tokio::time::sleep(Duration::from_millis(50)).await;
            let status = cases.get_after_sale(request.clone()).await?.status();
            if status != case.status() && status != AfterSaleStatus::Refunding {
                break;
            }
        }
        return page.back_saying(text!("Your decision has been sent.", "审核结果已提交。"));
    }
    let failed = refund.refund_id.filter(|_| refund.status() == RefundStatus::Failed);
    let mend = link(
        format!("/admin/refunds?status=failed&order={}", case.order_no),
        ("Mend the refund", "处理退款"),
    );
    let screen = orders::case_screen(&page, &case, request).await?;
    screen
        .action(mend.class("button primary").when(failed.is_some()))
        .aside((!name.is_empty()).then_some(form))
        .show()
}

async fn refunds(page: Page) -> Shown {
    if let Some(id) = page.pressed("retry") {
        let decision = RefundDecision { id, staff: page.me()?.login.clone(), note: String::new() };
        page.services().refunds().retry_refund(decision).await?;
        return page.back_saying(text!("The refund is being sent again.", "已重新发起退款。"));
    }
    let (status, order_no, cursor) = (page.status(RefundStatus::ALL), page.query.id("order"), page.cursor());
    let refunds =
        page.services().refunds().list_refunds(RefundQuery { status, order_no, cursor, limit: None }).await?;
    let table = Table::of(&refunds.items)
        .column(("Refund", "退款单号"), |refund| code(refund.refund_no).above(time(refund.created_at)))
        .column(("Order", "订单号"), |refund| numbered("/admin/orders", refund.order_no))
        .column(("For", "来源"), |refund| match refund.after_sale_no {
            Some(number) => numbered("/admin/after-sales", number),
            None => quiet(("Surplus payment", "多付款项")),
        })
        .prose(("Status", "状态"), |refund| {
            badge(refund.status()) + quiet(refund.offline_note.as_ref().or(refund.failure.as_ref()))
        })
        .figures(("Amount", "金额"), |refund| money(refund.amount))
        .bare(|refund| {
            let offline = link(format!("/admin/refunds/{}", refund.id), ("Paid back offline", "线下退款"));
            (button("retry", refund.id, ("Retry", "重试")) + offline)
                .when(refund.status() == RefundStatus::Failed)
        })
        .or(("There are no refunds here.", "暂无退款。"));
    Screen::new(&page, ("Refunds", "退款"))
        .tabs(RefundStatus::ALL)
        .main(table.paged(refunds.next_cursor))
        .show()
}

async fn settle(page: Page, Key(id): Key) -> Shown {
    let mut decision = RefundDecision { id, staff: page.me()?.login.clone(), note: String::new() };
    let mut form = Form::saving(&page)
        .noting(("Record this only after the buyer has the money.", "请在买家收到退款后再登记。"));
    form.text("note", ("How it was paid back", "退款方式"), &mut decision.note)
        .hint(("The buyer sees it.", "买家可见。"))
        .wide();
    if form.is_sent()? {
        page.services().refunds().settle_refund_offline(decision).await?;
        return super::saved(&page, "/admin/refunds");
    }
    Screen::new(&page, ("Paid back offline", "线下退款"))
        .under("/admin/refunds", ("Refunds", "退款"))
        .main(form)
        .show()
}

async fn mismatches(page: Page) -> Shown {
    if let Some(id) = page.pressed("dismiss") {
        page.services().payments().dismiss_mismatch(Ref { id }).await?;
        return super::saved(&page, &page.here);
    }
    let list = page.services().payments().list_mismatches(page.paging()).await?;
    let table = Table::of(&list.items)
        .column(("Payment", "支付单号"), |it| code(&it.payment_no).above(time(it.created_at)))
        .column(("Method", "支付方式"), |it| page.name(&it.method))
        .column(("Order", "订单号"), |it| numbered("/admin/orders", it.order_no))
        .column(("Reason", "原因"), |it| page.name(&it.reason))
        .figures(("Expected", "应付"), |it| it.expected_amount.map(money))
        .figures(("Reported", "实付"), |it| money(it.reported_amount))
        .bare(|it| risky("dismiss", it.id, ("Dealt with", "已处理")))
        .or(("Every payment matches its order.", "所有支付均与订单一致。"));
    Screen::new(&page, ("Payment mismatches", "支付异常"))
        .main(quiet((
            "Money that a provider reported and that paid no order. Settle it at the provider.",
            "支付渠道通知了收款，但与订单不符。请到支付渠道处理。",
        )))
        .main(table.paged(list.next_cursor))
        .show()
}

async fn invoices(page: Page) -> Shown {
    let (mut filter, mut query) =
        (Form::filter(&page), InvoiceQuery { cursor: page.cursor(), ..Default::default() });
    filter.number("order", ("Order", "订单号"), &mut query.order_no).attributes("inputmode=numeric");
    filter.is_sent()?;
    let list = page.services().invoices().list_invoices(query).await?;
    Screen::new(&page, ("Invoices", "发票")).main(filter).main(orders::invoice_table(&page, &list)).show()
}

async fn download(page: Page, Key(invoice_no): Key) -> Shown {
    Ok(page.shop.invoice_download(InvoiceRef { invoice_no, member_id: None }).await?)
}
