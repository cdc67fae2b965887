//! What an invoice says.

use contracts::*;
use kernel::{Result, time::Zone};

/// The units that were kept, for the cash that was kept, and the freight.
pub(super) fn lines(order: &Order) -> Vec<InvoiceLine> {
    let goods = order.lines.iter().filter(|line| line.refunded_quantity < line.quantity).map(|line| {
        let name = std::iter::once(&*line.name).chain(line.options.iter().map(|option| &*option.value));
        InvoiceLine {
            name: name.collect::<Vec<_>>().join(" "),
            quantity: line.quantity - line.refunded_quantity,
            amount: line.payable - line.refunded,
        }
    });
    let freight = InvoiceLine { name: "运费 Freight".into(), quantity: 1, amount: order.freight };
    goods.chain((order.freight > 0).then_some(freight)).collect()
}

/// Rounded half up.
pub(super) fn included_tax(total: i64, percent: i64) -> i64 {
    (2 * total * percent + 100 + percent) / (2 * (100 + percent))
}

pub(super) fn of(invoice: Invoice, zone: &Zone) -> Result<pdf::Invoice> {
    let is_void = invoice.status() == InvoiceStatus::Void;
    let Invoice { order_nos, currency, tax_percent, net, tax, total, .. } = invoice;
    let line = |InvoiceLine { name, quantity, amount }| pdf::Line { name, quantity, amount };
    Ok(pdf::Invoice {
        number: invoice.invoice_no.to_string(),
        issued_on: zone.local(invoice.created_at)?.date().to_string(),
        seller: pdf::Party { name: invoice.seller_name, tax_id: invoice.seller_tax_id },
        buyer: pdf::Party { name: invoice.title, tax_id: invoice.tax_id.unwrap_or_default() },
        lines: invoice.lines.into_iter().map(line).collect(),
        is_void,
        order_nos,
        currency,
        tax_percent,
        net,
        tax,
        total,
    })
}
