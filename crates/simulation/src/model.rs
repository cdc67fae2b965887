//! What the books must say, worked out afresh. From the shop it takes only decisions: which orders were placed,
//! paid and shipped, and which cases ended how. Those it holds against what people were told.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use contracts::*;

use crate::world::*;

const ALL: Option<i64> = Some(1_000);

#[derive(Default)]
struct Expected {
    sold: BTreeMap<i64, i64>,
    points: BTreeMap<i64, i64>,
    growth: BTreeMap<i64, i64>,
    flash: BTreeMap<i64, i64>,
    used_coupons: BTreeSet<i64>,
}

pub async fn check(world: &World) -> Result<()> {
    let services = &world.services;
    let orders = services.orders().list_all_orders(PageQuery { cursor: None, limit: ALL }).await?.items;
    let cases = services
        .after_sales()
        .list_after_sales(AfterSaleQuery { limit: ALL, ..Default::default() })
        .await?
        .items;
    let refunds =
        services.refunds().list_refunds(RefundQuery { limit: ALL, ..Default::default() }).await?.items;
    check_promises(world, &orders, &cases)?;
    let mut expected = Expected::default();
    for order in &orders {
        world.chance.count("order", order.status().name());
        let cases: Vec<_> = cases.iter().filter(|case| case.order_no == order.order_no).collect();
        cases.iter().for_each(|case| world.chance.count("case", case.status().name()));
        let refunds: Vec<_> = refunds.iter().filter(|refund| refund.order_no == order.order_no).collect();
        check_price(world, order)
            .and_then(|()| check_goods(world, order, &cases, &mut expected))
            .and_then(|()| check_money(world, order, &cases, &refunds, &mut expected))
            .with_context(|| format!("{order:#?} {cases:#?} {refunds:#?}"))?;
    }
    check_balances(world, expected).await
}

/// Whatever was acknowledged stands, and one key made one order.
fn check_promises(world: &World, orders: &[Order], cases: &[AfterSale]) -> Result<()> {
    let (told, trades) = (world.told.lock(), world.bank.trades.lock());
    let find = |order_no| orders.iter().find(|order| order.order_no == order_no).context("an order is lost");
    ensure!(
        orders.iter().map(|order| &order.note).collect::<BTreeSet<_>>().len() == orders.len(),
        "a key made two orders"
    );
    for then in &told.orders {
        let now = find(then.order_no)?;
        let stands = |time: fn(&Order) -> Option<i64>| time(then).is_none() || time(then) == time(now);
        let has_moved_on = stands(|it| it.paid_at) && stands(|it| it.shipped_at) && stands(|it| it.closed_at);
        ensure!(now.version >= then.version && has_moved_on, "{then:#?} went back to {now:#?}");
    }
    for case in &told.cases {
        ensure!(cases.iter().any(|now| now.after_sale_no == case.after_sale_no), "{case:#?} is lost");
    }
    for payment_no in &told.accepted_payment_nos {
        ensure!(
            find(trades[payment_no].order_no)?.status() != OrderStatus::Unpaid,
            "payment {payment_no} is lost"
        );
    }
    let parcels = orders.iter().filter(|order| order.shipped_at.is_some()).count();
    ensure!(
        world.courier.waybills.lock().len() == parcels,
        "the carrier has other parcels than the {parcels} shipped"
    );
    Ok(())
}

fn check_price(world: &World, order: &Order) -> Result<()> {
    let basket = world.told.lock().baskets[order.note.parse::<usize>()?].clone();
    let price = |line: &OrderLine| match line.flash_sale_id {
        Some(_) => FLASH_PRICE,
        None => SHELF[world.sku_ids.iter().position(|id| *id == line.sku_id).expect("a known SKU")].0,
    };
    let goods: i64 = order.lines.iter().map(|line| price(line) * line.quantity).sum();
    let discounted = (goods - basket.coupon_id.map_or(0, |_| COUPON_AMOUNT)).max(0);
    let points = basket.points.min(discounted);
    ensure!(
        (order.payable, order.points_spent) == (discounted - points + FREIGHT, points),
        "the price is wrong"
    );
    ensure!(
        (Some(order.payable), order.coupon_id) == (basket.expected_payable, basket.coupon_id),
        "the buyer agreed to less"
    );
    Ok(())
}

