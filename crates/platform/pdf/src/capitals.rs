//! Amounts in Chinese capitals (大写), which cannot be altered by adding a stroke.

const DIGITS: [char; 10] = ['零', '壹', '贰', '叁', '肆', '伍', '陆', '柒', '捌', '玖'];
const PLACES: [(u64, char); 5] =
    [(100_000_000, '亿'), (10_000, '万'), (1_000, '仟'), (100, '佰'), (10, '拾')];

/// `壹仟贰佰捌拾元零伍分`
pub(crate) fn yuan(fen: u64) -> String {
    let (yuan, jiao, fen) = (fen / 100, fen / 10 % 10, fen % 10);
    let part = |count, unit| if count == 0 { String::new() } else { format!("{}{unit}", whole(count)) };
    match (yuan, jiao, fen) {
        (_, 0, 0) => format!("{}元整", whole(yuan)),
        (1.., 0, _) => format!("{}零{}", part(yuan, '元'), part(fen, '分')),
        _ => part(yuan, '元') + &part(jiao, '角') + &part(fen, '分'),
    }
}

/// `壹拾贰点零伍`, for currencies that have no jiao and fen. `unit` is the minor units in a whole one.
pub(crate) fn decimal(minor_units: u64, unit: u64) -> String {
    let whole = whole(minor_units / unit);
    if minor_units.is_multiple_of(unit) {
        return format!("{whole}整");
    }
    let digit_at = |place| DIGITS[(minor_units / 10_u64.pow(place) % 10) as usize];
    format!("{whole}点{}", (0..unit.ilog10()).rev().map(digit_at).collect::<String>())
}

fn whole(number: u64) -> String {
    let Some((size, place)) = PLACES.into_iter().find(|(size, _)| number >= *size) else {
        return DIGITS[number as usize].into();
    };
    let head = whole(number / size);
    match number % size {
        0 => format!("{head}{place}"),
        rest if rest < size / 10 => format!("{head}{place}零{}", whole(rest)),
        rest => format!("{head}{place}{}", whole(rest)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Reads capitals from left to right, as a cashier does.
    fn read_fen(capitals: &str) -> u64 {
        let (mut fen, mut hundred_millions, mut group, mut digit) = (0, 0, 0, 0);
        for character in capitals.chars() {
            let last = std::mem::take(&mut digit);
            match character {
                '拾' => group += last * 10,
                '佰' => group += last * 100,
                '仟' => group += last * 1_000,
                '万' => group = (group + last) * 10_000,
                '亿' => hundred_millions = std::mem::take(&mut group) + last,
                '元' => fen = (hundred_millions * 100_000_000 + group + last) * 100,
                '角' => fen += last * 10,
                '分' => fen += last,
                '整' => {}
                _ => digit = DIGITS.iter().position(|known| *known == character).unwrap() as u64,
            }
        }
        fen
    }

    #[test]
    fn amounts_are_written_as_banks_want_them() {
        for (fen, capitals) in [
            (0, "零元整"),
            (5, "伍分"),
            (1_000, "壹拾元整"),
            (32_504, "叁佰贰拾伍元零肆分"),
            (128_000, "壹仟贰佰捌拾元整"),
            (140_950, "壹仟肆佰零玖元伍角"),
            (600_714, "陆仟零柒元壹角肆分"),
            (10_700_053, "壹拾万柒仟元伍角叁分"),
            (10_000_000_100, "壹亿零壹元整"),
            (100_010_000_000_000, "壹万零壹亿元整"),
        ] {
            assert_eq!(yuan(fen), capitals);
        }
        assert_eq!([decimal(1_205, 100), decimal(1_200, 1)], ["壹拾贰点零伍", "壹仟贰佰整"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

        #[test]
        fn capitals_read_back_as_the_amount(digits in "[1-9](0|[0-9]){0,14}") {
            let fen = digits.parse().unwrap();
            let capitals = yuan(fen);
            prop_assert_eq!(read_fen(&capitals), fen);
            for (at, _) in capitals.match_indices('零') {
                prop_assert!(capitals[at + '零'.len_utf8()..].starts_with(&DIGITS[1..]), "{capitals}");
            }
        }
    }
}
