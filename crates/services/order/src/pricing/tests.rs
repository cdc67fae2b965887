use kernel::limits;
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

use super::{Circumstances, Points, Wanted, price};
use contracts::*;

fn scopes() -> impl Strategy<Value = Option<Scope>> {
    option::of(
        (vec(1..4i64, 0..2), vec(0..6i64, 0..3))
            .prop_map(|(category_ids, product_ids)| Scope { category_ids, product_ids }),
    )
}

fn offers() -> impl Strategy<Value = Offer> {
    let ladder = (1..6i64, 1..=100i64).prop_map(|(from, off)| (OfferKind::Ladder, Tier { from, off }));
    let spend = (1..30_000i64, 1..30_000i64)
        .prop_map(|(a, b)| (OfferKind::SpendAndSave, Tier { from: a.max(b), off: a.min(b) }));
    (prop_oneof![ladder, spend], scopes()).prop_map(|((kind, tier), scope)| Offer {
        kind: kind.into(),
        tiers: vec![tier],
        scope,
        ..Offer::default()
    })
}

fn coupons() -> impl Strategy<Value = MemberCoupon> {
    (prop_oneof![(1..50_000i64, Just(0)), (Just(0), 1..=100i64)], 0..3_000i64).prop_map(
        |((amount, percent_off), cap)| {
            let coupon = Coupon { amount, percent_off, cap, ..Coupon::default() };
            MemberCoupon { id: 1, coupon: Some(coupon), ..MemberCoupon::default() }
        },
    )
}

prop_compose! {
    /// A random basket, priced under random terms, and the points that the buyer offered.
    pub(crate) fn quotes()(
        basket in vec((prop_oneof![0..5i64, 0..20_000i64], 1..8i64, 1..4i64), 1..6),
        offers in vec(offers(), 0..4),
        coupon in option::of(coupons()),
        (level_percent_off, flash_price, first_fee) in (0..30i64, 0..10_000i64, 0..900i64),
        (offered, rate) in (prop_oneof![Just(0), 0..60_000i64], (1..4i64, 1..4i64)),
    ) -> (Quote, i64) {
        let wanted = (0..).zip(basket).map(|(id, (price, quantity, category))| {
            let goods = Goods { sku_id: id, product_id: id, category_id: Some(category), price, ..Goods::default() };
            Wanted { goods, quantity }
        });
        let coupon_id = coupon.as_ref().map(|coupon| coupon.id);
        let terms = Terms {
            flash_prices: vec![FlashPrice { sale_id: 1, price: flash_price, units: 4, ..FlashPrice::default() }],
            freight_templates: vec![FreightTemplate { first_size: 1, step_size: 2, first_fee, step_fee: 7, ..Default::default() }],
            coupons: coupon.into_iter().collect(),
            offers,
        };
        let circumstances = Circumstances {
            tree: vec![Category { id: 2, parent_id: Some(1), ..Category::default() }],
            points: Points { offered, available: offered, rate },
            province: Some("浙江".into()),
            terms,
            level_percent_off,
            coupon_id,
        };
        (price(wanted.collect(), &circumstances).unwrap(), offered)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

    #[test]
    fn shares_add_up_and_nothing_is_negative((quote, offered) in quotes()) {
        let sum = |figure: fn(&OrderLine) -> i64| quote.lines.iter().map(figure).sum::<i64>();
        for line in &quote.lines {
            let shares = [line.offer_discount, line.coupon_discount, line.points, line.payable];
            prop_assert!(shares.iter().all(|share| *share >= 0) && line.points_spent >= 0);
            prop_assert_eq!(shares.iter().sum::<i64>(), line.unit_price * line.quantity);
            prop_assert!(line.unit_price <= line.list_price);
        }
        prop_assert_eq!(sum(|line| line.unit_price * line.quantity), quote.goods);
        prop_assert_eq!(sum(|line| line.offer_discount + line.coupon_discount), quote.discount);
        prop_assert_eq!(sum(|line| line.offer_discount), quote.offers.iter().map(|offer| offer.saving).sum::<i64>());
        prop_assert_eq!(sum(|line| line.coupon_discount), quote.coupons.iter().map(|coupon| coupon.saving).sum::<i64>());
        prop_assert_eq!((sum(|line| line.points), sum(|line| line.points_spent)), (quote.points, quote.points_spent));
        prop_assert_eq!(sum(|line| line.payable) + quote.freight, quote.payable);
        prop_assert!(quote.points_spent <= offered);
    }

    #[test]
    fn a_total_is_exact_or_refused(basket in vec((0..1_000_000_000i64, 1..=limits::QUANTITY), 1..8)) {
        let exact: i128 = basket.iter().map(|&(price, quantity)| i128::from(price) * i128::from(quantity)).sum();
        let wanted = |&(price, quantity)| Wanted { goods: Goods { price, ..Goods::default() }, quantity };
        match price(basket.iter().map(wanted).collect(), &Circumstances::default()) {
            Ok(quote) => prop_assert_eq!(i128::from(quote.payable), exact),
            Err(_) => prop_assert!(exact > limits::AMOUNT.into()),
        }
    }
}