fn check_goods(world: &World, order: &Order, cases: &[&AfterSale], expected: &mut Expected) -> Result<()> {
    ensure!(order.status() != OrderStatus::Unpaid, "it never closed");
    let waybill = order
        .tracking_no
        .as_ref()
        .and_then(|number| world.courier.waybills.lock().get(&number.parse().ok()?).cloned());
    ensure!(
        waybill.as_ref().map(|waybill| waybill.0) == order.shipped_at.map(|_| order.order_no),
        "its waybill is wrong"
    );
    let mut kept_units = 0;
    for (position, line) in order.lines.iter().enumerate().filter(|_| order.paid_at.is_some()) {
        let units = |counts: &dyn Fn(&AfterSale) -> bool, of: fn(&AfterSaleLine) -> i64| -> i64 {
            cases
                .iter()
                .filter(|case| counts(case))
                .flat_map(|case| &case.lines)
                .filter(|it| it.line_id == line.id)
                .map(of)
                .sum()
        };
        let is_paid_back = |case: &AfterSale| {
            matches!(case.status(), AfterSaleStatus::Refunding | AfterSaleStatus::Completed)
        };
        ensure!(units(&is_paid_back, |it| it.quantity) <= line.quantity, "units were refunded twice");
        let refunded = units(&|case| case.status() == AfterSaleStatus::Completed, |it| it.quantity);
        let came_back =
            units(&|case| is_paid_back(case) && case.kind() == AfterSaleKind::ReturnRefund, |it| {
                it.quantity - it.damaged
            });
        // What left the warehouse is what the carrier took, or else what is still owed to the buyer.
        let gone = waybill.as_ref().map_or(line.quantity - refunded, |waybill| waybill.1[position]);
        *expected.sold.entry(line.sku_id).or_default() += gone - came_back;
        kept_units += line.quantity - refunded;
    }
    ensure!((kept_units == 0) == (order.status() == OrderStatus::Closed), "it has {kept_units} units left");
    if kept_units > 0 || order.shipped_at.is_some() {
        ensure!(
            order.coupon_id.is_none_or(|id| expected.used_coupons.insert(id)),
            "its coupon was used twice"
        );
        let at_flash_price = order.lines.iter().filter(|line| line.flash_sale_id.is_some());
        *expected.flash.entry(order.member_id).or_default() +=
            at_flash_price.map(|line| line.quantity).sum::<i64>();
    }
    Ok(())
}

fn check_money(
    world: &World,
    order: &Order,
    cases: &[&AfterSale],
    refunds: &[&Refund],
    expected: &mut Expected,
) -> Result<()> {
    let completed = cases
        .iter()
        .filter(|case| case.status() == AfterSaleStatus::Completed)
        .filter_map(|case| case.refund);
    let (cash_back, freight_back, points_back) = completed.fold((0, 0, 0), |sums, refund| {
        (sums.0 + refund.amount, sums.1 + refund.freight, sums.2 + refund.points)
    });
    let owed = if order.paid_at.is_some() { order.payable - cash_back } else { 0 };
    if order.paid_at.is_some() && order.status() == OrderStatus::Closed {
        let kept = if order.shipped_at.is_some() { FREIGHT } else { 0 };
        ensure!((owed, points_back) == (kept, order.points_spent), "refunding every unit left {owed}");
    }

    // The provider still holds what staff paid back another way, and the surplus that it refused to send back.
    let stayed = refunds.iter().filter(|refund| match refund.status() {
        RefundStatus::Failed => refund.after_sale_no.is_none(),
        _ => refund.offline_note.is_some(),
    });
    let trades = world.bank.trades.lock();
    let paid: Vec<_> =
        trades.values().filter(|entry| entry.order_no == order.order_no && entry.paid > 0).collect();
    let held: i64 = paid.iter().map(|entry| entry.paid - entry.refunded()).sum();
    ensure!(
        held == owed + stayed.map(|refund| refund.amount).sum::<i64>(),
        "the provider holds {held}, and {owed} is owed"
    );
    ensure!(
        paid.iter().all(|entry| entry.refunded() <= entry.paid),
        "a payment was refunded beyond its amount"
    );
    (usize::from(order.paid_at.is_some())..paid.len()).for_each(|_| world.chance.count("payment", "surplus"));

    if order.paid_at.is_some() {
        let earned = (owed - (FREIGHT - freight_back)) / 100;
        *expected.points.entry(order.member_id).or_default() += earned + points_back - order.points_spent;
        *expected.growth.entry(order.member_id).or_default() += earned;
    }
    Ok(())
}

async fn check_balances(world: &World, mut expected: Expected) -> Result<()> {
    let services = &world.services;
    for (&id, (_, opening)) in world.sku_ids.iter().zip(SHELF) {
        let (sku, left) =
            (services.skus().get_sku(Ref { id }).await?, opening - *expected.sold.entry(id).or_default());
        ensure!((sku.on_hand, sku.held) == (left, 0) && left >= 0, "{left} should be on hand: {sku:#?}");
    }
    let mut used_coupons = BTreeSet::new();
    for member_id in MEMBERS {
        let visits = world.told.lock().visits.iter().filter(|visit| visit.0 == member_id).count() as i64;
        let points = OPENING_POINTS + 10 * visits + *expected.points.entry(member_id).or_default();
        let wanted = (points, 0, *expected.growth.entry(member_id).or_default());
        let member = services.accounts().get_member(MemberRef { member_id }).await?;
        ensure!(
            (member.points, member.points_held, member.growth) == wanted,
            "{member:#?} should have {wanted:?}"
        );
        let coupons = services.coupons().list_member_coupons(PageQuery::default().of(member_id)).await?.items;
        ensure!(
            coupons.len() <= 2 && coupons.iter().all(|coupon| coupon.status() != CouponStatus::Held),
            "{coupons:#?}"
        );
        used_coupons.extend(
            coupons.iter().filter(|coupon| coupon.status() == CouponStatus::Used).map(|coupon| coupon.id),
        );
    }
    ensure!(
        used_coupons == expected.used_coupons,
        "coupons {used_coupons:?} are used, not {:?}",
        expected.used_coupons
    );
    let (taken, sold) =
        (services.flash_sales().list_flash_sales(PageQuery::default()).await?.items[0].taken, expected.flash);
    let within_limits = taken <= FLASH_QUOTA && sold.values().all(|units| *units <= FLASH_LIMIT);
    ensure!(
        taken == sold.values().sum::<i64>() && within_limits,
        "the flash sale counts {taken}, and sold {sold:?}"
    );
    Ok(())
}
