//! Holding stock for a checkout, following the order afterwards, and staff's adjustments.

use bus::{Context, Holder, Sweep};
use contracts::*;
use kernel::{Ids, Result, limits, refuse, validate};
use store::{Json, params};

use crate::{
    ProductService,
    claim::Claim,
    ledger::{self, Movement},
    skus,
};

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
                let sql = "SELECT version FROM product_stock_claims WHERE order_no = $1";
                Release::repeated_hold(tx.one(sql, params![order_no]).await?)
            })
            .await
    }

    async fn release_stock(&self, release: Release) -> Result<Empty> {
        self.clone().release(vec![release.order_no]).await.map(|()| Empty {})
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

impl Holder for ProductService {
    const HOLDS: Sweep = Sweep {
        name: "stock-holds",
        every_seconds: |settings| settings.hold_sweep_seconds,
        due: "SELECT order_no FROM product_stock_claims
              WHERE version = 0 AND order_no > $1 AND order_no < $2 ORDER BY order_no LIMIT $3",
    };

    fn context(&self) -> &Context {
        &self.context
    }

    async fn follow(self, orders: Vec<Order>) -> Result<()> {
        // An unpaid order's claim is the hold that its checkout already made.
        let moved = orders.iter().filter(|order| order.status() != OrderStatus::Unpaid);
        self.move_claims(moved.map(|order| (order.order_no, order.version, Claim::of(order))).collect()).await
    }

    async fn release(self, order_nos: Vec<i64>) -> Result<()> {
        self.move_claims(order_nos.into_iter().map(|no| (no, Release::VERSION, Claim::default())).collect())
            .await
    }
}

impl ProductService {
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
