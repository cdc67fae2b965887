//! These APIs write times in China Standard Time, mostly without saying so, wherever the shop is.

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use kernel::{OrInternal, Result};

const OFFSET: Offset = Offset::constant(8);
const PLAIN: &str = "%Y-%m-%d %H:%M:%S";

/// `2027-03-01 09:00:00`
pub fn plain(at: i64) -> Result<String> {
    Ok(OFFSET.to_datetime(Timestamp::from_millisecond(at).or_internal()?).strftime(PLAIN).to_string())
}

/// `2027-03-01T09:00:00+08:00`
pub fn rfc3339(at: i64) -> Result<String> {
    Ok(plain(at)?.replace(' ', "T") + "+08:00")
}

/// The inverse of [`plain`].
pub fn parse(text: &str) -> Option<i64> {
    Some(OFFSET.to_timestamp(text.parse::<DateTime>().ok()?).ok()?.as_millisecond())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_eight_hours_ahead_of_utc() {
        let at = kernel::time::parse_rfc3339("2027-02-28T17:00:05Z").unwrap();
        assert_eq!(plain(at + 999).unwrap(), "2027-03-01 01:00:05");
        assert_eq!(rfc3339(at).unwrap(), "2027-03-01T01:00:05+08:00");
        assert_eq!(["2027-03-01 01:00:05", "yesterday"].map(parse), [Some(at), None]);
    }
}
