//! What shoppers and staff do. Most of it is ill-timed or refused, as in life.

use std::sync::Arc;

use contracts::{topics::*, *};
use kernel::{Result, time::DAY};

use crate::{
    carrier,
    provider::{self, Bank},
    world::{self, MEMBERS, World},
};

const STAFF: &str = "staff";

pub async fn act(world: Arc<World>) -> Result<()> {
    let (chance, member_id) = (&world.chance, MEMBERS[world.chance.below(MEMBERS.len())]);
    let (order, case, payment_no) = {
        let told = world.told.lock();
        (chance.pick(&told.orders), chance.pick(&told.cases), chance.pick(&told.payment_nos))
    };
    match (chance.below(100), order, case, payment_no) {
        (0..2, ..) => visit(&world, member_id, chance.now() / DAY).await,
        (2..6, ..) => {
            world.services.coupons().claim_coupon(OwnRef { member_id, id: world.coupon_id }).await.map(drop)
        }
        (6..12, _, _, Some(payment_no)) => pay(&world, payment_no).await,
        (12..40, _, Some(case), _) => on_case(&world, case).await,
        (40..80, Some(order), ..) => on_order(&world, order).await,
        (80..83, ..) => mend_refund(&world).await,
        _ => shop(&world, member_id).await,
    }
}

async fn visit(world: &World, member_id: i64, day: i64) -> Result<()> {
    world.told.lock().visits.insert((member_id, day));
    world.context.publish_alone(FirstAccess { member_id, day }.seal()).await
}

/// A gateway tries again on the member's next request.
pub async fn repeat_visits(world: &World) -> Result<()> {
    let visits = world.told.lock().visits.clone();
    for (member_id, day) in visits {
        visit(world, member_id, day).await?;
    }
    Ok(())
}

async fn shop(world: &World, member_id: i64) -> Result<()> {
    let (chance, services) = (&world.chance, &world.services);
    let units =
        |_| Units { sku_id: world.sku_ids[chance.below(world.sku_ids.len())], quantity: chance.up_to(3) };
    let mut basket = Basket {
        member_id,
        address_id: world.address_ids[&member_id],
        items: (0..chance.up_to(2)).map(units).collect(),
        points: if chance.one_in(3) { chance.up_to(700) } else { 0 },
        ..Basket::default()
    };
    if chance.one_in(3) {
        for Units { sku_id, quantity } in std::mem::take(&mut basket.items) {
            let line = services.carts().add_to_cart(NewCartItem { member_id, sku_id, quantity }).await?;
            basket.cart_item_ids.push(line.id);
        }
    }
    let mut quote = services.checkout().preview(basket.clone()).await?;
    if let Some(choice) = chance.pick(&quote.coupons) {
        basket.coupon_id = Some(choice.id);
        quote = services.checkout().preview(basket.clone()).await?;
    }
    {
        let mut told = world.told.lock();
        let position = told.baskets.len().to_string();
        basket = Basket {
            expected_payable: Some(quote.payable),
            idempotency_key: position.clone(),
            note: position,
            ..basket
        };
        told.baskets.push(basket.clone());
    }
    let submit =
        async || services.checkout().submit(basket.clone()).await.inspect(|order| remember(world, order));
    let order = match chance.below(4) {
        0 => futures_util::future::join(submit(), submit()).await.1?,
        _ => match submit().await {
            Err(error) if !error.is_refusal() => submit().await?,
            answer => answer?,
        },
    };
    if chance.one_in(5) { Ok(()) } else { prepare(world, &order).await }
}

fn remember(world: &World, order: &Order) {
    world.told.lock().orders.push(order.clone());
}

async fn prepare(world: &World, order: &Order) -> Result<()> {
    let payment =
        NewPayment { order_no: order.order_no, member_id: order.member_id, method: provider::METHOD.into() };
    let payment_no = world.services.payments().prepare_payment(payment).await?.payment_no;
    world.told.lock().payment_nos.push(payment_no);
    if world.chance.one_in(4) { Ok(()) } else { pay(world, payment_no).await }
}

