//! Finding orders in the projection, and exporting what was found.

use contracts::*;
use kernel::{
    Currency, Ids, Result,
    time::{MINUTE, Zone},
    validate,
};
use sheets::Writer;
use store::Select;

use crate::{AdminService, projection::select_summaries};

const ORDERS_IN_A_PIECE: i64 = 200;
/// An order gets its number when its checkout begins, a moment before it is placed.
const LONGEST_CHECKOUT: i64 = 10 * MINUTE;

const MATCHES: &str = "order_no IN (
    SELECT o.order_no FROM admin_search_terms t JOIN admin_orders o ON o.member_id = t.member_id
    WHERE t.term = ANY($) AND t.term IN (o.buyer, o.receiver_name, o.receiver_phone)
    UNION ALL SELECT order_no FROM admin_orders WHERE tracking_no = ANY($))";

#[async_trait]
impl OrderSearch for AdminService {
    async fn list_order_summaries(&self, query: OrderSummaryQuery) -> Result<OrderSummaryList> {
        let (mut window, mut select) =
            (Window::new(query.cursor, query.limit)?, Select::new(select_summaries!("")));
        let text = validate::line(("search", "搜索词"), query.q(), 254)?;
        match text.parse::<i64>() {
            Ok(order_no) if self.has_order(order_no).await? => {
                select.and("order_no = $", order_no);
            }
            _ if text.is_empty() => {}
            _ => select.and(MATCHES, vec![normal_login(&text), text.clone()]),
        }
        // With a search, the `|| ''` keeps the planner off the status's index.
        let by_status = if text.is_empty() { "status = $" } else { "status || '' = $" };
        select.and_maybe(by_status, query.status.map(|_| query.status().name()));
        select.and_maybe("member_id = $", query.member_id);

        let zone = self.context.services.settings().await?.zone()?;
        if let Some(day) = &query.from {
            let start = zone.span(day)?.start;
            select.and("created_at >= $", start);
            select.and("order_no >= $", Ids::first_at(start - LONGEST_CHECKOUT));
        }
        if let Some(day) = &query.through {
            let end = zone.span(day)?.end;
            select.and("created_at < $", end);
            window.before = window.before.min(Ids::first_at(end + MINUTE));
        }
        let rows = select.page(&self.context.store, "order_no", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |order: &OrderSummary| order.order_no);
        Ok(OrderSummaryList { items, next_cursor })
    }

    async fn get_order_export(&self, OrderExport { query, chinese }: OrderExport) -> Result<CsvPiece> {
        let query = OrderSummaryQuery { limit: Some(ORDERS_IN_A_PIECE), ..query.unwrap_or_default() };
        let header = || Writer::with_header(COLUMNS.map(|(en, zh)| if chinese { zh } else { en }));
        let mut file = if query.cursor.is_none() { header() } else { Writer::default() };
        let (services, page) = (&self.context.services, self.list_order_summaries(query).await?);
        let settings = services.settings().await?;
        for summary in &page.items {
            let order = services.orders().get_order(OrderRef::by_staff(summary.order_no, "export")).await?;
            write_lines(&mut file, &order, settings.money()?, &settings.zone()?)?;
        }
        Ok(CsvPiece { content: file.finish(), next_cursor: page.next_cursor })
    }
}

impl AdminService {
    async fn has_order(&self, order_no: i64) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM admin_orders WHERE order_no = $1)";
        self.context.store.one(sql, store::params![order_no]).await
    }
}

#[rustfmt::skip]
const COLUMNS: [(&str, &str); 22] = [
    ("Order", "订单号"), ("Status", "状态"), ("Placed", "下单时间"), ("Paid at", "支付时间"), ("Buyer", "买家"),
    ("Product", "商品"), ("Options", "规格"), ("SKU code", "SKU 编码"), ("Quantity", "数量"), ("Unit price", "单价"),
    ("Line total", "明细实付"), ("Units refunded", "退款件数"),
    ("Freight", "运费"), ("Order total", "订单金额"), ("Order refunded", "退款金额"),
    ("Receiver", "收件人"), ("Phone", "电话"), ("Province", "省份"), ("Address", "地址"), ("Note", "备注"),
    ("Carrier", "承运商"), ("Tracking number", "运单号"),
];

/// A row for each line. The order's own amounts are on its first row alone, so that a column adds up.
fn write_lines(file: &mut Writer, order: &Order, currency: Currency, zone: &Zone) -> Result<()> {
    let (placed, paid) =
        (zone.clock_time(order.created_at)?, order.paid_at.map(|at| zone.clock_time(at)).transpose()?);
    let to = order.receiver.clone().unwrap_or_default();
    let address = [&*to.city, &to.district, &to.street].join(" ");
    for (position, line) in order.lines.iter().enumerate() {
        let options: Vec<_> = line.options.iter().map(|option| &*option.value).collect();
        file.text(&order.order_no.to_string()).text(order.status().name());
        file.value(&placed).value(paid.as_deref().unwrap_or_default()).text(&order.buyer);
        file.text(&line.name).text(&options.join(" / ")).text(&line.sku_code).value(line.quantity);
        file.value(currency.decimal(line.unit_price))
            .value(currency.decimal(line.payable))
            .value(line.refunded_quantity);
        for amount in [order.freight, order.payable, order.refunded] {
            file.value(if position == 0 { currency.decimal(amount) } else { String::new() });
        }
        for text in
            [&*to.name, &to.phone, &to.province, &address, &order.note, order.carrier(), order.tracking_no()]
        {
            file.text(text);
        }
        file.end_row();
    }
    Ok(())
}
