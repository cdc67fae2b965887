//! The sample shop's levels, freight, offers, coupons, cards and home page.

use contracts::*;
use kernel::{Result, time::DAY};
use serde_json::json;

use super::{Stage, message};

/// Returns the id of a coupon that anyone can use.
pub(super) async fn fill(stage: &Stage<'_>, products: &[Product]) -> Result<i64> {
    let services = stage.services;
    let named =
        |name: &str| products.iter().find(|product| product.name.contains(name)).unwrap_or(&products[0]);
    let picture = |name| named(name).image_ids[0].to_string();
    let tea = json!({"category_ids": [named("Longjing").category_id().to_string()]});

    for (name, growth, percent_off) in
        [("新客 New", 0, 0), ("银卡 Silver", 2_000, 2), ("金卡 Gold", 10_000, 5)]
    {
        services.levels().save_level(Level { id: 0, name: name.into(), growth, percent_off }).await?;
    }
    let freight = json!({"name": "全国 Nationwide", "basis": "weight", "first_size": 1_000, "first_fee": 800,
                         "step_size": 1_000, "step_fee": 300, "free_from": 19_900});
    services.offers().save_freight_template(message(freight)?).await?;
    let offer = json!({"name": "茶叶满减 Tea week", "kind": "spend_and_save", "scope": tea,
                       "tiers": [{"from": 30_000, "off": 2_000}, {"from": 60_000, "off": 5_000}]});
    services.offers().save_offer(message(offer)?).await?;

    let mut coupon_ids = Vec::new();
    for coupon in [
        json!({"name": "新客券 Welcome", "amount": 1_000, "min_spend": 5_000, "total": 10_000, "per_member": 2}),
        json!({
            "name": "茶叶九折 Tea lover",
            "percent_off": 10,
            "cap": 5_000,
            "scope": tea,
            "total": 500,
            "per_member": 1,
        }),
        json!({
            "name": "回头客 Come again",
            "amount": 1_500,
            "min_spend": 10_000,
            "total": 10_000,
            "per_member": 5,
            "unlisted": true,
        }),
    ] {
        coupon_ids.push(services.coupons().create_coupon(message(coupon)?).await?.id);
    }
    for (name, price) in [("Celadon", 5_900), ("lantern", 4_900), ("notebook", 1_900), ("Gaiwan", 6_800)] {
        let (sku_id, starts_at, ends_at) =
            (named(name).skus[0].id, stage.now - 3 * DAY, stage.now + 30 * DAY);
        let sale =
            FlashSale { sku_id, price, quota: 30, per_member: 2, starts_at, ends_at, ..FlashSale::default() };
        services.flash_sales().save_flash_sale(sale).await?;
    }

    for card in [
        json!({"title": "下次再来 Come again", "text": "送您一张 ¥15 优惠券。¥15 off your next order.",
               "image_id": picture("fan"), "coupon_id": coupon_ids[2].to_string()}),
        json!({"title": "好茶配好器 A pot for your tea", "text": "紫砂壶，越用越润。Clay that gets better with use.",
               "image_id": picture("teapot"), "link": format!("/products/{}", named("teapot").id)}),
    ] {
        services.cards().save_campaign(message(json!({"name": card["title"], "card": card}))?).await?;
    }
    let recommended = ["Abacus", "vase", "fan", "brush"].map(|name| named(name).id.to_string());
    let home = json!({"recommended_ids": recommended, "banners": [
        {"title": "春茶上新 Spring tea is here", "text": "茶叶满 ¥300 减 ¥20。¥20 off tea from ¥300.",
         "image_id": picture("Longjing"), "link": format!("/categories/{}", named("Longjing").category_id())},
        {"title": "限时抢购 Flash sales", "text": "好物低至七折。Up to 30% off, while they last.",
         "image_id": picture("lantern"), "link": "/flash-sales"},
    ]});
    services.home_page().save_home_content(message(home)?).await.map(|_| coupon_ids[0])
}
