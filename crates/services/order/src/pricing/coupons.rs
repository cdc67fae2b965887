//! What each of a member's coupons would save, and taking off the chosen one.

use contracts::*;
use kernel::{Result, percent_of, refusal};

use super::{Circumstances, covers, take_off};

pub(super) fn apply(lines: &mut [OrderLine], circumstances: &Circumstances) -> Result<Vec<CouponChoice>> {
    let Circumstances { terms, tree, coupon_id, .. } = circumstances;
    let mut choices = Vec::new();
    let mut chosen = None;
    for held in &terms.coupons {
        let Some(coupon) = &held.coupon else { continue };
        let saving = held.status().obstacle().map_or_else(|| saving(coupon, lines, tree), Err);
        if Some(held.id) == *coupon_id {
            chosen = Some((coupon, saving?));
        }
        choices.push(CouponChoice {
            id: held.id,
            coupon: Some(coupon.clone()),
            usable: saving.is_ok(),
            saving: saving.unwrap_or(0),
            obstacle: saving.err().map(Into::into),
        });
    }
    if let Some(id) = coupon_id {
        let (coupon, saving) =
            chosen.ok_or_else(|| refusal!(NotFound, "You have no coupon {id}.", "您没有优惠券 {id}。"))?;
        let in_scope = lines.iter_mut().filter(|line| covers(&coupon.scope, line, tree));
        take_off(in_scope.collect(), saving, |line| &mut line.coupon_discount);
    }
    choices.sort_by_key(|choice| (!choice.usable, -choice.saving));
    Ok(choices)
}

fn saving(coupon: &Coupon, lines: &[OrderLine], tree: &[Category]) -> Result<i64, CouponObstacle> {
    let in_scope = lines.iter().filter(|line| covers(&coupon.scope, line, tree)).map(|line| line.payable);
    match in_scope.reduce(|sum, amount| sum + amount) {
        None => Err(CouponObstacle::OutOfScope),
        Some(amount) if amount < coupon.min_spend => Err(CouponObstacle::BelowMinSpend),
        Some(amount) if coupon.percent_off == 0 => Ok(coupon.amount.min(amount)),
        Some(amount) if coupon.cap == 0 => Ok(percent_of(amount, coupon.percent_off)),
        Some(amount) => Ok(percent_of(amount, coupon.percent_off).min(coupon.cap)),
    }
}
