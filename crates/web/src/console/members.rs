//! Members, their points, and levels.

use super::{chosen, deleted, editor, saved};
use crate::prelude::*;

const LEVELS: (&str, Words) = ("/admin/levels", ("Levels", "会员等级"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/admin/members", get(list))
        .route("/admin/members/{id}", both(member))
        .route(LEVELS.0, get(levels))
        .route("/admin/levels/{id}", both(level))
}

pub(super) fn disabled(is_disabled: bool) -> Cell {
    styled("badge bad", ("Disabled", "已停用")).when(is_disabled)
}

async fn list(page: Page) -> Shown {
    let (mut filter, mut query) =
        (Form::filter(&page), MemberQuery { cursor: page.cursor(), ..MemberQuery::default() });
    filter.text("login", ("E-mail or phone", "邮箱或手机号"), &mut query.login).wide();
    let members = page.services().accounts().list_members(query).await?;
    let table = Table::of(&members.items)
        .column(("Login", "账号"), |it| {
            link(format!("/admin/members/{}", it.id), &it.login) + disabled(it.disabled)
        })
        .column(("Joined", "注册时间"), |it| time(it.created_at))
        .figures(("Points", "积分"), |it| it.points)
        .figures(("Growth", "成长值"), |it| it.growth)
        .or(("No members were found.", "没有找到会员。"));
    Screen::new(&page, ("Members", "会员")).main(filter).main(table.paged(members.next_cursor)).show()
}

async fn member(page: Page, Key(member_id): Key) -> Shown {
    let (services, who) = (page.services(), MemberRef { member_id });
    if let Some(flag) = page.pressed("disable") {
        page.shop.update_member(MemberChange { member_id, disabled: flag == 1 }).await?;
        return saved(&page, &page.here);
    }
    let mut adjustment = PointAdjustment { member_id, ..PointAdjustment::default() };
    let mut form = Form::new(&page, "adjust", ("Book it", "确认调整")).titled(("Adjust points", "调整积分"));
    form.number("delta", ("Change", "变动积分"), &mut adjustment.delta);
    form.text("reason", ("Reason", "原因"), &mut adjustment.reason)
        .hint(("The member sees it.", "会员可见。"));
    if form.is_sent()? {
        services.points().adjust_points(adjustment).await?;
        return saved(&page, &page.here);
    }
    let reset = match page.pressed("reset") {
        Some(_) => Some(services.password_resets().issue_reset_link(who).await?),
        None => None,
    };
    let reset = reset.map(|link| {
        let url = if link.url.starts_with('/') { format!("{}{}", page.address, link.url) } else { link.url };
        Facts::titled(("Give the member this link. It works once.", "请将此链接交给会员，只能使用一次。"))
            .fact(("Link", "链接"), styled("code secret", url))
            .fact(("Good until", "有效期至"), time(link.expires_at))
    });

    let (member, standing) =
        (services.accounts().get_member(who).await?, services.points().get_standing(who).await?);
    let entries = services.points().list_point_entries(page.paging().of(member_id)).await?;
    let mut orders = Vec::new();
    if page.may(Permission::Orders) {
        let query = OrderSummaryQuery { member_id: Some(member_id), limit: Some(5), ..Default::default() };
        orders = services.order_search().list_order_summaries(query).await?.items;
    }
    let facts = Facts::titled(("Standing", "会员信息"))
        .fact(("Joined", "注册时间"), time(member.created_at))
        .maybe(("Level", "等级"), standing.level.map(|level| level.name))
        .fact(("Points", "积分"), member.points)
        .fact(("Points held", "占用积分"), member.points_held)
        .fact(("Growth", "成长值"), member.growth);
    Screen::new(&page, &member.login)
        .under("/admin/members", ("Members", "会员"))
        .status(disabled(member.disabled))
        .action(button("reset", member_id, ("Issue a password link", "生成重置密码链接")))
        .action(if member.disabled {
            button("disable", 0, ("Enable", "启用"))
        } else {
            risky("disable", 1, ("Disable", "停用"))
        })
        .top(reset)
        .top(
            (!orders.is_empty())
                .then(|| super::orders::columns(Table::of(&orders).titled(("Latest orders", "最近订单")))),
        )
        .main(crate::orders::point_table(&page, &entries))
        .aside(facts)
        .aside(form)
        .show()
}

async fn levels(page: Page) -> Shown {
    let levels = page.services().levels().list_levels(Empty {}).await?.items;
    let table = Table::of(&levels)
        .prose(("Name", "名称"), |level| link(format!("/admin/levels/{}", level.id), &level.name))
        .figures(("From growth", "成长值门槛"), |level| level.growth)
        .figures(("Discount", "折扣"), |level| format!("{}%", level.percent_off))
        .or(("There are no levels. Every member pays the list price.", "尚未设置等级，所有会员按原价购买。"));
    Screen::new(&page, LEVELS.1).suggest("/admin/levels/new", ("New level", "新建等级")).main(table).show()
}

async fn level(page: Page, Id(id): Id) -> Shown {
    let levels = page.services().levels();
    if page.pressed("delete").is_some() {
        levels.delete_level(Ref { id }).await?;
        return deleted(&page, LEVELS.0);
    }
    let (mut level, mut form) =
        (chosen(levels.list_levels(Empty {}).await?.items, id, |it| it.id)?, Form::saving(&page));
    form.text("name", ("Name", "名称"), &mut level.name);
    form.number("growth", ("From growth", "成长值门槛"), &mut level.growth);
    form.number("percent_off", ("Percent off", "优惠百分比"), &mut level.percent_off);
    if form.is_sent()? {
        levels.save_level(level).await?;
        return saved(&page, LEVELS.0);
    }
    editor(&page, LEVELS, id, &level.name).main(form).show()
}
