//! Refusals that more than one service gives, worded once.

use kernel::{Error, refusal};

use crate::{Empty, Release};

pub fn not_on_sale(sku_id: i64) -> Error {
    refusal!(NotFound, "SKU {sku_id} is not on sale.", "SKU {sku_id} 不存在或已下架。")
        .with("sku_id", sku_id.to_string())
}

pub fn out_of_stock(sku_id: i64, name: &str, available: i64) -> Error {
    refusal!(
        OutOfStock,
        "Only {available} of “{name}” are available.",
        "“{name}”库存不足，仅剩 {available} 件。"
    )
    .with("sku_id", sku_id.to_string())
    .with("available", available)
}

pub fn cart_changed(item_id: i64) -> Error {
    refusal!(
        CartChanged,
        "Line {item_id} has been ordered, changed or removed. Look at the cart again.",
        "购物车中的 {item_id} 已下单、修改或删除，请重新查看购物车。"
    )
}

pub fn insufficient_points(available: i64) -> Error {
    let available = available.max(0);
    refusal!(InsufficientPoints, "Only {available} points are available.", "可用积分仅有 {available}。")
        .with("available", available)
}

impl Release {
    /// Above every order's version, so that nothing follows a release.
    pub const VERSION: i64 = i64::MAX;

    /// The answer to a hold for an order number that the holder already has at this version.
    pub fn repeated_hold(version: i64) -> kernel::Result<Empty> {
        if version == Self::VERSION { Err(Self::overtook_its_hold()) } else { Ok(Empty {}) }
    }

    pub fn overtook_its_hold() -> Error {
        refusal!(
            Unavailable,
            "The checkout took too long and was given up. Submit it again.",
            "下单超时，请重新提交。"
        )
    }
}

pub fn upload_too_large() -> Error {
    let most = kernel::limits::UPLOAD_BYTES >> 20;
    refusal!(TooLarge, "The upload is larger than {most} MiB.", "上传的文件超过 {most} MiB。")
}
