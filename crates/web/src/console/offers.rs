//! Automatic offers and flash sales.

use kernel::time::{DAY, MINUTE};

use super::{chosen, deleted, editor, saved, scope};
use crate::prelude::*;

const OFFERS: (&str, Words) = ("/admin/offers", ("Offers", "满减满折"));
const SALES: (&str, Words) = ("/admin/flash-sales", ("Flash sales", "限时抢购"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(OFFERS.0, get(offers))
        .route("/admin/offers/{id}", both(offer))
        .route(SALES.0, get(sales))
        .route("/admin/flash-sales/{id}", both(sale))
}

async fn offers(page: Page) -> Shown {
    let offers = page.services().offers().list_offers(Empty {}).await?.items;
    let table = Table::of(&offers)
        .prose(("Name", "名称"), |offer| link(format!("/admin/offers/{}", offer.id), &offer.name))
        .prose(("Tiers", "优惠内容"), |offer| page.tiers(offer))
        .column(("When", "活动时间"), |offer| scope::period(&page, offer.starts_at, offer.ends_at))
        .or(("There are no offers yet.", "暂无活动。"));
    Screen::new(&page, OFFERS.1)
        .offer("/admin/offers/new?status=ladder", ("New quantity ladder", "新建满件折"))
        .suggest("/admin/offers/new?status=spend_and_save", ("New spend-and-save", "新建满减"))
        .main(table)
        .show()
}

async fn offer(page: Page, Id(id): Id) -> Shown {
    let offers = page.services().offers();
    if page.pressed("delete").is_some() {
        offers.delete_offer(Ref { id }).await?;
        return deleted(&page, OFFERS.0);
    }
    let (mut offer, mut form) =
        (chosen(offers.list_offers(Empty {}).await?.items, id, |it| it.id)?, Form::saving(&page));
    offer.kind = page.status(OfferKind::ALL).filter(|_| id == 0).unwrap_or(offer.kind);
    form.text("name", ("Name", "名称"), &mut offer.name);
    scope::window(&mut form, &mut offer.starts_at, &mut offer.ends_at);
    let stored = std::mem::take(&mut offer.tiers);
    for number in 1..=stored.len() + 2 {
        let tier = stored.get(number - 1);
        let (mut from, mut off) = (tier.map(|tier| tier.from), tier.map(|tier| tier.off));
        let (from_name, off_name) = (format!("from{number}"), format!("off{number}"));
        form.heading(text!("Tier {number}", "第 {number} 档"));
        if offer.kind() == OfferKind::Ladder {
            form.number(&from_name, ("From units", "满多少件"), &mut from);
            form.number(&off_name, ("Percent off", "优惠百分比"), &mut off);
        } else {
            form.money(&from_name, ("From amount", "满多少元"), &mut from);
            form.money(&off_name, ("Amount off", "减免金额"), &mut off);
        }
        offer.tiers.extend(from.or(off).map(|_| Tier { from: from.unwrap_or(0), off: off.unwrap_or(0) }));
    }
    scope::fields(&page, &mut form, &mut offer.scope).await?;
    if form.is_sent()? {
        offers.save_offer(offer).await?;
        return saved(&page, OFFERS.0);
    }
    editor(&page, OFFERS, id, &offer.name).status(badge(offer.kind())).main(form).show()
}

fn name(sale: &FlashSale) -> String {
    sale.goods.as_ref().map_or_else(
        || sale.sku_id.to_string(),
        |goods| format!("{} {}", goods.name, SkuOption::joined(&goods.options)),
    )
}

async fn sales(page: Page) -> Shown {
    let sales = page.services().flash_sales().list_flash_sales(page.paging()).await?;
    let table = Table::of(&sales.items)
        .prose(("Product", "商品"), |sale| link(format!("/admin/flash-sales/{}", sale.id), name(sale)))
        .column(("When", "活动时间"), |sale| {
            scope::period(&page, Some(sale.starts_at), Some(sale.ends_at))
        })
        .figures(("Price", "抢购价"), |sale| money(sale.price))
        .figures(("Taken", "已抢"), |sale| format!("{} / {}", sale.taken, sale.quota))
        .or(("There are no flash sales yet.", "暂无限时抢购。"));
    Screen::new(&page, SALES.1)
        .suggest("/admin/flash-sales/new", ("New flash sale", "新建抢购"))
        .main(table.paged(sales.next_cursor))
        .show()
}

async fn sale(page: Page, Id(id): Id) -> Shown {
    let sales = page.services().flash_sales();
    if page.pressed("delete").is_some() {
        sales.delete_flash_sale(Ref { id }).await?;
        return deleted(&page, SALES.0);
    }
    let just_that = PageQuery { cursor: Some(id.saturating_add(1)), limit: Some(1) };
    let mut sale = chosen(sales.list_flash_sales(just_that).await?.items, id, |it| it.id)?;
    let (mut form, mut code) = (Form::saving(&page), String::new());
    if id == 0 {
        let starts_at = page.shop.clock.now() / MINUTE * MINUTE;
        sale = FlashSale { starts_at, ends_at: starts_at + DAY, quota: 100, per_member: 1, ..sale };
        form.text("code", ("SKU code", "SKU 编码"), &mut code);
    }
    super::price_field(&mut form, ("Price", "抢购价"), &mut sale.price, id == 0);
    form.number("quota", ("How many in all", "抢购总量"), &mut sale.quota);
    form.number("per_member", ("For each member", "每人限购"), &mut sale.per_member);
    form.time("starts_at", ("Starts", "开始时间"), &mut sale.starts_at);
    form.time("ends_at", ("Ends", "结束时间"), &mut sale.ends_at);
    if form.is_sent()? {
        let sku_id = if id == 0 { scope::by_code(&page, &code).await?.sku_id } else { sale.sku_id };
        sales.save_flash_sale(FlashSale { sku_id, ..sale }).await?;
        return saved(&page, SALES.0);
    }
    editor(&page, SALES, id, &name(&sale)).main(form).show()
}
