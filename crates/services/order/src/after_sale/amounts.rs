//! What units are worth, from the shares that their order recorded, and what refunding them does to the order.

use std::collections::HashMap;

use contracts::*;
use kernel::share_of_first;

/// The units of each line in those of the cases that count.
pub(super) fn units_in(cases: &[AfterSale], counts: fn(AfterSaleStatus) -> bool) -> HashMap<i64, i64> {
    let mut units = HashMap::new();
    for line in cases.iter().filter(|case| counts(case.status())).flat_map(|case| &case.lines) {
        *units.entry(line.line_id).or_default() += line.quantity;
    }
    units
}

/// Values a case's units as those that come next after the ones whose refund is already fixed.
pub(super) fn value(case: &mut AfterSale, order: &Order, others: &[AfterSale]) {
    let fixed =
        units_in(others, |status| matches!(status, AfterSaleStatus::Refunding | AfterSaleStatus::Completed));
    for claimed in &mut case.lines {
        let (line, before) =
            (&order.lines[index(claimed)], fixed.get(&claimed.line_id).copied().unwrap_or(0));
        let of = |total| {
            share_of_first(before + claimed.quantity, line.quantity, total)
                - share_of_first(before, line.quantity, total)
        };
        (claimed.amount, claimed.points) = (of(line.payable), of(line.points_spent));
    }
    let sum = |figure: fn(&AfterSaleLine) -> i64| case.lines.iter().map(figure).sum::<i64>();
    let units: i64 = order.lines.iter().map(|line| line.quantity).sum();
    let is_last = fixed.values().sum::<i64>() + sum(|line| line.quantity) == units;
    let freight = if is_last && order.shipped_at.is_none() { order.freight } else { 0 };
    let (amount, points) = (sum(|line| line.amount) + freight, sum(|line| line.points));
    case.refund = Some(AfterSaleRefund { amount, freight, points, ..AfterSaleRefund::default() });
}

pub(super) fn restock(order: &mut Order, case: &AfterSale) {
    for claimed in &case.lines {
        order.lines[index(claimed)].restocked_quantity += claimed.quantity - claimed.damaged;
    }
}

/// `unit` is the minor units in one whole unit of the currency.
pub(super) fn refund(order: &mut Order, case: &AfterSale, unit: i64) {
    for claimed in &case.lines {
        let line = &mut order.lines[index(claimed)];
        line.refunded_quantity += claimed.quantity;
        line.refunded += claimed.amount;
    }
    if order.shipped_at.is_none() {
        restock(order, case);
    }
    let refund = case.refund.unwrap_or_default();
    order.refunded += refund.amount;
    order.points_returned += refund.points;
    // The member keeps what the remaining cash would have earned, at the rates of the day of payment.
    let paid_units = (order.payable - order.freight) / unit;
    let kept_units = order.lines.iter().map(|line| line.payable - line.refunded).sum::<i64>() / unit;
    let lost = |earned: i64| earned.checked_div(paid_units).unwrap_or(0) * (paid_units - kept_units);
    (order.points_reversed, order.growth_reversed) = (lost(order.points_earned), lost(order.growth_earned));
}

/// Lines are numbered from 1.
fn index(claimed: &AfterSaleLine) -> usize {
    claimed.line_id as usize - 1
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::pricing::tests::quotes;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

        #[test]
        fn refunding_every_unit_in_any_order_and_grouping_returns_exactly_what_was_paid(
            (quote, _) in quotes(),
            groups in vec(0..6usize, 40),
            completions in Just((0..6usize).collect::<Vec<_>>()).prop_shuffle(),
            shipped: bool,
        ) {
            let Quote { payable, freight, points_spent, lines, .. } = quote;
            let (points_earned, shipped_at) = ((payable - freight) / 100 * 3, shipped.then_some(1));
            let mut order = Order { payable, freight, points_spent, points_earned, shipped_at, lines, ..Order::default() };
            let units: Vec<_> = order.lines.iter().flat_map(|line| vec![line.id; line.quantity as usize]).zip(groups).collect();

            let mut cases = Vec::new();
            for group in 0..6 {
                let line = |line: &OrderLine| {
                    let quantity = units.iter().filter(|unit| **unit == (line.id, group)).count() as i64;
                    AfterSaleLine { line_id: line.id, quantity, ..AfterSaleLine::default() }
                };
                let lines: Vec<_> = order.lines.iter().map(line).filter(|line| line.quantity > 0).collect();
                let mut case = AfterSale { lines, status: AfterSaleStatus::Refunding.into(), ..AfterSale::default() };
                if !case.lines.is_empty() {
                    value(&mut case, &order, &cases);
                    prop_assert!(case.lines.iter().all(|line| line.amount >= 0 && line.points >= 0));
                    cases.push(case);
                }
            }
            for case in completions.into_iter().filter_map(|position| cases.get(position)) {
                refund(&mut order, case, 100);
                let kept: i64 = order.lines.iter().map(|line| line.payable - line.refunded).sum();
                prop_assert_eq!(order.points_earned - order.points_reversed, kept / 100 * 3);
            }

            prop_assert_eq!(order.refunded, if shipped { payable - freight } else { payable });
            prop_assert_eq!((order.points_returned, order.points_reversed), (points_spent, points_earned));
            prop_assert!(order.lines.iter().all(|line| (line.refunded, line.refunded_quantity) == (line.payable, line.quantity)));
        }
    }
}
