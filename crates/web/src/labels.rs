//! What people call the API's names.

use contracts::*;

use crate::{kit::Words, page::Page};

pub(crate) trait Label {
    fn label(&self) -> Words;
    /// The class of its badge.
    fn tone(&self) -> &'static str;
}

impl<T: Label> Label for &T {
    fn label(&self) -> Words {
        T::label(self)
    }

    fn tone(&self) -> &'static str {
        T::tone(self)
    }
}

/// A value of one of the API's enums.
pub(crate) trait Choice: Label + Copy + Into<i32> {
    fn key(self) -> &'static str;
}

macro_rules! labels {
    ($($type:ty { $($variant:ident $($tone:ident)?: $en:literal, $zh:literal;)* })*) => {$(
        impl Label for $type {
            fn label(&self) -> Words {
                match self {
                    $(Self::$variant => ($en, $zh),)*
                }
            }

            fn tone(&self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("badge" $(, " ", stringify!($tone))?),)*
                }
            }
        }

        impl Choice for $type {
            fn key(self) -> &'static str {
                self.name()
            }
        }
    )*};
}

labels! {
    OrderStatus {
        Unpaid waiting: "Unpaid", "待支付";
        Paid busy: "Paid", "待发货";
        Shipped busy: "Shipped", "已发货";
        Completed good: "Completed", "已完成";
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
    RefundStatus {
        Pending waiting: "Pending", "处理中";
        Succeeded good: "Refunded", "已退款";
        Failed bad: "Failed", "退款失败";
    }
    AfterSaleKind {
        RefundOnly: "Refund only", "仅退款";
        ReturnRefund: "Return and refund", "退货退款";
    }
    AfterSaleStatus {
        PendingReview waiting: "In review", "待审核";
        AwaitingReturn busy: "To be sent back", "待寄回";
        AwaitingReceipt waiting: "On its way back", "待商家收货";
        Refunding busy: "Refunding", "退款中";
        Completed good: "Completed", "已完成";
        Rejected bad: "Rejected", "已拒绝";
        Cancelled: "Withdrawn", "已撤销";
    }
    AfterSaleEvent {
        Created: "Requested", "提交申请";
        Approved: "Approved", "审核通过";
        Rejected: "Rejected", "审核拒绝";
        Cancelled: "Withdrawn", "撤销申请";
        ReturnSent: "Sent back", "买家已寄回";
        ReturnOverdue: "Not sent back in time", "超时未寄回";
        ReturnReceived: "Return received", "商家收到退货";
        RefundFailed: "Refund failed", "退款失败";
        RefundRetried: "Refund sent again", "重新发起退款";
        Refunded: "Refunded", "退款成功";
        CommandIgnored: "A decision no longer applied", "操作已失效";
    }
    InvoiceStatus {
        Issued good: "Issued", "已开具";
        Void: "Void", "已作废";
    }
    PointCause {
        DailyVisit: "Daily visit", "每日访问";
        Earned: "Earned", "购物获得";
        Spent: "Spent", "下单抵扣";
        Returned: "Returned by a refund", "退款返还";
        Reversed: "Taken back by a refund", "退款扣回";
        Expired: "Expired", "过期";
        Adjusted: "From the shop", "商家调整";
    }
    CouponStatus {
        Usable good: "Usable", "可使用";
        NotStarted waiting: "Not valid yet", "未生效";
        Expired: "Expired", "已过期";
        Held busy: "In an unpaid order", "待支付订单占用";
        Used: "Used", "已使用";
    }
    OfferKind {
        Ladder: "Quantity ladder", "满件折";
        SpendAndSave: "Spend and save", "满减";
    }
    FreightBasis {
        Piece: "By piece", "按件";
        Weight: "By weight", "按重量";
    }
    ProductSort {
        Newest: "Newest", "最新上架";
        PriceAscending: "Lowest price", "价格从低到高";
        PriceDescending: "Highest price", "价格从高到低";
    }
    Permission {
        Catalogue: "Catalogue", "商品";
        Stock: "Stock", "库存";
        Orders: "Orders", "订单";
        Refunds: "After-sales and invoices", "售后与发票";
        Members: "Members", "会员";
        Promotions: "Promotions", "营销";
        Records: "Books and keys", "账簿与密钥";
        Printing: "Printing", "印染";
        Reports: "Reports", "报表与对账";
        Settings: "Settings and messages", "设置与消息";
        Staff: "Staff and roles", "员工与角色";
    }
    RecordStatus {
        Active good: "Active", "有效";
        Cancelled: "Cancelled", "已取消";
        Deleted: "Deleted", "已删除";
    }
    JobState {
        Pending waiting: "Pending", "待生产";
        InProduction busy: "In production", "生产中";
        Done good: "Done", "已完成";
    }
    JobFlag {
        Changed bad: "Changed at the source", "来源已修改";
        Removed bad: "Removed at the source", "来源已删除";
    }
    JobChangeKind {
        Added good: "Added", "新增";
        Updated busy: "Updated", "更新";
        Removed bad: "Removed", "删除";
        Failed bad: "Unusable", "无法应用";
    }
    FailureKind {
        Record: "Record", "记录";
        Image: "Image", "图片";
        Page: "Page", "整页";
    }
    FailureStatus {
        Open bad: "It failed again", "仍然失败";
        Applied good: "Applied", "已应用";
        Superseded: "Newer data has come since", "已有更新的数据";
        Dismissed: "Dismissed", "已忽略";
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
        Pending waiting: "Pending", "待支付";
        Succeeded good: "Succeeded", "成功";
        Closed: "Closed", "已关闭";
        Surplus: "Surplus, refunded", "多付，已退回";
        Mismatched bad: "Mismatched", "金额不符";
    }
}

/// Carriers, payment methods, actors and reasons.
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
    ("command", "Command line", "命令行"),
    ("poll", "Sync", "同步"),
    ("reconcile", "Reconcile", "对账"),
    ("held", "Held", "下单占用"),
    ("sold", "Sold", "售出"),
    ("released", "Released", "释放"),
    ("restocked", "Restocked", "退回库存"),
    ("opening", "Opening stock", "初始库存"),
    ("stocktake", "Stocktake", "盘点"),
    ("unknown_number", "Unknown number", "支付单号不存在"),
    ("other_merchant", "Another merchant", "商户不符"),
    ("other_amount", "Another amount", "金额不符"),
];

impl Page {
    pub fn label(&self, value: impl Label) -> &'static str {
        let (en, zh) = value.label();
        self.t(en, zh)
    }

    pub fn tone(&self, value: impl Label) -> &'static str {
        value.tone()
    }

    /// A name that is not ours, such as a typed carrier or a staff login, stands as it is.
    pub fn name<'a>(&self, code: &'a str) -> &'a str {
        let known = NAMES.iter().find(|(known, ..)| *known == code);
        known.map_or(code.trim_start_matches("staff:"), |(_, en, zh)| self.t(en, zh))
    }
}
