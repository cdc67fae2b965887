//! The terms for a checkout, holding its coupon and quota, and following its order afterwards.
//!
//! Rows are locked in this order: claims, members' coupons, coupons, flash sales, each by id.

use bus::{Change, Claims, Context, Holder, Moved, Sweep};
use contracts::*;
use kernel::{Result, refuse};
use store::params;

use crate::{
    PromotionService,
    claim::{self, Claim},
    flash_sales, rules,
};

pub(crate) const CLAIMS: Claims = Claims("promotion_claims");

#[async_trait]
impl PriceTerms for PromotionService {
    async fn get_terms(&self, request: TermsRequest) -> Result<Terms> {
        let (store, now) = (&self.context.store, self.context.clock.now());
        let (flash_prices, (offers, freight_templates), coupons) = tokio::try_join!(
            flash_sales::prices(store, &request, now),
            rules::both_in_force(store, now),
            self.coupons_for(&request),
        )?;
        Ok(Terms { flash_prices, offers, freight_templates, coupons })
    }

    async fn hold_promotions(&self, hold: PromotionHold) -> Result<Empty> {
        let (order_no, claim) = (hold.order_no, Claim::holding(&hold));
        self.context
            .write(move |tx| async move {
                if !CLAIMS.hold(&tx, order_no, &claim).await? {
                    return Ok(Empty {});
                }
                if let Some(coupon_id) = claim.coupon_id {
                    take_coupon(&tx, claim.member_id, coupon_id, order_no).await?;
                }
                for (sale_id, units) in &claim.quota {
                    take_quota(&tx, *sale_id, claim.member_id, *units).await?;
                }
                Ok(Empty {})
            })
            .await
    }

    async fn release_promotions(&self, release: Release) -> Result<Empty> {
        self.clone().release(vec![release.order_no]).await.map(|()| Empty {})
    }
}

async fn take_coupon(tx: &Change, member_id: i64, id: i64, order_no: i64) -> Result<()> {
    let sql = "UPDATE promotion_member_coupons SET order_no = $3
               WHERE member_id = $1 AND id = $2 AND order_no IS NULL
               RETURNING coupon_id";
    let coupon_id: i64 =
        tx.optional(sql, params![member_id, id, order_no]).await?.ok_or(CouponObstacle::Taken)?;
    tx.run("UPDATE promotion_coupons SET used = used + 1 WHERE id = $1", params![coupon_id]).await
}

async fn take_quota(tx: &Change, sale_id: i64, member_id: i64, units: i64) -> Result<()> {
    let sql = "UPDATE promotion_flash_sales SET taken = taken + $2 WHERE id = $1 AND taken + $2 <= quota
               RETURNING per_member";
    let (most, taken) = futures_util::future::try_join(
        tx.optional::<i64>(sql, params![sale_id, units]),
        tx.one::<i64>(
            "INSERT INTO promotion_flash_members (sale_id, member_id, taken) VALUES ($1, $2, $3)
             ON CONFLICT (sale_id, member_id) DO UPDATE SET taken = promotion_flash_members.taken + $3
             RETURNING taken",
            params![sale_id, member_id, units],
        ),
    )
    .await?;
    match most {
        None => refuse!(QuantityExceeded, "The flash sale has just sold out.", "秒杀商品已抢完。"),
        Some(most) if taken > most => {
            refuse!(
                QuantityExceeded,
                "The flash sale is limited to {most} for a member.",
                "秒杀商品每人限购 {most} 件。"
            )
        }
        Some(_) => Ok(()),
    }
}

impl Holder for PromotionService {
    const HOLDS: Sweep = Sweep {
        name: "promotion-holds",
        every_seconds: |settings| settings.hold_sweep_seconds,
        due: "SELECT order_no FROM promotion_claims
              WHERE version = 0 AND order_no > $1 AND order_no < $2 ORDER BY order_no LIMIT $3",
    };

    fn context(&self) -> &Context {
        &self.context
    }

    async fn follow(self, orders: Vec<Order>) -> Result<()> {
        // An unpaid order's claim is the hold that its checkout already made.
        let moved =
            orders.iter().filter(|order| claim::concerns(order) && order.status() != OrderStatus::Unpaid);
        self.move_claims(moved.map(|order| (order.order_no, order.version, Claim::of(order))).collect()).await
    }

    async fn release(self, order_nos: Vec<i64>) -> Result<()> {
        self.move_claims(order_nos.into_iter().map(|no| (no, Release::VERSION, Claim::default())).collect())
            .await
    }
}

impl PromotionService {
    /// After its hold, a claim can only become paid or empty.
    async fn move_claims(&self, targets: Vec<(i64, i64, Claim)>) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        self.context
            .write(move |tx| async move {
                let mut emptied = Vec::new();
                for Moved { from, to, .. } in CLAIMS.advance(&tx, targets).await? {
                    if to == Claim::default() {
                        emptied.push(from);
                    } else if let Some(id) = to.coupon_id {
                        let sql =
                            "UPDATE promotion_member_coupons SET paid = $3 WHERE member_id = $1 AND id = $2";
                        tx.run(sql, params![to.member_id, id, to.paid]).await?;
                    }
                }
                give_back(&tx, &emptied).await
            })
            .await
    }
}

async fn give_back(tx: &Change, claims: &[Claim]) -> Result<()> {
    let mut coupon_ids: Vec<Option<i64>> = tx
        .optional_each(
            "UPDATE promotion_member_coupons SET order_no = NULL, paid = FALSE
             WHERE member_id = $1 AND id = $2 RETURNING coupon_id",
            claims.iter().filter_map(|claim| Some(params![claim.member_id, claim.coupon_id?])).collect(),
        )
        .await?;
    coupon_ids.sort_unstable();
    for coupon_id in coupon_ids {
        tx.run("UPDATE promotion_coupons SET used = used - 1 WHERE id = $1", params![coupon_id]).await?;
    }
    let shares = claims
        .iter()
        .flat_map(|claim| claim.quota.iter().map(|(sale, units)| (*sale, claim.member_id, *units)));
    let mut shares: Vec<_> = shares.collect();
    shares.sort_unstable();
    for (sale_id, member_id, units) in shares {
        tx.run("UPDATE promotion_flash_sales SET taken = taken - $2 WHERE id = $1", params![sale_id, units])
            .await?;
        let sql =
            "UPDATE promotion_flash_members SET taken = taken - $3 WHERE sale_id = $1 AND member_id = $2";
        tx.run(sql, params![sale_id, member_id, units]).await?;
    }
    Ok(())
}
