//! A leading apostrophe keeps a spreadsheet from running `=1+1` and from turning `00420` into 420.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub(crate) fn is_needed(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
        || is_number_or_date(text)
}

fn is_number_or_date(text: &str) -> bool {
    let is_part_of_one = |word: &str| {
        let word = word.to_lowercase();
        ["", "e", "t", "am", "pm"].contains(&&*word)
            || word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&word))
            || word.chars().all(|sign| "年月日时分秒".contains(sign))
    };
    text.contains(char::is_numeric) && text.split(|sign: char| !sign.is_alphabetic()).all(is_part_of_one)
}

/// An apostrophe that guards nothing, as in `'90s jacket`, is text.
pub(crate) fn remove(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_needed(text)).unwrap_or(cell)
}
