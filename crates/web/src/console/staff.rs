//! Staff accounts, roles, and the audit log of what they did.

use super::{chosen, deleted, editor, saved};
use crate::prelude::*;

const LIST: (&str, Words) = ("/admin/staff", ("Staff and roles", "员工与角色"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(LIST.0, get(list))
        .route("/admin/staff/{id}", both(colleague))
        .route("/admin/roles/{id}", both(role))
        .route("/admin/log", get(log))
}

fn role_name(role: &Role) -> Phrase {
    if role.id == Role::OWNER_ID { ("Owner", "店主").into() } else { (&role.name).into() }
}

pub(super) fn badges(permissions: impl Iterator<Item = Permission>) -> Cell {
    permissions.fold(Cell::default(), |all, permission| all + badge(permission))
}

pub(super) fn permission_field(form: &mut Form<'_>, permissions: &mut Vec<i32>) {
    form.boxes(
        "permissions",
        ("Permissions", "权限"),
        permissions,
        Permission::ALL.iter().map(|&it| (it.into(), it.label())),
    );
}

async fn list(page: Page) -> Shown {
    let staff = page.services().staff().list_colleagues(Empty {}).await?.items;
    let roles = page.services().roles().list_roles(Empty {}).await?.items;
    let people = Table::of(&staff)
        .column(("Login", "账号"), |it| {
            link(format!("/admin/staff/{}", it.id), &it.login) + super::members::disabled(it.disabled)
        })
        .column(("Role", "角色"), |it| roles.iter().find(|role| role.id == it.role_id).map(role_name));
    let roles = Table::of(&roles)
        .column(("Role", "角色"), |role| match role.id {
            Role::OWNER_ID => role_name(role).into(),
            id => link(format!("/admin/roles/{id}"), &role.name),
        })
        .prose(("Permissions", "权限"), |role| badges(role.permissions()));
    let screen = Screen::new(&page, LIST.1).offer("/admin/roles/new", ("New role", "新建角色"));
    screen.suggest("/admin/staff/new", ("New account", "新建员工")).main(people).main(roles).show()
}

async fn colleague(page: Page, Id(id): Id) -> Shown {
    let mut colleague =
        chosen(page.services().staff().list_colleagues(Empty {}).await?.items, id, |it| it.id)?;
    let (roles, mut form) = (page.services().roles().list_roles(Empty {}).await?.items, Form::saving(&page));
    if id == 0 {
        form.text("login", ("Login", "账号"), &mut colleague.login).attributes("autocomplete=off");
    }
    // The owner's comes last, so that it is never given by oversight.
    form.pick(
        "role",
        ("Role", "角色"),
        &mut colleague.role_id,
        roles.iter().rev().map(|role| (role.id, role_name(role))),
    );
    form.password("password", ("New password", "新密码"), "new-password", &mut colleague.password)
        .required(id == 0);
    form.flag("disabled", ("Disabled", "停用"), &mut colleague.disabled);
    if form.is_sent()? {
        page.services().staff().save_colleague(colleague).await?;
        return saved(&page, LIST.0);
    }
    let title = if id == 0 { Phrase::from(("New account", "新建员工")) } else { colleague.login.into() };
    Screen::new(&page, title).under(LIST.0, LIST.1).main(form).show()
}

async fn role(page: Page, Id(id): Id) -> Shown {
    let roles = page.services().roles();
    if page.pressed("delete").is_some() {
        roles.delete_role(Ref { id }).await?;
        return deleted(&page, LIST.0);
    }
    let (mut role, mut form) =
        (chosen(roles.list_roles(Empty {}).await?.items, id, |it| it.id)?, Form::saving(&page));
    form.text("name", ("Name", "名称"), &mut role.name);
    permission_field(&mut form, &mut role.permissions);
    if form.is_sent()? {
        roles.save_role(role).await?;
        return saved(&page, LIST.0);
    }
    editor(&page, LIST, id, &role.name).main(form).show()
}

async fn log(page: Page) -> Shown {
    let (mut filter, mut query) =
        (Form::filter(&page), StaffActionQuery { cursor: page.cursor(), ..Default::default() });
    filter.text("staff", ("Login", "账号"), &mut query.staff);
    let actions = page.services().staff_log().list_staff_actions(query).await?;
    let table = Table::of(&actions.items)
        .column(("When", "时间"), |it| time(it.created_at))
        .column(("Who", "操作人"), |it| &it.staff)
        .prose(("What", "操作"), |it| {
            code(format!("{} {}", it.method, it.path)).above(styled("code quiet", &it.detail))
        })
        .column(("Outcome", "结果"), |it| match it.status {
            Some(..400) => styled("badge good", ("Done", "成功")),
            Some(400..500) => styled("badge bad", ("Refused", "被拒绝")),
            _ => styled("badge waiting", ("Unknown", "未知")),
        })
        .or(("Nothing has been changed yet.", "暂无操作记录。"));
    Screen::new(&page, ("Audit log", "操作日志")).main(filter).main(table.paged(actions.next_cursor)).show()
}
