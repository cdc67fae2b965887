//! The price of a basket: one pure function for cart, preview and submit.

use contracts::{Goods, OrderLine, Quote};
use kernel::{Money, Result};

pub struct Wanted {
    pub goods: Goods,
    pub quantity: i64,
}

pub fn price(wanted: Vec<Wanted>) -> Result<Quote> {
    let mut total = Money::ZERO;
    let mut lines = Vec::with_capacity(wanted.len());
    for (id, Wanted { goods, quantity }) in (1..).zip(wanted) {
        let amount = Money::new(goods.price)?.times(quantity)?;
        total = total.plus(amount)?;
        let Goods { sku_id, product_id, sku_code, name, options, image_id, price: unit_price, .. } = goods;
        let payable = amount.minor_units();
        lines.push(OrderLine {
            id,
            sku_id,
            product_id,
            sku_code,
            name,
            options,
            image_id,
            quantity,
            unit_price,
            payable,
        });
    }
    let goods = total.minor_units();
    Ok(Quote { goods, discount: 0, points: 0, freight: 0, payable: goods, lines })
}

#[cfg(test)]
mod tests {
    use kernel::limits;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_total_is_exact_or_refused(basket in prop::collection::vec((0..1_000_000_000i64, 1..=limits::QUANTITY), 1..8)) {
            let exact: i128 = basket.iter().map(|&(price, quantity)| i128::from(price) * i128::from(quantity)).sum();
            let wanted = |&(price, quantity)| Wanted { goods: Goods { price, ..Goods::default() }, quantity };
            match price(basket.iter().map(wanted).collect()) {
                Ok(quote) => {
                    prop_assert_eq!(i128::from(quote.payable), exact);
                    prop_assert_eq!(quote.lines.iter().map(|line| line.payable).sum::<i64>(), quote.payable);
                }
                Err(_) => prop_assert!(exact > limits::AMOUNT.into()),
            }
        }
    }
}
