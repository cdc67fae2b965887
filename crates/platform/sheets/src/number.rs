//! Numbers as people and spreadsheets write them, read exactly.

use unicode_normalization::UnicodeNormalization;

/// The number times 10 to the power of `decimals`: `1,280.50` with 2 decimals is 128050.
/// It never rounds, and gives `None` for `1.280`, which is 1280 in some countries.
pub fn scaled(text: &str, decimals: u32) -> Option<i64> {
    let text: String = text.nfkc().collect();
    let (sign, text) = text.strip_prefix('-').map_or((1, &*text), |rest| (-1, rest));
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, Some(exponent.parse::<i8>().ok()?)),
        None => (text, None),
    };
    let (whole, fraction) = match digits.rfind(['.', ',']).map(|at| digits.split_at(at)) {
        None => (digits, ""),
        Some((whole, rest)) => {
            let (mark, fraction) = rest.split_at(1);
            let may_be_thousands = fraction.len() == 3 && exponent.is_none() && ungrouped(digits).is_some();
            match (may_be_thousands, mark) {
                (true, ",") => (digits, ""),
                (true, _) if whole.contains('.') => (digits, ""),
                (true, _) if decimals < 3 => return None,
                _ if whole.contains(mark) => return None,
                _ => (whole, fraction),
            }
        }
    };
    let digits = ungrouped(whole)? + fraction;
    let number: i128 = digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    let shift = i64::from(decimals) + i64::from(exponent.unwrap_or(0)) - fraction.len() as i64;
    let factor = 10_i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
    let exact =
        if shift < 0 { (number % factor == 0).then(|| number / factor) } else { number.checked_mul(factor) };
    i64::try_from(sign * exact?).ok()
}

/// Takes out marks of one kind between groups of three digits.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|sign| ",. ".contains(*sign)) else { return Some(whole.into()) };
    let groups: Vec<_> = whole.split(mark).collect();
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    (leads && groups[1..].iter().all(|group| group.len() == 3)).then(|| groups.concat())
}
