//! Coupons (优惠券): issuing and claiming them.

use std::collections::HashMap;

use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, time, validate};
use store::{Db, Json, params};

use crate::{PromotionService, rules};

const MOST_IN_A_PREVIEW: i64 = 100;
/// An expired coupon stays in the preview this long, so that the buyer sees why it is gone.
const EXPIRED_SHOWN_FOR: i64 = 30 * time::DAY;

macro_rules! select_coupons {
    ($rest:literal) => {
        concat!(
            "SELECT id, name, amount, percent_off, cap, min_spend, scope, valid_from, valid_through, total,
                    per_member, unlisted, claimed, used
             FROM promotion_coupons ",
            $rest
        )
    };
}

/// A member's coupon: its id, its coupon's id, the order that has it, and whether that is paid.
type Row = (i64, i64, Option<i64>, bool);

#[async_trait]
impl Coupons for PromotionService {
    async fn create_coupon(&self, coupon: Coupon) -> Result<Coupon> {
        let coupon = validated(coupon)?;
        self.context
            .write(move |tx| async move {
                let Coupon { name, amount, percent_off, cap, min_spend, total, per_member, unlisted, .. } =
                    coupon;
                let (id, scope) = (tx.next_id(), coupon.scope.map(Json));
                let (from, through) = (coupon.valid_from, coupon.valid_through);
                tx.run(
                    "INSERT INTO promotion_coupons (id, name, amount, percent_off, cap, min_spend, scope,
                                                    valid_from, valid_through, total, per_member, unlisted)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
                    params![
                        id,
                        name,
                        amount,
                        percent_off,
                        cap,
                        min_spend,
                        scope,
                        from,
                        through,
                        total,
                        per_member,
                        unlisted
                    ],
                )
                .await?;
                load(&tx, id).await
            })
            .await
    }

    async fn update_coupon(
        &self,
        CouponChange { id, name, total, unlisted }: CouponChange,
    ) -> Result<Coupon> {
        let name = name.as_deref().map(rules::name).transpose()?;
        self.context
            .write(move |tx| async move {
                tx.run(
                    "UPDATE promotion_coupons
                     SET name = COALESCE($2, name), total = COALESCE($3, total),
                         unlisted = COALESCE($4, unlisted)
                     WHERE id = $1",
                    params![id, name, total, unlisted],
                )
                .await?;
                let coupon = load(&tx, id).await?;
                validate::within(("total", "发行量"), coupon.total, coupon.claimed..=limits::STOCK)
                    .map(|_| coupon)
            })
            .await
    }

    async fn list_coupons(&self, query: PageQuery) -> Result<CouponList> {
        let window = Window::new(query.cursor, query.limit)?;
        let sql = select_coupons!("WHERE id < $1 ORDER BY id DESC LIMIT $2");
        let rows = self.context.store.all(sql, params![window.before, window.rows]).await?;
        let (items, next_cursor) = window.cut(rows, |coupon: &Coupon| coupon.id);
        Ok(CouponList { items, next_cursor })
    }

    async fn list_offered_coupons(&self, MemberRef { member_id }: MemberRef) -> Result<OfferedCouponList> {
        let (store, today) = (&self.context.store, self.day_at(self.context.clock.now()).await?);
        let sql = select_coupons!(
            "WHERE NOT unlisted AND COALESCE(valid_through, $1) >= $1 ORDER BY id DESC LIMIT 100"
        );
        let coupons: Vec<Coupon> = store.all(sql, params![today]).await?;
        let sql = "SELECT coupon_id, COUNT(*) FROM promotion_member_coupons
                   WHERE member_id = $1 AND coupon_id = ANY($2) GROUP BY coupon_id";
        let ids: Vec<_> = coupons.iter().map(|coupon| coupon.id).collect();
        let counts: HashMap<i64, i64> = store.all(sql, params![member_id, ids]).await?.into_iter().collect();
        let offered = coupons.into_iter().map(|coupon| {
            let claimed_by_member = counts.get(&coupon.id).copied().unwrap_or(0);
            let claimable = coupon.claimed < coupon.total && claimed_by_member < coupon.per_member;
            OfferedCoupon { coupon: Some(coupon), claimed_by_member, claimable }
        });
        Ok(OfferedCouponList { items: offered.collect() })
    }

    async fn claim_coupon(&self, OwnRef { member_id, id: coupon_id }: OwnRef) -> Result<MemberCoupon> {
        let today = self.day_at(self.context.clock.now()).await?;
        self.context
            .write(move |tx| async move {
                // This locks the coupon, so one member's claims are counted in turn.
                let sql =
                    "UPDATE promotion_coupons SET claimed = claimed + 1 WHERE id = $1 AND claimed < total";
                let was_left = tx.changed(sql, params![coupon_id]).await?;
                let (id, coupon) = (tx.next_id(), load(&tx, coupon_id).await?);
                let (status, most) = (coupon.status_on(&today), coupon.per_member);
                if status == CouponStatus::Expired {
                    return Err(CouponObstacle::Expired.into());
                }
                if !was_left {
                    refuse!(
                        CouponUnavailable,
                        "All of these coupons have been claimed.",
                        "该优惠券已被领完。"
                    );
                }
                let within_limit = tx.changed(
                    "INSERT INTO promotion_member_coupons (member_id, id, coupon_id, nth)
                     SELECT $1, $2, $3, had + 1
                     FROM (SELECT COALESCE(MAX(nth), 0) AS had FROM promotion_member_coupons
                           WHERE member_id = $1 AND coupon_id = $3) AS earlier
                     WHERE had < $4",
                    params![member_id, id, coupon_id, most],
                );
                if !within_limit.await? {
                    refuse!(
                        CouponUnavailable,
                        "A member can claim {most} of these.",
                        "该优惠券每人限领 {most} 张。"
                    );
                }
                Ok(MemberCoupon { id, coupon: Some(coupon), status: status.into(), order_no: None })
            })
            .await
    }

    async fn list_member_coupons(&self, page: OwnedPage) -> Result<MemberCouponList> {
        let window = Window::new(page.cursor, page.limit)?;
        let sql = "SELECT id, coupon_id, order_no, paid FROM promotion_member_coupons
                   WHERE member_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let rows = self.context.store.all(sql, params![page.owner_id, window.before, window.rows]).await?;
        let (rows, next_cursor) = window.cut(rows, |row: &Row| row.0);
        Ok(MemberCouponList { items: self.member_coupons(rows).await?, next_cursor })
    }
}

