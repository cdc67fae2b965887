//! Shop settings: the defaults, with whatever staff have changed laid over them.

use contracts::*;
use kernel::{OrInternal, Result, refuse, validate};
use serde_json::{Map, Value, json};
use store::{Db, params};

use crate::AdminService;

const TEN_YEARS: i64 = 10 * 365 * 24 * 3600;

#[async_trait]
impl ShopSettings for AdminService {
    async fn get_settings(&self, _: Empty) -> Result<Settings> {
        load(&self.context.store).await
    }

    async fn update_settings(&self, patch: SettingsPatch) -> Result<Settings> {
        let changes: Map<String, Value> = from_json(patch.json.as_bytes())?;
        let current = load(&self.context.store).await?;
        let wanted = overlay(&current, changes.clone())?;
        check(&wanted)?;
        if wanted.currency != current.currency {
            let first_order = PageQuery { cursor: None, limit: Some(1) };
            if !self.context.services.orders().list_all_orders(first_order).await?.items.is_empty() {
                refuse!(InUse, "The currency is fixed once an order exists.", "已有订单，不能再更改货币。");
            }
        }
        self.context
            .write(move |tx| async move {
                for (name, value) in changes {
                    let sql = "INSERT INTO admin_settings (name, value) VALUES ($1, $2)
                               ON CONFLICT (name) DO UPDATE SET value = $2";
                    tx.run(sql, params![name, value.to_string()]).await?;
                }
                load(&tx).await
            })
            .await
    }
}

async fn load(db: &Db) -> Result<Settings> {
    let rows: Vec<(String, String)> = db.all("SELECT name, value FROM admin_settings", params![]).await?;
    let stored =
        rows.into_iter().map(|(name, value)| Ok((name, serde_json::from_str(&value).or_internal()?)));
    overlay(&Settings::defaults(), stored.collect::<Result<_>>()?)
}

fn overlay(base: &Settings, changes: Map<String, Value>) -> Result<Settings> {
    let mut settings = json!(base);
    changes.into_iter().for_each(|(name, value)| settings[name] = value);
    from_json(settings.to_string().as_bytes())
}

fn check(settings: &Settings) -> Result<()> {
    validate::required(("shop_name", "店铺名称"), &settings.shop_name, 64)?;
    validate::line(("seller_name", "销售方名称"), &settings.seller_name, 100)?;
    validate::line(("seller_tax_id", "销售方税号"), &settings.seller_tax_id, 30)?;
    settings.money()?;
    settings.zone()?;
    for (field, value, range) in [
        (("daily_points", "每日访问积分"), settings.daily_points, 0..=1_000_000),
        (("points_per_unit", "每元积分"), settings.points_per_unit, 0..=1_000),
        (("growth_per_unit", "每元成长值"), settings.growth_per_unit, 0..=1_000),
        (("max_unpaid_orders", "待支付订单上限"), settings.max_unpaid_orders, 1..=1_000_000),
        // No provider keeps a payment open for longer than a week.
        (("payment_timeout_seconds", "支付时限"), settings.payment_timeout_seconds, 1..=7 * 24 * 3600),
        (("provider_silence_seconds", "等待支付渠道时限"), settings.provider_silence_seconds, 1..=TEN_YEARS),
        (("auto_receipt_seconds", "自动收货时限"), settings.auto_receipt_seconds, 1..=TEN_YEARS),
        (("order_sweep_seconds", "订单扫描间隔"), settings.order_sweep_seconds, 1..=TEN_YEARS),
        (
            ("auto_receipt_sweep_seconds", "自动收货扫描间隔"),
            settings.auto_receipt_sweep_seconds,
            1..=TEN_YEARS,
        ),
        (("refund_sweep_seconds", "退款扫描间隔"), settings.refund_sweep_seconds, 1..=TEN_YEARS),
        (("tracking_sweep_seconds", "物流同步间隔"), settings.tracking_sweep_seconds, 1..=TEN_YEARS),
        (("redeem_points", "抵扣所需积分"), settings.redeem_points, 1..=1_000_000),
        (("redeem_value", "抵扣金额"), settings.redeem_value, 1..=1_000_000),
        (("points_life_seconds", "积分有效期"), settings.points_life_seconds, 1..=TEN_YEARS),
        (("after_sale_seconds", "售后期限"), settings.after_sale_seconds, 1..=TEN_YEARS),
        (("return_seconds", "寄回期限"), settings.return_seconds, 1..=TEN_YEARS),
        (("most_cards", "卡片数量上限"), settings.most_cards, 0..=20),
        (("tax_percent", "税率"), settings.tax_percent, 0..=100),
        (("hold_sweep_seconds", "占用扫描间隔"), settings.hold_sweep_seconds, 1..=TEN_YEARS),
    ] {
        validate::within(field, value, range)?;
    }
    Ok(())
}
