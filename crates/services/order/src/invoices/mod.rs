//! Invoices (发票), for the cash that completed orders brought. Numbers come from a row that is held to commit,
//! so they have no gap.

mod document;

use std::sync::Arc;

use bus::Change;
use contracts::*;
use kernel::{Error, Money, Result, refusal, refuse, validate};
use store::{Json, Select, params};

use crate::{OrderService, after_sale, orders, rows};

const MOST_ORDERS: usize = 100;
const MOST_LINES: usize = 10_000;

const COLUMNS: &str =
    "invoice_no, member_id, status, order_nos, title, tax_id, seller_name, seller_tax_id, currency,
     tax_percent, net, tax, total, created_at, voided_at";

#[async_trait]
impl Invoices for OrderService {
    async fn apply_for_invoice(&self, mut new: NewInvoice) -> Result<Invoice> {
        new.order_nos.sort_unstable();
        new.order_nos.dedup();
        validate::within(("number of orders", "订单数"), new.order_nos.len() as i64, 1..=MOST_ORDERS as i64)?;
        new.title = validate::required(("title", "发票抬头"), &new.title, 100)?;

        self.options.fonts.check(&new.title)?;
        new.tax_id = Some(tax_id(new.tax_id())?).filter(|tax_id| !tax_id.is_empty());
        let settings = self.context.services.settings().await?;
        self.context.write(move |tx| issue(tx, new, settings)).await
    }

    async fn get_invoice(&self, InvoiceRef { invoice_no, member_id }: InvoiceRef) -> Result<Invoice> {
        let sql = format!(
            "SELECT {COLUMNS}, lines FROM order_invoices
             WHERE invoice_no = $1 AND member_id = COALESCE($2, member_id)"
        );
        self.context
            .store
            .optional(&sql, params![invoice_no, member_id])
            .await?
            .ok_or_else(|| not_found(invoice_no))
    }

    async fn list_invoices(&self, query: InvoiceQuery) -> Result<InvoiceList> {
        let window = Window::new(query.cursor, query.limit)?;
        let mut select = Select::new(format!("SELECT {COLUMNS} FROM order_invoices"));
        select.and_maybe("member_id = $", query.member_id);
        select.and_maybe(
            "invoice_no = (SELECT invoice_no FROM order_invoiced WHERE order_no = $)",
            query.order_no,
        );
        let rows = select.page(&self.context.store, "invoice_no", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |invoice: &Invoice| invoice.invoice_no);
        Ok(InvoiceList { items, next_cursor })
    }

    async fn get_invoice_pdf(&self, request: InvoiceRef) -> Result<Pdf> {
        let (invoice, zone) =
            (self.get_invoice(request).await?, self.context.services.settings().await?.zone()?);
        let (document, fonts) = (document::of(invoice, &zone)?, self.options.fonts.clone());
        Ok(Pdf { content: kernel::heavy(move || pdf::render(&document, &fonts)).await? })
    }
}

async fn issue(tx: Change, new: NewInvoice, settings: Arc<Settings>) -> Result<Invoice> {
    let NewInvoice { member_id, order_nos, title, tax_id } = new;
    let mut lines = Vec::new();
    for &order_no in &order_nos {
        let order =
            orders::visible(rows::lock(&tx, order_no).await?, &OrderRef::by_member(order_no, member_id))?;
        if order.status() != OrderStatus::Completed {
            refuse!(
                InvalidTransition,
                "Order {order_no} is not completed.",
                "订单 {order_no} 尚未完成，不能开票。"
            );
        }
        after_sale::check_none_open(&tx, order_no).await?;
        lines.extend(document::lines(&order));
        validate::at_most(("lines in an invoice", "发票明细"), lines.len(), MOST_LINES)?;
    }
    let total = Money::new(lines.iter().map(|line| line.amount).sum())?.minor_units();
    if total == 0 {
        refuse!(
            InvalidInput,
            "No cash was paid, so there is nothing to invoice.",
            "没有实付金额，无法开票。"
        );
    }
    let invoice_no: i64 =
        tx.one("UPDATE order_invoice_counter SET last_no = last_no + 1 RETURNING last_no", params![]).await?;
    for &order_no in &order_nos {
        let sql = "INSERT INTO order_invoiced (order_no, invoice_no) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        if !tx.changed(sql, params![order_no, invoice_no]).await? {
            refuse!(
                AlreadyInvoiced,
                "Order {order_no} already has an invoice.",
                "订单 {order_no} 已开过发票。"
            );
        }
    }
    let (percent, numbers) = (settings.tax_percent, order_nos.iter().map(i64::to_string).collect::<Vec<_>>());
    let tax = document::included_tax(total, percent);
    let seller = if settings.seller_name.is_empty() { &settings.shop_name } else { &settings.seller_name };
    let sql = format!(
        "INSERT INTO order_invoices ({COLUMNS}, lines)
         VALUES ($1, $2, 'issued', $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, NULL, $14)
         RETURNING {COLUMNS}, lines"
    );
    let (seller_tax_id, currency) = (&settings.seller_tax_id, &settings.currency);
    tx.one(
        &sql,
        params![
            invoice_no,
            member_id,
            Json(numbers),
            title,
            tax_id,
            seller,
            seller_tax_id,
            currency,
            percent,
            total - tax,
            tax,
            total,
            tx.now,
            Json(lines)
        ],
    )
    .await
}

/// Voids the locked order's invoice, if it has one, which frees all of that invoice's orders.
pub(crate) async fn void(tx: &Change, order_no: i64) -> Result<()> {
    let voided = tx.optional::<i64>(
        "UPDATE order_invoices SET status = 'void', voided_at = $2
         WHERE invoice_no = (SELECT invoice_no FROM order_invoiced WHERE order_no = $1) AND status = 'issued'
         RETURNING invoice_no",
        params![order_no, tx.now],
    );
    let Some(invoice_no) = voided.await? else { return Ok(()) };
    tx.run("DELETE FROM order_invoiced WHERE invoice_no = $1", params![invoice_no]).await
}

fn tax_id(typed: &str) -> Result<String> {
    let tax_id: String = typed.split_whitespace().collect::<String>().to_uppercase();
    let is_plain = tax_id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if !(tax_id.is_empty() || is_plain && (5..=30).contains(&tax_id.len())) {
        refuse!(
            InvalidInput,
            "A tax number has 5 to 30 letters and digits.",
            "税号应为 5 到 30 位字母或数字。"
        );
    }
    Ok(tax_id)
}

fn not_found(invoice_no: i64) -> Error {
    refusal!(NotFound, "There is no invoice {invoice_no}.", "发票 {invoice_no} 不存在。")
}
