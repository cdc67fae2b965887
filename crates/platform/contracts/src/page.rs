//! Lists page by key, newest first, so a page costs the same at any depth.

use kernel::{Result, limits, validate};

use crate::{OwnedPage, PageQuery};

const USUAL_ITEMS: i64 = 50;

/// For `WHERE id < before ORDER BY id DESC LIMIT rows`.
#[derive(Clone, Copy)]
pub struct Window {
    pub before: i64,
    /// One more than the page holds, to learn whether another follows.
    pub rows: i64,
}

impl Window {
    pub fn new(cursor: Option<i64>, limit: Option<i64>) -> Result<Self> {
        let limit =
            validate::within(("limit", "每页条数"), limit.unwrap_or(USUAL_ITEMS), 1..=limits::PAGE_ITEMS)?;
        Ok(Self { before: cursor.unwrap_or(i64::MAX), rows: limit + 1 })
    }

    /// The page's items and the cursor of the next.
    pub fn cut<T>(self, mut rows: Vec<T>, key: impl Fn(&T) -> i64) -> (Vec<T>, Option<i64>) {
        if (rows.len() as i64) < self.rows {
            return (rows, None);
        }
        rows.truncate(self.rows as usize - 1);
        let next_cursor = rows.last().map(key);
        (rows, next_cursor)
    }
}

impl PageQuery {
    pub fn of(self, owner_id: i64) -> OwnedPage {
        OwnedPage { owner_id, cursor: self.cursor, limit: self.limit }
    }
}
