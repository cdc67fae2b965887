//! The shop's settings.

use serde_json::{Map, Value, json};

use crate::prelude::*;

const SHOP: &[(&str, Words)] = &[
    ("shop_name", ("Shop name", "店铺名称")),
    ("currency", ("Currency", "货币")),
    ("time_zone", ("Time zone", "时区")),
];
const ORDERS: &[(&str, Words)] = &[
    ("payment_timeout_seconds", ("Time to pay", "支付时限")),
    ("provider_silence_seconds", ("Wait for a silent provider", "等待支付渠道")),
    ("auto_receipt_seconds", ("Automatic receipt after", "自动收货时限")),
    ("after_sale_seconds", ("After-sales after receipt", "收货后售后期限")),
    ("return_seconds", ("Time to send a return", "寄回期限")),
    ("max_unpaid_orders", ("Unpaid orders for a member", "每人待支付订单上限")),
    ("most_cards", ("Cards for an order", "每单卡片数量")),
];
const POINTS: &[(&str, Words)] = &[
    ("daily_points", ("For a daily visit", "每日访问积分")),
    ("points_per_unit", ("Points for each unit paid", "每元获得积分")),
    ("growth_per_unit", ("Growth for each unit paid", "每元获得成长值")),
    ("redeem_points", ("So many points…", "每使用积分")),
    ("redeem_value", ("…pay so many minor units", "可抵扣（分）")),
    ("points_life_seconds", ("Points expire after", "积分有效期")),
];
const INVOICES: &[(&str, Words)] = &[
    ("seller_name", ("Seller", "销售方名称")),
    ("seller_tax_id", ("Seller's tax number", "销售方税号")),
    ("tax_percent", ("Tax percent, included", "税率（%，含税价）")),
];
const SWEEPS: &[(&str, Words)] = &[
    ("order_sweep_seconds", ("Orders and payments", "订单与支付")),
    ("auto_receipt_sweep_seconds", ("Automatic receipt", "自动收货")),
    ("refund_sweep_seconds", ("Refunds", "退款")),
    ("hold_sweep_seconds", ("Holds and points", "占用与积分")),
    ("tracking_sweep_seconds", ("Tracking", "物流轨迹")),
];
const GROUPS: [(Words, &[(&str, Words)]); 5] = [
    (("Shop", "店铺"), SHOP),
    (("Orders", "订单"), ORDERS),
    (("Points", "积分"), POINTS),
    (("Invoices", "发票"), INVOICES),
    (("How often sweeps run", "扫描间隔"), SWEEPS),
];

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin/settings", both(settings))
}

async fn settings(page: Page) -> Shown {
    let current = json!(page.services().shop_settings().get_settings(Empty {}).await?);
    let mut form = Form::saving(&page).noting((
        "Times are written like 30s, 15m, 2h or 10d.",
        "时长的写法：30s（秒）、15m（分）、2h（小时）、10d（天）。",
    ));
    let mut changes = Map::new();
    for (heading, fields) in GROUPS {
        form.heading(heading);
        for &(name, label) in fields {
            let (mut text, mut number) =
                (current[name].as_str().map(String::from), current[name].as_i64().unwrap_or(0));
            match &mut text {
                Some(text) => form.text(name, label, text).optional(),
                None if name.ends_with("_seconds") => form.duration(name, label, &mut number),
                None => form.number(name, label, &mut number),
            };
            let value = text.map_or(number.into(), Value::from);
            changes.extend((value != current[name]).then(|| (name.into(), value)));
        }
    }
    if form.is_sent()? {
        page.services().change_settings(Value::from(changes).to_string()).await?;
        return super::saved(&page, &page.here);
    }
    Screen::new(&page, ("Settings", "设置")).main(form).show()
}
