//! Shipping an order is a stored saga: claim the order, get one waybill, ask the order to move.

use bus::Sweep;
use carriers::Parcel;
use contracts::*;
use kernel::{Error, Result, refusal, validate};
use serde::Deserialize;
use store::params;

use crate::{ShippingService, tracking};

/// A shipment is abandoned once its claim on the order, which lasts two minutes, has run out.
pub(crate) const ABANDONED: Sweep = Sweep {
    name: "unfinished-shipments",
    every_seconds: |settings| settings.order_sweep_seconds,
    due: "SELECT id FROM shipments
          WHERE state IN ('preparing', 'cancelling') AND id > $1 AND touched_at + 120000 <= $2
          ORDER BY id LIMIT $3",
};

const COLUMNS: &str = "id, order_no, carrier, carrier_name, tracking_no, order_version, touched_at";

#[derive(Deserialize)]
struct Shipment {
    id: i64,
    order_no: i64,
    carrier: String,
    carrier_name: String,
    tracking_no: Option<String>,
    /// Set just before the carrier is first asked.
    order_version: Option<i64>,
    /// When staff last asked for it. From `cancelling` on it is also a version: `cancel_anew` raises it,
    /// so that a cancellation that was under way by then does not count as the last.
    touched_at: i64,
}

impl Shipment {
    fn claim(&self) -> ShippingClaim {
        ShippingClaim { order_no: self.order_no, shipment_id: self.id }
    }

    fn waybill(&self, tracking_no: String, staff: String) -> Waybill {
        Waybill {
            order_no: self.order_no,
            shipment_id: self.id,
            carrier: self.carrier_name.clone(),
            tracking_no,
            staff,
        }
    }
}

#[async_trait]
impl Shipments for ShippingService {
    async fn list_carriers(&self, _: Empty) -> Result<CarrierList> {
        Ok(CarrierList { items: self.carriers.iter().map(|carrier| carrier.code().into()).collect() })
    }

    async fn ship(&self, mut new: NewShipment) -> Result<Order> {
        new.tracking_no = match (self.carrier(&new.carrier)?.takes_typed_numbers(), new.tracking_no()) {
            (true, typed) => Some(tracking_no(typed)?),
            (false, "") => None,
            (false, _) => return Err(issues_its_own_numbers(&new.carrier)),
        };
        let (shipment, this) = (self.begin(&new).await?, self.clone());
        kernel::to_the_end(async move {
            let shipped = this.carry_out(&shipment, new.staff).await;
            // After a time-out the shipment stays, so that shipping again asks for the same waybill.
            if shipped.as_ref().is_err_and(Error::is_refusal)
                && let Err(error) = this.give_up(shipment.id).await
            {
                tracing::warn!(%error, shipment.id, "giving up a shipment is left to the sweep");
            }
            shipped
        })
        .await
    }

    async fn correct_tracking_no(&self, correction: TrackingCorrection) -> Result<Order> {
        let tracking_no = tracking_no(&correction.tracking_no)?;
        let sql = format!("SELECT {COLUMNS} FROM shipments WHERE order_no = $1 AND state = 'shipped'");
        let shipment: Option<Shipment> =
            self.context.store.optional(&sql, params![correction.order_no]).await?;
        let shipment = shipment.ok_or_else(|| not_shipped(correction.order_no))?;
        let order = self
            .context
            .services
            .dispatch()
            .mark_shipped(shipment.waybill(tracking_no.clone(), correction.staff))
            .await?;
        let sql = "UPDATE shipments SET tracking_no = $2 WHERE id = $1";
        self.context.store.change(sql, params![shipment.id, tracking_no]).await?;
        Ok(order)
    }
}

