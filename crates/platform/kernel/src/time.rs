//! Instants are milliseconds since the Unix epoch, in Rust, SQL and protobuf alike.

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};

use crate::{OrInternal, Result, refusal};

pub const SECOND: i64 = 1_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

pub fn rfc3339(at: i64) -> Result<impl std::fmt::Display> {
    Timestamp::from_millisecond(at).or_internal()
}

pub fn parse_rfc3339(text: &str) -> Result<i64> {
    text.parse().map(Timestamp::as_millisecond).map_err(|_| {
        refusal!(
            InvalidInput,
            "{text:?} is not a time such as 2027-03-01T09:00:00+08:00.",
            "{text:?} 不是有效的时间，格式如 2027-03-01T09:00:00+08:00。"
        )
    })
}

/// A day as `YYYY-MM-DD`, which compares as text.
pub fn calendar_day(text: &str) -> Result<String> {
    let date = jiff::civil::Date::strptime("%Y-%m-%d", text.trim())
        .ok()
        .filter(|date| (1_000..9_999).contains(&date.year()));
    date.map(|date| date.to_string()).ok_or_else(|| {
        refusal!(
            InvalidInput,
            "{text:?} is not a day such as 2027-11-11.",
            "{text:?} 不是有效的日期，格式如 2027-11-11。"
        )
    })
}

/// The shop's time zone, which defines every "day".
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Zone {
    pub fn named(name: &str) -> Result<Self> {
        TimeZone::get(name).map(Self).map_err(|_| {
            refusal!(
                InvalidInput,
                "{name:?} is not a time zone such as Asia/Shanghai.",
                "{name:?} 不是有效的时区，格式如 Asia/Shanghai。"
            )
        })
    }

    /// The calendar day as the number `YYYYMMDD`.
    pub fn day(&self, at: i64) -> Result<i64> {
        let date = self.local(at)?.date();
        Ok(i64::from(date.year()) * 10_000 + i64::from(date.month()) * 100 + i64::from(date.day()))
    }

    /// The calendar day as `YYYY-MM-DD`.
    pub fn date(&self, at: i64) -> Result<String> {
        Ok(self.local(at)?.date().to_string())
    }

    /// `2027-03-01 09:00:00`
    pub fn clock_time(&self, at: i64) -> Result<String> {
        Ok(self.local(at)?.strftime("%Y-%m-%d %H:%M:%S").to_string())
    }

    /// The instant of a clock time such as `2027-03-01T09:00`.
    pub fn instant(&self, text: &str) -> Result<i64> {
        let zoned = text
            .trim()
            .parse()
            .and_then(|local: jiff::civil::DateTime| local.to_zoned_datetime(self.0.clone()));
        zoned.map(|zoned| zoned.timestamp().as_millisecond()).map_err(|_| {
            refusal!(
                InvalidInput,
                "{text:?} is not a time such as 2027-03-01 09:00.",
                "{text:?} 不是有效的时间，格式如 2027-03-01 09:00。"
            )
        })
    }

    /// The instants of a calendar day.
    pub fn span(&self, day: &str) -> Result<std::ops::Range<i64>> {
        let start = self.instant(&calendar_day(day)?)?;
        // No day is shorter than 22 hours or longer than 26.
        Ok(start..self.instant(&self.date(start + 30 * HOUR)?)?)
    }

    pub fn local(&self, at: i64) -> Result<ZonedDateTime> {
        Ok(Timestamp::from_millisecond(at).or_internal()?.to_zoned_datetime(self.0.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_ends_at_the_shops_midnight() {
        let zone = Zone::named("Asia/Shanghai").unwrap();
        let day = |text| zone.day(parse_rfc3339(text).unwrap()).unwrap();
        assert_eq!(day("2027-03-01T15:59:59Z"), 20270301);
        assert_eq!(day("2027-03-01T16:00:00Z"), 20270302);
    }
}
