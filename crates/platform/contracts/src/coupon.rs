//! When a coupon can be used, and the words for why it cannot.

use kernel::{Code, Error, Text, text};

use crate::{Coupon, CouponObstacle, CouponStatus};

impl Coupon {
    /// `day` is the shop's, as YYYY-MM-DD.
    pub fn status_on(&self, day: &str) -> CouponStatus {
        match (self.valid_from.as_deref(), self.valid_through.as_deref()) {
            (Some(first), _) if day < first => CouponStatus::NotStarted,
            (_, Some(last)) if day > last => CouponStatus::Expired,
            _ => CouponStatus::Usable,
        }
    }
}

impl CouponStatus {
    pub fn obstacle(self) -> Option<CouponObstacle> {
        match self {
            Self::Usable => None,
            Self::NotStarted => Some(CouponObstacle::NotStarted),
            Self::Expired => Some(CouponObstacle::Expired),
            Self::Held | Self::Used => Some(CouponObstacle::Taken),
        }
    }
}

impl CouponObstacle {
    pub fn describe(self) -> Text {
        match self {
            Self::NotStarted => text!("The coupon is not valid yet.", "优惠券尚未生效。"),
            Self::Expired => text!("The coupon has expired.", "优惠券已过期。"),
            Self::Taken => text!("Another order has the coupon.", "优惠券已用于其他订单。"),
            Self::OutOfScope => text!("The coupon is not for these goods.", "优惠券不适用于所选商品。"),
            Self::BelowMinSpend => {
                text!("The coupon's minimum spend is not reached.", "未达到优惠券的使用门槛。")
            }
        }
    }
}

impl From<CouponObstacle> for Error {
    fn from(obstacle: CouponObstacle) -> Self {
        Self::new(Code::CouponUnavailable, obstacle.describe()).with("obstacle", obstacle)
    }
}
