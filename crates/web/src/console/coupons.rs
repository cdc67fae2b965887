//! Issuing coupons.

use kernel::{Result, limits};

use super::{saved, scope};
use crate::prelude::*;

const LIST: &str = "/admin/coupons";

pub(super) fn routes() -> Routes {
    Routes::new().route(LIST, get(list)).route("/admin/coupons/{id}", both(coupon))
}

async fn list(page: Page) -> Shown {
    let coupons = page.services().coupons().list_coupons(page.paging()).await?;
    let table = Table::of(&coupons.items)
        .prose(("Name", "名称"), |it| {
            link(format!("{LIST}/{}", it.id), &it.name)
                + styled("badge", ("Unlisted", "不公开")).when(it.unlisted)
        })
        .column(("Worth", "面额"), |it| page.coupon_worth(it))
        .prose(("Terms", "使用条件"), |it| quiet(page.coupon_terms(it)))
        .figures(("Claimed", "已领取"), |it| format!("{} / {}", it.claimed, it.total))
        .figures(("Used", "已使用"), |it| it.used)
        .or(("There are no coupons yet.", "暂无优惠券。"));
    Screen::new(&page, ("Coupons", "优惠券"))
        .suggest("/admin/coupons/new", ("New coupon", "新建优惠券"))
        .main(table.paged(coupons.next_cursor))
        .show()
}

/// The coupon with that id, if there is one, and the newest thousand.
pub(super) async fn choices(page: &Page, id: Option<i64>) -> Result<Vec<Coupon>> {
    let list = async |cursor, limit| {
        page.services().coupons().list_coupons(PageQuery { cursor, limit }).await.map(|list| list.items)
    };
    let mut coupons: Vec<Coupon> = list(None, Some(limits::PAGE_ITEMS)).await?;
    if let Some(id) = id.filter(|id| *id != 0 && coupons.iter().all(|coupon| coupon.id != *id)) {
        coupons.extend(list(Some(id.saturating_add(1)), Some(1)).await?);
    }
    Ok(coupons)
}

async fn coupon(page: Page, Id(id): Id) -> Shown {
    let mut coupon = super::chosen(choices(&page, Some(id)).await?, id, |it| it.id)?;
    let mut form = Form::saving(&page).noting((
        "What a coupon is worth cannot be changed once it exists.",
        "优惠券创建后，面额和使用条件不能再修改。",
    ));
    (coupon.total, coupon.per_member) = if id == 0 { (100, 1) } else { (coupon.total, coupon.per_member) };
    form.text("name", ("Name", "名称"), &mut coupon.name);
    form.number("total", ("How many in all", "发行总量"), &mut coupon.total);
    form.flag("unlisted", ("Keep it out of the coupon centre", "不在领券中心展示"), &mut coupon.unlisted);
    if id == 0 {
        form.heading(("Worth", "面额"))
            .hint(("Give an amount or a percentage.", "填写固定金额或百分比，二选一。"));
        form.money("amount", ("Amount off", "减免金额"), &mut coupon.amount).optional();
        form.number("percent_off", ("Percent off", "优惠百分比"), &mut coupon.percent_off).optional();
        form.money("cap", ("At most", "最多减免"), &mut coupon.cap)
            .optional()
            .hint(("For a percentage; 0 for no limit", "用于百分比，0 表示不限"));
        form.heading(("Terms", "使用条件"));
        form.money("min_spend", ("Minimum spend", "使用门槛"), &mut coupon.min_spend).optional();
        form.number("per_member", ("For each member", "每人限领"), &mut coupon.per_member);
        form.day("valid_from", ("First day", "生效日期"), &mut coupon.valid_from);
        form.day("valid_through", ("Last day", "截止日期"), &mut coupon.valid_through);
        scope::fields(&page, &mut form, &mut coupon.scope).await?;
    }
    if form.is_sent()? {
        let change = CouponChange {
            id,
            name: Some(coupon.name.clone()),
            total: Some(coupon.total),
            unlisted: Some(coupon.unlisted),
        };
        let coupons = page.services().coupons();
        if id == 0 { coupons.create_coupon(coupon) } else { coupons.update_coupon(change) }.await?;
        return saved(&page, LIST);
    }
    let facts = Facts::titled(("Coupon", "优惠券"))
        .fact(("Worth", "面额"), page.coupon_worth(&coupon))
        .fact(("Terms", "使用条件"), page.coupon_terms(&coupon))
        .fact(("For each member", "每人限领"), coupon.per_member)
        .fact(("Claimed", "已领取"), coupon.claimed)
        .fact(("Used", "已使用"), coupon.used);
    let title = if id == 0 { Phrase::from(("New coupon", "新建优惠券")) } else { coupon.name.into() };
    Screen::new(&page, title)
        .under(LIST, ("Coupons", "优惠券"))
        .main(form)
        .aside((id != 0).then_some(facts))
        .show()
}
