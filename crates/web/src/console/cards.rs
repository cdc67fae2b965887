//! Post-purchase cards, and the home page, whose banners are cards too.

use kernel::Result;

use super::{chosen, deleted, editor, saved, scope, store_pictures};
use crate::prelude::*;

const CAMPAIGNS: (&str, Words) = ("/admin/campaigns", ("Cards", "投放卡片"));
const HOME: (&str, Words) = ("/admin/home", ("Home page", "首页内容"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(CAMPAIGNS.0, get(campaigns))
        .route("/admin/campaigns/{id}", both(campaign))
        .route(HOME.0, both(home))
        .route("/admin/home/{id}", both(banner))
}

/// Returns the picture that was uploaded, for [`with_picture`].
fn card_fields(form: &mut Form<'_>, card: &mut Card) -> Vec<Upload> {
    let (mut kept, mut files) = (Vec::from_iter(card.image_id), Vec::new());
    form.text("title", ("Title", "标题"), &mut card.title);
    form.text("button", ("Button", "按钮文字"), &mut card.button).optional();
    form.text("link", ("Link", "链接"), &mut card.link)
        .optional()
        .hint(("/products, or an https address", "/products 或 https 地址"));
    form.text("text", ("Text", "正文"), &mut card.text).optional().wide();
    form.pictures("kept", &mut kept);
    form.files(
        "picture",
        ("Picture", "图片"),
        "accept=image/jpeg,image/png,image/webp,image/gif",
        &mut files,
    );
    card.image_id = kept.pop();
    files
}

async fn with_picture(page: &Page, card: Card, files: Vec<Upload>) -> Result<Card> {
    Ok(Card { image_id: store_pictures(page, files).await?.pop().or(card.image_id), ..card })
}

async fn campaigns(page: Page) -> Shown {
    let campaigns = page.services().cards().list_campaigns(Empty {}).await?.items;
    let table = Table::of(&campaigns)
        .prose(("Name", "名称"), |it| link(format!("/admin/campaigns/{}", it.id), &it.name))
        .column(("When", "投放时间"), |it| scope::period(&page, it.starts_at, it.ends_at))
        .figures(("Priority", "优先级"), |it| it.priority)
        .figures(("Views", "曝光"), |it| it.views)
        .figures(("Clicks", "点击"), |it| it.clicks)
        .or((
            "Cards greet a buyer who has just paid. There are none yet.",
            "卡片会在买家支付成功后展示。暂无投放。",
        ));
    Screen::new(&page, CAMPAIGNS.1)
        .suggest("/admin/campaigns/new", ("New card", "新建卡片"))
        .main(table)
        .show()
}

async fn campaign(page: Page, Id(id): Id) -> Shown {
    let cards = page.services().cards();
    if page.pressed("delete").is_some() {
        cards.delete_campaign(Ref { id }).await?;
        return deleted(&page, CAMPAIGNS.0);
    }
    let (mut campaign, mut form) =
        (chosen(cards.list_campaigns(Empty {}).await?.items, id, |it| it.id)?, Form::saving(&page));
    form.text("name", ("Name", "名称"), &mut campaign.name);
    form.number("priority", ("Priority", "优先级"), &mut campaign.priority)
        .hint(("The higher comes first.", "数值大的排在前面。"));
    scope::window(&mut form, &mut campaign.starts_at, &mut campaign.ends_at);

    form.heading(("The card", "卡片内容"));
    let mut card = campaign.card.take().unwrap_or_default();
    let (files, coupons) =
        (card_fields(&mut form, &mut card), super::coupons::choices(&page, card.coupon_id).await?);
    form.pick(
        "coupon",
        ("Coupon to claim", "附带优惠券"),
        &mut card.coupon_id,
        coupons.into_iter().map(|it| (it.id, it.name)),
    );

    form.heading(("Conditions", "投放条件"))
        .hint(("All that are filled in must hold.", "填写的条件须全部满足。"));
    let (conditions, levels) =
        (campaign.conditions.get_or_insert_default(), page.services().levels().list_levels(Empty {}).await?);
    form.money("min_paid", ("Paid at least", "实付不低于"), &mut conditions.min_paid);
    form.money("max_paid", ("Paid at most", "实付不高于"), &mut conditions.max_paid);
    form.number("min_quantity", ("Units at least", "件数不少于"), &mut conditions.min_quantity);
    form.number("min_points", ("Points at least", "积分不少于"), &mut conditions.min_points);
    form.yes_or_no("first_order", ("First order", "是否首单"), &mut conditions.first_order);
    form.yes_or_no("flash_sale", ("From a flash sale", "是否抢购订单"), &mut conditions.flash_sale);
    form.list("regions", ("Provinces", "收货省份"), &mut conditions.regions);
    form.boxes(
        "levels",
        ("Levels", "会员等级"),
        &mut conditions.level_ids,
        levels.items.into_iter().map(|it| (it.id, it.name)),
    );
    scope::fields(&page, &mut form, &mut conditions.scope).await?;
    campaign.conditions.take_if(|conditions| *conditions == CardConditions::default());
    if form.is_sent()? {
        cards
            .save_campaign(Campaign { card: Some(with_picture(&page, card, files).await?), ..campaign })
            .await?;
        return saved(&page, CAMPAIGNS.0);
    }
    editor(&page, CAMPAIGNS, id, &campaign.name).main(form).show()
}

async fn home(page: Page) -> Shown {
    let mut content = page.services().home_page().get_home_content(Empty {}).await?;
    let mut form = Form::saving(&page);
    scope::product_field(
        &page,
        &mut form,
        ("Recommended products", "推荐商品"),
        &mut content.recommended_ids,
    )
    .await?;
    if form.is_sent()? {
        page.services().home_page().save_home_content(content).await?;
        return saved(&page, HOME.0);
    }
    let table = Table::of(&content.banners)
        .titled(("Banners", "轮播图"))
        .bare(|banner| picture(banner.image_id))
        .prose(("Title", "标题"), |banner| {
            link(format!("/admin/home/{}", banner_id(banner)), &banner.title).above(quiet(&banner.text))
        })
        .column(("Link", "链接"), |banner| code(&banner.link))
        .or(("Without a banner, the home page shows the shop's name.", "未设置轮播图时，首页显示店铺名称。"));
    Screen::new(&page, HOME.1)
        .suggest("/admin/home/new", ("New banner", "新建轮播图"))
        .main(table)
        .main(form)
        .show()
}

/// A banner is known by its content, so that a page that has gone stale cannot change another.
fn banner_id(banner: &Card) -> i64 {
    kernel::fingerprint(&serde_json::json!(banner).to_string())
}

async fn banner(page: Page, Id(id): Id) -> Shown {
    let mut content = page.services().home_page().get_home_content(Empty {}).await?;
    let mut banner = chosen(content.banners.clone(), id, banner_id)?;
    let mut form = Form::saving(&page);
    let files = card_fields(&mut form, &mut banner);
    let (position, end) = (content.banners.iter().position(|it| banner_id(it) == id), content.banners.len());
    let place = position.map_or(end..end, |position| position..position + 1);
    let replacement = match page.pressed("delete") {
        Some(_) => None,
        None if form.is_sent()? => Some(with_picture(&page, banner, files).await?),
        None => return editor(&page, HOME, id, &banner.title).main(form).show(),
    };
    content.banners.splice(place, replacement);
    page.services().home_page().save_home_content(content).await?;
    saved(&page, HOME.0)
}
