//! What an invoice says.

use contracts::*;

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
