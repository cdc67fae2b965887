//! What people call the API's names.

use contracts::{OrderEvent, OrderStatus, ParcelState, PaymentStatus};

use crate::page::Page;

/// In English and in Chinese.
pub(crate) trait Label {
    fn label(&self) -> (&'static str, &'static str);
}

impl<T: Label> Label for &T {
    fn label(&self) -> (&'static str, &'static str) {
        T::label(self)
    }
}

macro_rules! labels {
    ($($type:ty { $($variant:ident: $en:literal, $zh:literal;)* })*) => {$(
        impl Label for $type {
            fn label(&self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$variant => ($en, $zh),)*
                }
            }
        }
    )*};
}

labels! {
    OrderStatus {
        Unpaid: "Unpaid", "待支付";
        Paid: "Paid", "待发货";
        Shipped: "Shipped", "已发货";
        Completed: "Completed", "已完成";
        Closed: "Closed", "已关闭";
    }
    OrderEvent {
        Placed: "Order placed", "提交订单";
        Paid: "Payment received", "支付成功";
        Cancelled: "Cancelled by the buyer", "买家取消";
        ClosedByStaff: "Closed by the shop", "商家关闭";
        Expired: "Not paid in time", "超时未支付";
        Shipped: "Shipped", "商家发货";
        Received: "Receipt confirmed", "确认收货";
        AutoReceived: "Receipt confirmed automatically", "自动确认收货";
        AddressCorrected: "Address corrected", "修改收货地址";
        TrackingCorrected: "Tracking number corrected", "修改运单号";
        ReturnReceived: "Return received", "商家收到退货";
        PartlyRefunded: "Partly refunded", "部分退款";
        FullyRefunded: "Refunded in full", "全额退款";
    }
    ParcelState {
        Shipped: "Handed over", "已交运";
        Collected: "Collected", "已揽收";
        InTransit: "In transit", "运输中";
        OutForDelivery: "Out for delivery", "派送中";
        Delivered: "Delivered", "已签收";
        Problem: "Delivery problem", "物流异常";
        Returned: "Returned to sender", "已退回";
    }
    PaymentStatus {
        Pending: "Pending", "待支付";
        Succeeded: "Succeeded", "成功";
        Closed: "Closed", "已关闭";
        Surplus: "Surplus, refunded", "多付，已退回";
        Mismatched: "Mismatched", "金额不符";
    }
}

/// Carriers, payment methods and actors.
const NAMES: &[(&str, &str, &str)] = &[
    ("local", "Own delivery", "自配送"),
    ("manual", "Another carrier", "其他快递"),
    ("sf", "SF Express", "顺丰速运"),
    ("sto", "STO Express", "申通快递"),
    ("jd", "JD Logistics", "京东物流"),
    ("alipay_page", "Alipay", "支付宝"),
    ("alipay_wap", "Alipay on a phone", "支付宝（手机）"),
    ("alipay_qr", "Alipay QR code", "支付宝扫码"),
    ("wechat_native", "WeChat Pay", "微信支付"),
    ("sandbox", "play money", "沙箱支付"),
    ("buyer", "Buyer", "买家"),
    ("staff", "Shop", "商家"),
    ("system", "System", "系统"),
];

impl Page {
    pub fn label(&self, value: impl Label) -> &'static str {
        let (en, zh) = value.label();
        self.t(en, zh)
    }

    /// A name that is not ours, such as a typed carrier or a staff login, stands as it is.
    pub fn name<'a>(&self, code: &'a str) -> &'a str {
        let known = NAMES.iter().find(|(known, ..)| *known == code);
        known.map_or(code.trim_start_matches("staff:"), |(_, en, zh)| self.t(en, zh))
    }
}
