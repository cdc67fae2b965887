//! Dividing whole amounts so that the parts always add up.

/// Rounded down, so a discount never exceeds its percentage.
pub fn percent_of(amount: i64, percent: i64) -> i64 {
    amount * percent / 100
}

/// Shares in proportion to the weights, by largest remainder. Of equal remainders the earlier wins.
/// Weights that are all zero get nothing.
pub fn spread(amount: i64, weights: &[i64]) -> Vec<i64> {
    let total: i128 = weights.iter().copied().map(i128::from).sum();
    if total == 0 {
        return vec![0; weights.len()];
    }
    let exact = |position: usize| i128::from(amount) * i128::from(weights[position]);
    let mut shares: Vec<_> = (0..weights.len()).map(|position| (exact(position) / total) as i64).collect();
    let mut positions: Vec<_> = (0..weights.len()).collect();
    positions.sort_by_cached_key(|position| -(exact(*position) % total));
    let left_over = amount - shares.iter().sum::<i64>();
    positions.into_iter().take(left_over as usize).for_each(|position| shares[position] += 1);
    shares
}

/// What the first `count` of `units` equal units get when `amount` is [`spread`] over them.
pub fn share_of_first(count: i64, units: i64, amount: i64) -> i64 {
    count * (amount / units) + count.min(amount % units)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::limits::AMOUNT;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn shares_add_up_and_are_each_within_one_of_exact(amount in 0..=AMOUNT, weights in vec(1..=AMOUNT, 1..30)) {
            let (shares, total) = (spread(amount, &weights), weights.iter().copied().map(i128::from).sum::<i128>());
            prop_assert_eq!(shares.iter().sum::<i64>(), amount);
            for (share, weight) in shares.into_iter().zip(weights) {
                prop_assert!((i128::from(share) * total - i128::from(amount) * i128::from(weight)).abs() < total);
            }
        }

        #[test]
        fn the_first_units_get_what_spreading_gives_them(amount in 0..10_000i64, units in 1..40usize, count in 0..40usize) {
            let count = count.min(units);
            let by_spreading: i64 = spread(amount, &vec![1; units])[..count].iter().sum();
            prop_assert_eq!(share_of_first(count as i64, units as i64, amount), by_spreading);
        }
    }
}