impl PromotionService {
    pub(crate) async fn coupons_for(&self, request: &TermsRequest) -> Result<Vec<MemberCoupon>> {
        let (store, mut rows) = (&self.context.store, Vec::<Row>::new());
        if request.with_coupons {
            let since = self.day_at(self.context.clock.now() - EXPIRED_SHOWN_FOR).await?;
            let sql = "SELECT m.id, m.coupon_id, m.order_no, m.paid
                       FROM promotion_member_coupons m JOIN promotion_coupons c ON c.id = m.coupon_id
                       WHERE m.member_id = $1 AND m.order_no IS NULL AND COALESCE(c.valid_through, $2) >= $2
                       ORDER BY m.id DESC LIMIT $3";
            rows = store.all(sql, params![request.member_id, since, MOST_IN_A_PREVIEW]).await?;
        }
        if let Some(id) = request.coupon_id.filter(|id| rows.iter().all(|row| row.0 != *id)) {
            let sql = "SELECT id, coupon_id, order_no, paid FROM promotion_member_coupons
                       WHERE member_id = $1 AND id = $2";
            rows.extend(store.optional::<Row>(sql, params![request.member_id, id]).await?);
        }
        self.member_coupons(rows).await
    }

    async fn member_coupons(&self, rows: Vec<Row>) -> Result<Vec<MemberCoupon>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let (today, ids) = (self.day_at(self.context.clock.now()).await?, rows.iter().map(|row| row.1));
        let coupons: Vec<Coupon> = self
            .context
            .store
            .all(select_coupons!("WHERE id = ANY($1)"), params![ids.collect::<Vec<_>>()])
            .await?;
        let described = rows.into_iter().filter_map(|(id, coupon_id, order_no, paid)| {
            let coupon = coupons.iter().find(|coupon| coupon.id == coupon_id)?;
            let status = match (order_no, paid) {
                (None, _) => coupon.status_on(&today),
                (_, false) => CouponStatus::Held,
                (_, true) => CouponStatus::Used,
            };
            Some(MemberCoupon { id, coupon: Some(coupon.clone()), status: status.into(), order_no })
        });
        Ok(described.collect())
    }

    async fn day_at(&self, at: i64) -> Result<String> {
        Ok(self.context.services.settings().await?.zone()?.local(at)?.date().to_string())
    }
}

pub(crate) async fn load(db: &Db, id: i64) -> Result<Coupon> {
    db.optional(select_coupons!("WHERE id = $1"), params![id]).await?.ok_or_else(|| not_found(id))
}

fn validated(coupon: Coupon) -> Result<Coupon> {
    if (coupon.amount == 0) == (coupon.percent_off == 0) {
        refuse!(InvalidInput, "Give either an amount or a percent_off.", "请填写减免金额或折扣百分比之一。");
    }
    validate::amount(("amount", "减免金额"), coupon.amount)?;
    validate::within(("percent_off", "折扣百分比"), coupon.percent_off, 0..=100)?;
    validate::amount(("cap", "最高减免"), coupon.cap)?;
    validate::amount(("min_spend", "使用门槛"), coupon.min_spend)?;
    validate::within(("total", "发行量"), coupon.total, 1..=limits::STOCK)?;
    validate::within(("per_member", "每人限领"), coupon.per_member, 1..=limits::QUANTITY)?;
    coupon.scope.iter().try_for_each(Scope::check)?;
    let day = |typed: &Option<String>| typed.as_deref().map(time::calendar_day).transpose();
    let (valid_from, valid_through) = (day(&coupon.valid_from)?, day(&coupon.valid_through)?);
    if valid_through.is_some() && valid_from > valid_through {
        refuse!(InvalidInput, "The last day must not come before the first.", "截止日期不能早于开始日期。");
    }
    Ok(Coupon { name: rules::name(&coupon.name)?, valid_from, valid_through, ..coupon })
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no coupon {id}.", "优惠券 {id} 不存在。")
}
