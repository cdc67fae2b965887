//! Changing an order: the row, its history, its event and its deadlines, in one transaction.

use bus::Change;
use contracts::*;
use kernel::{Currency, Error, Result};
use store::params;

use crate::{lifecycle, rows};

#[derive(Clone, Copy)]
pub(crate) enum Actor<'a> {
    Buyer,
    Staff(&'a str),
    System,
}

impl<'a> Actor<'a> {
    pub fn asking(request: &'a OrderRef) -> Self {
        request.staff.as_deref().map_or(Self::Buyer, Self::Staff)
    }

    /// Members learn that staff acted, not who.
    pub fn hide_login(name: &mut String, asking_staff: &Option<String>) {
        if let (Some(colon), None) = (name.find(':'), asking_staff) {
            name.truncate(colon);
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Buyer => "buyer".into(),
            Self::Staff(login) => format!("staff:{login}"),
            Self::System => "system".into(),
        }
    }
}

pub(crate) async fn place(tx: &Change, order: &Order) -> Result<()> {
    rows::insert(tx, order).await?;
    tx.schedule(&OrderExpiration { order_no: order.order_no }, order.expires_at).await?;
    announce(tx, order, OrderEvent::Placed, None, Actor::Buyer).await
}

/// Points and growth are fixed here, so that followers need no settings to agree with each other.
pub(crate) async fn pay(tx: &Change, order: &mut Order, settings: &Settings) -> Result<()> {
    let whole_units = (order.payable - order.freight) / Currency::from_code(&order.currency)?.unit();
    order.points_earned = whole_units * settings.points_per_unit;
    order.growth_earned = whole_units * settings.growth_per_unit;
    apply(tx, order, OrderEvent::Paid, Actor::System).await
}

/// `order` is locked, and already has whatever else the event changes.
pub(crate) async fn apply(tx: &Change, order: &mut Order, event: OrderEvent, actor: Actor<'_>) -> Result<()> {
    let from = order.status();
    order.set_status(lifecycle::next(from, event)?);
    order.version += 1;
    order.updated_at = tx.now;
    if order.status() != from {
        leave(tx, order, from).await?;
        enter(tx, order).await?;
    }
    if !rows::update(tx, order, from).await? {
        return Err(Error::internal(format!("order {} changed while it was locked", order.order_no)));
    }
    announce(tx, order, event, Some(from), actor).await
}

async fn leave(tx: &Change, order: &Order, status: OrderStatus) -> Result<()> {
    let order_no = order.order_no;
    match status {
        OrderStatus::Unpaid => tx.withdraw(&OrderExpiration { order_no }, order.expires_at).await,
        OrderStatus::Shipped => tx.withdraw(&OrderAutoReceipt { order_no }, order.auto_receipt_at()).await,
        _ => Ok(()),
    }
}

async fn enter(tx: &Change, order: &mut Order) -> Result<()> {
    match order.status() {
        OrderStatus::Unpaid => {}
        OrderStatus::Paid => order.paid_at = Some(tx.now),
        OrderStatus::Shipped => {
            order.shipped_at = Some(tx.now);
            tx.schedule(&OrderAutoReceipt { order_no: order.order_no }, order.auto_receipt_at()).await?;
        }
        OrderStatus::Completed => order.completed_at = Some(tx.now),
        OrderStatus::Closed => order.closed_at = Some(tx.now),
    }
    Ok(())
}

async fn announce(
    tx: &Change,
    order: &Order,
    event: OrderEvent,
    from: Option<OrderStatus>,
    actor: Actor<'_>,
) -> Result<()> {
    tx.run(
        "INSERT INTO order_history (order_no, version, event, status, actor, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
        params![order.order_no, order.version, event.name(), order.status().name(), actor.name(), tx.now],
    )
    .await?;
    tx.publish(&OrderChanged { event: event.into(), from: from.map(Into::into), order: Some(order.clone()) })
        .await
}

pub(crate) async fn announce_again(tx: Change, orders: Vec<Order>) -> Result<()> {
    for order in orders {
        let sql = "SELECT event FROM order_history WHERE order_no = $1 AND version = $2";
        let event: OrderEvent = tx.one(sql, params![order.order_no, order.version]).await?;
        tx.publish(&OrderChanged { event: event.into(), from: Some(order.status), order: Some(order) })
            .await?;
    }
    Ok(())
}
