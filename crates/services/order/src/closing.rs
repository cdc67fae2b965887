//! Closing an unpaid order. The provider is asked first, because the money may have come unannounced.

use bus::Sweep;
use contracts::*;
use kernel::{Code, Result, refusal};

use crate::{
    OrderService, lifecycle, payment, rows,
    transition::{self, Actor},
};

pub(crate) const EXPIRED: Sweep = Sweep {
    name: "unpaid-orders",
    every_seconds: |settings| settings.order_sweep_seconds,
    due: "SELECT order_no FROM orders
          WHERE status = 'unpaid' AND order_no > $1 AND expires_at <= $2 ORDER BY order_no LIMIT $3",
};

impl OrderService {
    pub(crate) async fn expire(self, order_no: i64) -> Result<()> {
        let found = rows::find(&self.context.store, order_no).await?;
        let Some(order) = found.filter(|order| order.status() == OrderStatus::Unpaid) else { return Ok(()) };
        let due_at = order.expires_at;
        if self.context.clock.now() < due_at {
            return self
                .context
                .write(move |tx| async move { tx.schedule(&OrderExpiration { order_no }, due_at).await })
                .await;
        }
        match self.close_unpaid(order, OrderEvent::Expired, None).await {
            // It was paid after all, or another process closed it.
            Err(error) if error.code() == Code::InvalidTransition => Ok(()),
            closed => closed.map(drop),
        }
    }

    pub(crate) async fn close_unpaid(
        &self,
        order: Order,
        event: OrderEvent,
        asker: Option<OrderRef>,
    ) -> Result<Order> {
        lifecycle::next(order.status(), event)?;
        let order_no = order.order_no;
        let attempts = payment::pending_attempts(&self.context.store, order_no).await?;
        let stopped =
            futures_util::future::join_all(attempts.iter().map(|attempt| self.stop_attempt(attempt))).await;
        stopped.into_iter().collect::<Result<()>>()?;
        self.context
            .write(move |tx| async move {
                let mut order = rows::lock(&tx, order_no).await?;
                lifecycle::next(order.status(), event)?;
                let was_stopped =
                    |pending: &Payment| attempts.iter().any(|old| old.payment_no == pending.payment_no);
                if !payment::pending_attempts(&tx, order_no).await?.iter().all(was_stopped) {
                    return Err(refusal!(
                        Unavailable,
                        "A payment has just begun. Try again.",
                        "该订单刚发起了支付，请重试。"
                    ));
                }
                let actor = asker.as_ref().map_or(Actor::System, Actor::asking);
                transition::apply(&tx, &mut order, event, actor).await.map(|()| order)
            })
            .await
    }
}
