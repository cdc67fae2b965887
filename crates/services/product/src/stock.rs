//! Holding stock for a checkout, following the order afterwards, and staff's adjustments.

use contracts::*;
use kernel::{Ids, Result, limits, refuse, validate};
use store::{Json, params};

use crate::{
    ProductService,
    claim::Claim,
    ledger::{self, Movement},
    skus,
};

/// Above every order's version, so that nothing follows a release.
pub(crate) const RELEASED: i64 = i64::MAX;

#[async_trait]
impl Stock for ProductService {
    async fn hold_stock(&self, StockHold { order_no, units }: StockHold) -> Result<Empty> {
        let claim = Claim::holding(&units);
        self.context
            .write(move |tx| async move {
                let is_new = tx.changed(
                    "INSERT INTO product_stock_claims (order_no, version, shares) VALUES ($1, 0, $2)
                     ON CONFLICT DO NOTHING",
                    params![order_no, Json(&claim)],
                );
                if is_new.await? {
                    ledger::post(&tx, Claim::default().movements_to(&claim, order_no)).await?;
                    return Ok(Empty {});
                }
                match tx
                    .one("SELECT version FROM product_stock_claims WHERE order_no = $1", params![order_no])
                    .await?
                {
                    RELEASED => Err(Release::overtook_its_hold()),
                    _ => Ok(Empty {}),
                }
            })
            .await
    }

    async fn release_stock(&self, release: Release) -> Result<Empty> {
        self.clone().release_all(vec![release]).await.map(|()| Empty {})
    }

    async fn adjust_stock(&self, adjustment: StockAdjustment) -> Result<StockedSku> {
        let StockAdjustment { sku_id, staff, delta, reason } = adjustment;
        let reason = validate::required(("reason", "原因"), &reason, 200)?.into();
        if validate::within(("delta", "变动数量"), delta, -limits::STOCK..=limits::STOCK)? == 0 {
            refuse!(InvalidInput, "The delta must not be zero.", "变动数量不能为零。");
        }
        self.context
            .write(move |tx| async move {
                skus::load(&tx, sku_id).await?;
                let movement =
                    Movement { sku_id, on_hand: delta, reason, staff: Some(staff), ..Movement::default() };
                ledger::post(&tx, vec![movement]).await?;
                let sku = skus::load(&tx, sku_id).await?;
                validate::within(("stock", "库存"), sku.on_hand, 0..=limits::STOCK).map(|_| sku)
            })
            .await
    }

    async fn list_stock_movements(&self, page: OwnedPage) -> Result<StockMovementList> {
        let window = Window::new(page.cursor, page.limit)?;
        let sql =
            "SELECT id, on_hand, held, reason, order_no, staff, 0 AS created_at FROM product_stock_ledger
                   WHERE sku_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let rows = self.context.store.all(sql, params![page.owner_id, window.before, window.rows]).await?;
        let (mut items, next_cursor) = window.cut(rows, |movement: &StockMovement| movement.id);
        items.iter_mut().for_each(|movement| movement.created_at = Ids::made_at(movement.id));
        Ok(StockMovementList { items, next_cursor })
    }
}

impl ProductService {
    pub(crate) async fn follow_orders(self, changes: Vec<OrderChanged>) -> Result<()> {
        let mut orders = OrderChanged::latest(changes);
        // An unpaid order's claim is the hold that its checkout already made.
        orders.retain(|order| order.status() != OrderStatus::Unpaid);
        self.move_claims(
            orders.iter().map(|order| (order.order_no, order.version, Claim::of(order))).collect(),
        )
        .await
    }

    pub(crate) async fn release_all(self, mut releases: Vec<Release>) -> Result<()> {
        releases.sort_by_key(|release| release.order_no);
        self.move_claims(
            releases.iter().map(|release| (release.order_no, RELEASED, Claim::default())).collect(),
        )
        .await
    }

    /// Moves each order's claim to the given version, unless it is there or beyond already.
    async fn move_claims(&self, targets: Vec<(i64, i64, Claim)>) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        self.context
            .write(move |tx| async move {
                let current: Vec<Option<(Claim,)>> = tx
                    .optional_each(
                        "INSERT INTO product_stock_claims (order_no, version, shares) VALUES ($1, $2, '{}')
                         ON CONFLICT (order_no) DO UPDATE SET version = $2 WHERE product_stock_claims.version < $2
                         RETURNING shares",
                        targets.iter().map(|(order_no, version, _)| params![*order_no, *version]).collect(),
                    )
                    .await?;
                let mut movements = Vec::new();
                for ((order_no, _, target), current) in targets.iter().zip(current) {
                    let Some((current,)) = current.filter(|(current,)| current != target) else { continue };
                    movements.extend(current.movements_to(target, *order_no));
                    let sql = "UPDATE product_stock_claims SET shares = $2 WHERE order_no = $1";
                    tx.run(sql, params![*order_no, Json(target)]).await?;
                }
                ledger::post(&tx, movements).await
            })
            .await
    }
}