async fn pay(world: &World, payment_no: i64) -> Result<()> {
    if world.bank.pay(payment_no) && !world.chance.one_in(5) {
        let answer = world.services.payments().receive_notification(Bank::notification(payment_no)).await?;
        world.told.lock().accepted_payment_nos.extend((answer.status == 200).then_some(payment_no));
    }
    Ok(())
}

async fn on_order(world: &World, order: Order) -> Result<()> {
    let (chance, services, Order { order_no, member_id, .. }) = (&world.chance, &world.services, &order);
    let (order_no, member_id, mine) = (*order_no, *member_id, OrderRef::by_member(*order_no, *member_id));
    let changed = match chance.below(20) {
        0..2 => return prepare(world, &order).await,
        2 => services.payments().sync_payments(mine).await,
        3..5 => services.orders().cancel_order(mine).await,
        5 => {
            let correction =
                AddressCorrection { order_no, staff: STAFF.into(), receiver: Some(world::address("江苏")) };
            services.orders().correct_address(correction).await
        }
        6..11 => {
            let shipment = NewShipment {
                order_no,
                staff: STAFF.into(),
                carrier: carrier::CODE.into(),
                ..Default::default()
            };
            services.shipments().ship(shipment).await
        }
        11..13 => services.orders().confirm_receipt(mine).await,
        13 => {
            let invoice =
                NewInvoice { member_id, order_nos: vec![order_no], title: "Buyer".into(), tax_id: None };
            return services.invoices().apply_for_invoice(invoice).await.map(drop);
        }
        _ => return open_case(world, &order).await,
    };
    changed.map(|order| remember(world, &order))
}

async fn open_case(world: &World, order: &Order) -> Result<()> {
    let (chance, line) = (&world.chance, &order.lines[world.chance.below(order.lines.len())]);
    let mut new = NewAfterSale {
        member_id: order.member_id,
        order_no: order.order_no,
        kind: (order.shipped_at.is_some() && !chance.one_in(3)).into(),
        reason: "Changed my mind".into(),
        lines: vec![LineUnits { line_id: line.id, quantity: chance.up_to(line.quantity) }],
        ..NewAfterSale::default()
    };
    if chance.one_in(5) {
        (new.staff, new.lines) = (Some(STAFF.into()), Vec::new());
    }
    let case = world.services.after_sales().create_after_sale(new).await?;
    world.told.lock().cases.push(case);
    Ok(())
}

async fn on_case(world: &World, AfterSale { after_sale_no, member_id, lines, .. }: AfterSale) -> Result<()> {
    let (chance, cases) = (&world.chance, world.services.after_sales());
    let (command, damaged) = match chance.below(16) {
        0 => {
            return cases
                .cancel_after_sale(AfterSaleRef { after_sale_no, member_id, staff: None })
                .await
                .map(drop);
        }
        1..5 => {
            let shipment =
                ReturnShipment { after_sale_no, member_id, carrier: "EMS".into(), tracking_no: "1".into() };
            return cases.enter_return_shipment(shipment).await.map(drop);
        }
        5 => ("REJECT", 0),
        6..8 => ("RETRY_REFUND", 0),
        8..12 => ("CONFIRM_RECEIVE", chance.below(2)),
        _ => ("APPROVE", 0),
    };
    let damaged =
        lines.iter().take(damaged).map(|line| LineUnits { line_id: line.line_id, quantity: 1 }).collect();
    let command = AfterSaleCommand {
        after_sale_no,
        staff: STAFF.into(),
        command: command.into(),
        damaged,
        ..Default::default()
    };
    cases.send_after_sale_command(command).await.map(drop)
}

async fn mend_refund(world: &World) -> Result<()> {
    let refunds = world.services.refunds();
    let failed = refunds
        .list_refunds(RefundQuery { status: Some(RefundStatus::Failed.into()), ..Default::default() })
        .await?;
    let Some(refund) = world.chance.pick(&failed.items) else { return Ok(()) };
    let decision = RefundDecision { id: refund.id, staff: STAFF.into(), note: "Bank transfer".into() };
    if world.chance.one_in(3) {
        refunds.settle_refund_offline(decision).await
    } else {
        refunds.retry_refund(decision).await
    }
    .map(drop)
}
