//! Tracking (物流轨迹). Pages read what is stored; only the sweep calls carriers.

use bus::{Change, Sweep};
use carriers::Tracked;
use contracts::*;
use kernel::{Result, refuse, time::DAY, validate};
use store::params;

use crate::{ShippingService, shipments};

const TRACKED_FOR: i64 = 60 * DAY;

pub(crate) const UNDER_WAY: Sweep = Sweep {
    name: "tracking",
    every_seconds: |settings| settings.tracking_sweep_seconds,
    due: "SELECT id FROM shipments WHERE tracked AND id > $1 AND shipped_at <= $2 ORDER BY id LIMIT $3",
};

#[async_trait]
impl Tracking for ShippingService {
    async fn get_tracking(&self, request: OrderRef) -> Result<TrackingList> {
        let order = self.context.services.orders().get_order(request).await?;
        self.stored_events(order.order_no).await
    }

    async fn add_tracking_event(&self, new: NewTrackingEvent) -> Result<TrackingList> {
        let description = validate::line(("description", "说明"), &new.description, 200)?;
        let order_no = new.order_no;
        self.context
            .write(move |tx| async move {
                let occurred_at = new.occurred_at.unwrap_or(tx.now);
                if !(0..=tx.now + DAY).contains(&occurred_at) {
                    refuse!(
                        InvalidInput,
                        "A tracking event cannot lie in the future.",
                        "物流事件的时间不能晚于当前时间。"
                    );
                }
                let sql = "SELECT id FROM shipments WHERE order_no = $1 AND state = 'shipped'";
                let id = tx
                    .optional(sql, params![order_no])
                    .await?
                    .ok_or_else(|| shipments::not_shipped(order_no))?;
                record(&tx, id, &TrackingEvent { state: new.state, description, occurred_at }).await
            })
            .await?;
        self.stored_events(order_no).await
    }
}

impl ShippingService {
    async fn stored_events(&self, order_no: i64) -> Result<TrackingList> {
        let sql = "SELECT e.state, e.description, e.occurred_at
                   FROM shipments s JOIN shipment_events e ON e.shipment_id = s.id
                   WHERE s.order_no = $1 AND s.state = 'shipped'";
        let mut items: Vec<TrackingEvent> = self.context.store.all(sql, params![order_no]).await?;
        items.sort_by_key(|event| (event.occurred_at, event.state));
        Ok(TrackingList { items })
    }

    pub(crate) async fn sync_tracking(self, ids: Vec<i64>) -> Result<()> {
        let sql =
            "SELECT carrier, id, tracking_no, shipped_at FROM shipments WHERE id = ANY($1) ORDER BY carrier";
        let rows: Vec<(String, i64, String, i64)> = self.context.store.all(sql, params![&ids]).await?;
        // First, so that a parcel that its carrier never answers for is dropped too.
        let sql = "UPDATE shipments SET tracked = FALSE WHERE id = ANY($1) AND shipped_at < $2";
        self.context
            .write(move |tx| async move { tx.run(sql, params![ids, tx.now - TRACKED_FOR]).await })
            .await?;
        let mut scans = Vec::new();
        for rows in rows.chunk_by(|one, next| one.0 == next.0) {
            let parcel = |(_, reference, tracking_no, shipped_at): &(_, i64, String, i64)| Tracked {
                reference: *reference,
                tracking_no: tracking_no.clone(),
                shipped_at: *shipped_at,
            };
            scans
                .extend(self.carrier(&rows[0].0)?.track(&rows.iter().map(parcel).collect::<Vec<_>>()).await?);
        }
        self.context
            .write(move |tx| async move {
                for (id, scan) in &scans {
                    record(&tx, *id, scan).await?;
                }
                Ok(())
            })
            .await
    }
}

/// A scan that is reported again changes nothing.
pub(crate) async fn record(tx: &Change, shipment_id: i64, event: &TrackingEvent) -> Result<()> {
    tx.run(
        "INSERT INTO shipment_events (shipment_id, occurred_at, state, description) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING",
        params![shipment_id, event.occurred_at, event.state().name(), &event.description],
    )
    .await?;
    if matches!(event.state(), ParcelState::Delivered | ParcelState::Returned) {
        tx.run("UPDATE shipments SET tracked = FALSE WHERE id = $1", params![shipment_id]).await?;
    }
    Ok(())
}
