//! Small readings of messages that several services share.

use kernel::{Error, refusal};

use crate::{Notification, OrderRef};

/// A login as it is stored and compared: trimmed and case-folded.
pub fn normal_login(login: &str) -> String {
    login.trim().to_lowercase()
}

impl Notification {
    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.name == name).map(|header| header.value.as_str())
    }
}

impl OrderRef {
    pub fn by_member(order_no: i64, member_id: i64) -> Self {
        Self { order_no, member_id, staff: None }
    }

    pub fn by_staff(order_no: i64, staff: &str) -> Self {
        Self { order_no, member_id: 0, staff: Some(staff.into()) }
    }

    pub fn may_see(&self, owner_id: i64) -> bool {
        self.staff.is_some() || self.member_id == owner_id
    }

    /// Also the answer for another member's order.
    pub fn not_found(order_no: i64) -> Error {
        refusal!(NotFound, "There is no order {order_no}.", "订单 {order_no} 不存在。")
    }
}

impl crate::SkuOption {
    /// The values alone, as in `Red / XL`.
    pub fn joined(options: &[Self]) -> String {
        options.iter().map(|option| &*option.value).collect::<Vec<_>>().join(" / ")
    }
}
