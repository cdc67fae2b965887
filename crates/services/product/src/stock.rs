//! Holding stock for a checkout, following the order afterwards, and staff's adjustments.

use bus::{Claims, Context, Holder, Sweep};
use contracts::*;
use kernel::{Result, limits, refuse, validate};

use crate::{
    ProductService,
    claim::Claim,
    ledger::{self, Movement},
    skus,
};

pub(crate) const CLAIMS: Claims = Claims("product_stock_claims");

#[async_trait]
impl Stock for ProductService {
    async fn hold_stock(&self, StockHold { order_no, units }: StockHold) -> Result<Empty> {
        let claim = Claim::holding(&units);
        self.context
            .write(move |tx| async move {
                if CLAIMS.hold(&tx, order_no, &claim).await? {
                    ledger::post(&tx, Claim::default().movements_to(&claim, order_no)).await?;
                }
                Ok(Empty {})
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
        ledger::page(&self.context.store, page).await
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
    async fn move_claims(&self, targets: Vec<(i64, i64, Claim)>) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        self.context
            .write(move |tx| async move {
                let moved = CLAIMS.advance(&tx, targets).await?;
                let movements =
                    moved.iter().flat_map(|claim| claim.from.movements_to(&claim.to, claim.order_no));
                ledger::post(&tx, movements.collect()).await
            })
            .await
    }
}
