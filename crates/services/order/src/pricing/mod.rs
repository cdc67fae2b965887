//! The price of a basket: one pure function for cart, preview and submit.
//!
//! Each step works on what the one before left, takes no line below zero, and records each line's share.

mod coupons;
mod freight;
mod offers;
#[cfg(test)]
pub(crate) mod tests;

use contracts::*;
use kernel::{Money, Result, percent_of, spread};

pub struct Wanted {
    pub goods: Goods,
    pub quantity: i64,
}

/// Everything besides the goods that a price depends on.
#[derive(Default)]
pub struct Circumstances {
    pub terms: Terms,
    /// The categories, if any of the terms names one.
    pub tree: Vec<Category>,
    pub level_percent_off: i64,
    pub coupon_id: Option<i64>,
    pub points: Points,
    /// Without one there is no freight.
    pub province: Option<String>,
}

#[derive(Default)]
pub struct Points {
    pub offered: i64,
    pub available: i64,
    /// So many points pay so many minor units.
    pub rate: (i64, i64),
}

pub fn price(wanted: Vec<Wanted>, circumstances: &Circumstances) -> Result<Quote> {
    let Circumstances { terms, tree, .. } = circumstances;
    let grams = wanted.iter().map(|line| line.goods.weight_grams * line.quantity).sum();
    let mut lines: Vec<_> =
        (1..).zip(wanted).map(|(id, wanted)| line(id, wanted, circumstances)).collect::<Result<_>>()?;
    let goods = lines.iter().try_fold(Money::ZERO, |total, line| total.plus(Money::new(line.payable)?))?;

    let offers = offers::apply(&mut lines, &terms.offers, tree);
    let coupons = coupons::apply(&mut lines, circumstances)?;
    let discounted: i64 = lines.iter().map(|line| line.payable).sum();
    let (points_spent, points) = pay_with_points(&mut lines, discounted, &circumstances.points)?;
    let parcel =
        freight::Parcel { pieces: lines.iter().map(|line| line.quantity).sum(), grams, worth: discounted };
    let freight = freight::of(&parcel, circumstances.province.as_deref(), &terms.freight_templates)?;
    Ok(Quote {
        goods: goods.minor_units(),
        discount: goods.minor_units() - discounted,
        points,
        freight: freight.minor_units(),
        payable: Money::new(discounted - points)?.plus(freight)?.minor_units(),
        lines,
        points_spent,
        points_available: circumstances.points.available.max(0),
        offers,
        coupons,
    })
}

/// The lowest of the list price, the level's price and any flash price. A tie spares the quota.
fn line(id: i64, Wanted { goods, quantity }: Wanted, circumstances: &Circumstances) -> Result<OrderLine> {
    let Goods {
        sku_id, product_id, category_id, sku_code, name, options, image_id, price: list_price, ..
    } = goods;
    let usual = list_price - percent_of(list_price, circumstances.level_percent_off);
    let fitting =
        |flash: &&FlashPrice| flash.sku_id == sku_id && flash.units >= quantity && flash.price < usual;
    let flash = circumstances
        .terms
        .flash_prices
        .iter()
        .filter(fitting)
        .min_by_key(|flash| (flash.price, flash.sale_id));
    let unit_price = flash.map_or(usual, |flash| flash.price);
    Ok(OrderLine {
        id,
        sku_id,
        product_id,
        category_id,
        sku_code,
        name,
        options,
        image_id,
        quantity,
        list_price,
        unit_price,
        flash_sale_id: flash.map(|flash| flash.sale_id),
        payable: Money::new(unit_price)?.times(quantity)?.minor_units(),
        ..OrderLine::default()
    })
}

/// Returns the points spent and the minor units that they paid. Points that the goods do not need are not taken.
fn pay_with_points(lines: &mut [OrderLine], owed: i64, points: &Points) -> Result<(i64, i64)> {
    if points.offered == 0 {
        return Ok((0, 0));
    }
    if points.offered > points.available {
        return Err(insufficient_points(points.available));
    }
    let (needed, worth) = points.rate;
    let times = (points.offered / needed).min(owed / worth);
    let paid = take_off(lines.iter_mut().collect(), times * worth, |line| &mut line.points);
    lines.iter_mut().zip(spread(times * needed, &paid)).for_each(|(line, spent)| line.points_spent = spent);
    Ok((times * needed, times * worth))
}

/// Spreads a saving over lines by what each still costs, and returns the shares.
fn take_off(lines: Vec<&mut OrderLine>, saving: i64, record: fn(&mut OrderLine) -> &mut i64) -> Vec<i64> {
    let shares = spread(saving, &lines.iter().map(|line| line.payable).collect::<Vec<_>>());
    for (line, share) in lines.into_iter().zip(&shares) {
        line.payable -= share;
        *record(line) += share;
    }
    shares
}

fn covers(scope: &Option<Scope>, line: &OrderLine, tree: &[Category]) -> bool {
    scope.as_ref().is_none_or(|scope| scope.covers(line, tree))
}
