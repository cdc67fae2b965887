//! Every shipped order has exactly its own parcel.

use contracts::*;
use kernel::Result;
use store::params;

use crate::ShippingService;

const PENDING: &str = "SELECT COUNT(*) FROM shipments WHERE state IN ('preparing', 'cancelling')";

#[async_trait]
impl Books for ShippingService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(&[], Some(PENDING)).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        // Shipping is the change that follows the version that was claimed.
        let sql = "SELECT order_no, order_version + 1, tracking_no FROM shipments
                   WHERE order_no BETWEEN $1 AND $2 AND state = 'shipped'";
        let booked = self.context.store.all(sql, params![stretch.first_no, stretch.last_no]).await?;
        Ok(stretch.compare("shipping", booked, |order| order.tracking_no.clone()))
    }
}
