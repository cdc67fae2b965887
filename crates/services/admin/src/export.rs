//! The orders that a search finds, as pieces of a CSV file.

use contracts::*;
use kernel::{Currency, Result, time::Zone};
use sheets::Writer;

use crate::AdminService;

const ORDERS_IN_A_PIECE: i64 = 200;

#[rustfmt::skip]
const COLUMNS: [(&str, &str); 22] = [
    ("Order", "订单号"), ("Status", "状态"), ("Placed", "下单时间"), ("Paid at", "支付时间"), ("Buyer", "买家"),
    ("Product", "商品"), ("Options", "规格"), ("SKU code", "SKU 编码"), ("Quantity", "数量"), ("Unit price", "单价"),
    ("Line total", "明细实付"), ("Units refunded", "退款件数"),
    ("Freight", "运费"), ("Order total", "订单金额"), ("Order refunded", "退款金额"),
    ("Receiver", "收件人"), ("Phone", "电话"), ("Province", "省份"), ("Address", "地址"), ("Note", "备注"),
    ("Carrier", "承运商"), ("Tracking number", "运单号"),
];

impl AdminService {
    pub(crate) async fn export_orders(
        &self,
        OrderExport { query, chinese }: OrderExport,
    ) -> Result<CsvPiece> {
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

/// A row for each line. The order's own amounts are on its first row alone, so that a column adds up.
fn write_lines(file: &mut Writer, order: &Order, currency: Currency, zone: &Zone) -> Result<()> {
    let (placed, paid) =
        (zone.clock_time(order.created_at)?, order.paid_at.map(|at| zone.clock_time(at)).transpose()?);
    let to = order.receiver.clone().unwrap_or_default();
    let address = [&*to.city, &to.district, &to.street].join(" ");
    for (position, line) in order.lines.iter().enumerate() {
        file.text(&order.order_no.to_string()).text(order.status().name());
        file.value(&placed).value(paid.as_deref().unwrap_or_default()).text(&order.buyer);
        file.text(&line.name)
            .text(&SkuOption::joined(&line.options))
            .text(&line.sku_code)
            .value(line.quantity);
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
