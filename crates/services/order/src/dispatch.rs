//! The order's side of shipping: a claim, the move to `shipped`, and receipt when the buyer says nothing.

use bus::{Change, Sweep};
use contracts::*;
use kernel::{
    Result, refuse,
    time::{MINUTE, SECOND},
};
use store::params;

use crate::{
    OrderService, after_sale, lifecycle, rows,
    transition::{self, Actor},
};

/// A claim ends by itself, so one that arrives after its own release cannot block the order for good.
const CLAIM_LASTS: i64 = 2 * MINUTE;

pub(crate) const DUE_FOR_RECEIPT: Sweep = Sweep {
    name: "auto-receipt",
    every_seconds: |settings| settings.auto_receipt_sweep_seconds,
    due: "SELECT order_no FROM orders
          WHERE status = 'shipped' AND order_no > $1 AND auto_receipt_at <= $2 ORDER BY order_no LIMIT $3",
};

#[async_trait]
impl Dispatch for OrderService {
    async fn claim_order(&self, ShippingClaim { order_no, shipment_id }: ShippingClaim) -> Result<Order> {
        self.context
            .write(move |tx| async move {
                let order = rows::lock(&tx, order_no).await?;
                lifecycle::next(order.status(), OrderEvent::Shipped)?;
                after_sale::check_none_open(&tx, order_no).await?;
                if shipment(&tx, order_no).await?.0 != Some(shipment_id) {
                    check_unclaimed(&tx, order_no).await?;
                }
                let sql = "UPDATE orders SET shipment_id = $2, claimed_until = $3 WHERE order_no = $1";
                tx.run(sql, params![order_no, shipment_id, tx.now + CLAIM_LASTS]).await.map(|()| order)
            })
            .await
    }

    async fn mark_shipped(&self, waybill: Waybill) -> Result<Order> {
        let Waybill { order_no, shipment_id, carrier, tracking_no, staff } = waybill;
        let wait = self.context.services.settings().await?.auto_receipt_seconds * SECOND;
        self.context
            .write(move |tx| async move {
                let mut order = rows::lock(&tx, order_no).await?;
                let (claimant, claim_stands) = shipment(&tx, order_no).await?;
                let has_shipped = order.shipped_at.is_some();
                if claimant != Some(shipment_id) || !(claim_stands || has_shipped) {
                    refuse!(
                        InvalidTransition,
                        "Shipping took too long and was given up. Ship again.",
                        "发货超时，请重新发货。"
                    );
                }
                if order.tracking_no.as_ref() == Some(&tracking_no) {
                    return Ok(order);
                }
                let event = if has_shipped { OrderEvent::TrackingCorrected } else { OrderEvent::Shipped };
                (order.carrier, order.tracking_no) = (Some(carrier), Some(tracking_no));
                order.auto_receipt_at.get_or_insert(tx.now + wait);
                tx.run("UPDATE orders SET claimed_until = 0 WHERE order_no = $1", params![order_no]).await?;
                transition::apply(&tx, &mut order, event, Actor::Staff(&staff)).await.map(|()| order)
            })
            .await
    }

    async fn release_claim(
        &self,
        ShippingClaim { order_no, shipment_id }: ShippingClaim,
    ) -> Result<ClaimOutcome> {
        self.context
            .write(move |tx| async move {
                let shipped = tx.optional(
                    "UPDATE orders SET claimed_until = 0 WHERE order_no = $1 AND shipment_id = $2
                     RETURNING shipped_at IS NOT NULL",
                    params![order_no, shipment_id],
                );
                Ok(ClaimOutcome { shipped: shipped.await?.unwrap_or(false) })
            })
            .await
    }
}

impl OrderService {
    pub(crate) async fn auto_receive(self, order_no: i64) -> Result<()> {
        if rows::find(&self.context.store, order_no).await?.is_none() {
            return Ok(());
        }
        self.context
            .write(move |tx| async move {
                let mut order = rows::lock(&tx, order_no).await?;
                match order.auto_receipt_at.filter(|_| order.status() == OrderStatus::Shipped) {
                    None => Ok(()),
                    Some(due_at) if tx.now < due_at => {
                        tx.schedule(&OrderAutoReceipt { order_no }, due_at).await
                    }
                    // The sweep comes back to it.
                    Some(_) if after_sale::has_open(&tx, order_no).await? => Ok(()),
                    Some(_) => {
                        transition::apply(&tx, &mut order, OrderEvent::AutoReceived, Actor::System).await
                    }
                }
            })
            .await
    }
}

/// The last shipment to claim the locked order, and whether its claim still stands.
async fn shipment(tx: &Change, order_no: i64) -> Result<(Option<i64>, bool)> {
    tx.one(
        "SELECT shipment_id, claimed_until > $2 FROM orders WHERE order_no = $1",
        params![order_no, tx.now],
    )
    .await
}

pub(crate) async fn check_unclaimed(tx: &Change, order_no: i64) -> Result<()> {
    if shipment(tx, order_no).await?.1 {
        refuse!(InvalidTransition, "The order is being shipped right now.", "该订单正在发货中。");
    }
    Ok(())
}