impl ShippingService {
    /// Records a new shipment, or takes up the unfinished one that asked for the same.
    async fn begin(&self, new: &NewShipment) -> Result<Shipment> {
        let name = validate::line(("carrier name", "承运商名称"), new.carrier_name(), 64)?;
        let name = if name.is_empty() { new.carrier.clone() } else { name };
        let NewShipment { order_no, staff, carrier, tracking_no, .. } = new.clone();
        let sql = format!(
            "INSERT INTO shipments (id, order_no, state, carrier, carrier_name, tracking_no, staff,
                                    touched_at)
             VALUES ($1, $2, 'preparing', $3, $4, $5, $6, $7)
             ON CONFLICT (order_no) WHERE state = 'preparing' DO UPDATE SET touched_at = $7
             WHERE shipments.carrier = $3 AND COALESCE($5 = shipments.tracking_no, TRUE)
             RETURNING {COLUMNS}"
        );
        let begun = self.context.write(move |tx| async move {
            tx.optional(&sql, params![tx.next_id(), order_no, carrier, name, tracking_no, staff, tx.now])
                .await
        });
        begun.await?.ok_or_else(|| {
            refusal!(
                InvalidTransition,
                "The order is being shipped another way. Repeat that, or wait three minutes.",
                "该订单正在以其他方式发货。请重试原方式，或等待三分钟。"
            )
        })
    }

    async fn carry_out(&self, shipment: &Shipment, staff: String) -> Result<Order> {
        let (id, orders) = (shipment.id, self.context.services.dispatch());
        let order = orders.claim_order(shipment.claim()).await?;
        self.advance(id, order.version, None).await?;
        let known = self.number_beforehand(shipment).await?;
        let parcel = Parcel { reference: id, order: &order, tracking_no: known.as_deref() };
        let booking = async {
            let tracking_no = self.carrier(&shipment.carrier)?.create_waybill(&parcel).await?;
            self.advance(id, order.version, Some(tracking_no.clone())).await.map(|()| tracking_no)
        };
        let booked = booking.await;
        if booked.is_err() {
            self.cancel_anew(id).await?;
        }
        let tracking_no = booked?;
        let order = orders.mark_shipped(shipment.waybill(tracking_no, staff)).await?;
        self.finish(shipment).await.map(|()| order)
    }

    /// The number that staff typed, or the first that was drawn for this shipment.
    async fn number_beforehand(&self, shipment: &Shipment) -> Result<Option<String>> {
        if shipment.tracking_no.is_some() {
            return Ok(shipment.tracking_no.clone());
        }
        let (id, drawn) = (shipment.id, self.carrier(&shipment.carrier)?.draw_number().await?);
        let Some(drawn) = drawn else { return Ok(None) };
        let sql = "UPDATE shipments SET tracking_no = COALESCE(tracking_no, $2)
                   WHERE id = $1 AND state IN ('preparing', 'shipped') RETURNING tracking_no";
        let stored = self.context.write(move |tx| async move { tx.optional(sql, params![id, drawn]).await });
        stored.await?.ok_or_else(given_up).map(Some)
    }

    /// Goes on only if the shipment was not given up, and the order has not changed between two claims.
    async fn advance(&self, id: i64, order_version: i64, tracking_no: Option<String>) -> Result<()> {
        let advanced = self.context.write(move |tx| async move {
            tx.changed(
                "UPDATE shipments SET order_version = $2, tracking_no = COALESCE($3, tracking_no)
                 WHERE id = $1 AND state IN ('preparing', 'shipped') AND COALESCE(order_version, $2) = $2",
                params![id, order_version, tracking_no],
            )
            .await
        });
        if advanced.await? { Ok(()) } else { Err(given_up()) }
    }

    /// If the shipment was given up meanwhile, the carrier may have got the cancellation before the order.
    async fn cancel_anew(&self, id: i64) -> Result<()> {
        let sql = "UPDATE shipments SET state = 'cancelling', touched_at = touched_at + 1
                   WHERE id = $1 AND state IN ('cancelling', 'cancelled')";
        self.context.store.change(sql, params![id]).await.map(drop)
    }

    async fn finish(&self, shipment: &Shipment) -> Result<()> {
        let (id, tracked) = (shipment.id, self.carrier(&shipment.carrier)?.tracks());
        self.context
            .write(move |tx| async move {
                let sql = "UPDATE shipments SET state = 'shipped', shipped_at = $2, tracked = $3
                           WHERE id = $1 AND state <> 'shipped'";
                if tx.changed(sql, params![id, tx.now, tracked]).await? {
                    let shipped = TrackingEvent { occurred_at: tx.now, ..TrackingEvent::default() };
                    tracking::record(&tx, id, &shipped).await?;
                }
                Ok(())
            })
            .await
    }

    /// Frees the order and cancels the waybill, unless the order says that it has shipped.
    pub(crate) async fn give_up(self, id: i64) -> Result<()> {
        let sql = format!(
            "UPDATE shipments SET state = 'cancelling' WHERE id = $1 AND state IN ('preparing', 'cancelling')
             RETURNING {COLUMNS}"
        );
        let cancelling = self.context.write(move |tx| async move { tx.optional(&sql, params![id]).await });
        let Some(shipment): Option<Shipment> = cancelling.await? else { return Ok(()) };
        if self.context.services.dispatch().release_claim(shipment.claim()).await?.shipped {
            return self.finish(&shipment).await;
        }
        if shipment.order_version.is_some() {
            self.carrier(&shipment.carrier)?.cancel_waybill(id, shipment.tracking_no.as_deref()).await?;
        }
        // If it has been touched meanwhile, it is cancelled once more.
        let sql = "UPDATE shipments SET state = 'cancelled'
                   WHERE id = $1 AND state = 'cancelling' AND touched_at = $2";
        self.context.store.change(sql, params![id, shipment.touched_at]).await.map(drop)
    }
}

fn tracking_no(typed: &str) -> Result<String> {
    validate::required(("tracking number", "运单号"), typed, 64)
}

fn issues_its_own_numbers(carrier: &str) -> Error {
    refusal!(
        InvalidInput,
        "The carrier {carrier:?} issues the tracking number. To type one, choose \"manual\".",
        "承运商 {carrier:?} 会自动生成运单号。如需手动填写，请选择“其他快递”。"
    )
}

fn given_up() -> Error {
    refusal!(
        InvalidTransition,
        "Shipping took too long and was given up. Ship again.",
        "发货超时，请重新发货。"
    )
}

pub(crate) fn not_shipped(order_no: i64) -> Error {
    refusal!(NotFound, "Order {order_no} has no parcel.", "订单 {order_no} 没有包裹。")
}
