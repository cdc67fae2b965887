//! Logging in and out. A browser's token lives in a cookie that scripts cannot read.

use axum::response::{IntoResponse, Redirect};
use axum_extra::extract::cookie::CookieJar;
use gateway::{ClientAddress, Gateway};
use kernel::Code;

use crate::{prelude::*, storefront::guest};

fn cookie_name(audience: Audience) -> &'static str {
    if audience == Audience::Staff { "staff_token" } else { "member_token" }
}

fn home(audience: Audience) -> &'static str {
    if audience == Audience::Staff { "/admin" } else { "/" }
}

pub(crate) async fn account(
    shop: &Gateway,
    audience: Audience,
    cookies: &CookieJar,
) -> kernel::Result<Option<Account>> {
    let Some(token) = cookies.get(cookie_name(audience)) else { return Ok(None) };
    match shop.authenticate(audience, token.value()).await {
        Err(error) if error.code() == Code::Unauthenticated => Ok(None),
        account => account.map(Some),
    }
}

/// Keeps the token, and goes on to where the person was heading.
pub(crate) async fn begin(page: &Page, (account, token): (Account, String)) -> Shown {
    let (mut cookie, mut cookies) = (page.cookie(cookie_name(page.audience), token), CookieJar::new());
    // Members stay logged in for as long as the token lasts, staff until the browser closes.
    if page.audience == Audience::Member {
        cookie.make_permanent();
        cookies = guest::merge(page, account.id).await;
    }
    Ok((cookies.add(cookie), Redirect::to(page.query.path("next").unwrap_or(home(page.audience))))
        .into_response())
}

/// A page with nothing but a form, for someone who is not logged in.
pub(crate) fn door(page: &Page, title: Words, form: Form<'_>, links: Cell) -> Shown {
    let form = form.titled(title).html(page).0;
    render!(page, "door.html", title: Words, form: String, links: Cell)
}

pub(crate) fn login_field(page: &Page, form: &mut Form<'_>, login: &mut String) {
    let label = if page.audience == Audience::Staff {
        ("Login", "账号")
    } else {
        ("E-mail or phone", "邮箱或手机号")
    };
    form.text("login", label, login).attributes("autocomplete=username autocapitalize=none").wide();
}

pub(crate) async fn log_in(page: Page, ClientAddress(from): ClientAddress) -> Shown {
    let (mut form, mut credentials) = (Form::new(&page, "login", ("Log in", "登录")), Credentials::default());
    login_field(&page, &mut form, &mut credentials.login);
    form.password("password", ("Password", "密码"), "current-password", &mut credentials.password).wide();
    if form.is_sent()? {
        return begin(&page, page.shop.log_in(page.audience, credentials, from).await?).await;
    }
    if page.audience == Audience::Staff {
        return door(&page, ("Console", "管理后台"), form, Cell::default());
    }
    let join = link(format!("/register{}", page.link("", "")), ("Create account", "注册账号"));
    door(
        &page,
        ("Welcome back", "欢迎回来"),
        form,
        join + link("/password/forgot", ("Forgot your password?", "忘记密码？")),
    )
}

pub(crate) async fn change_password(page: Page) -> Shown {
    let (account, mut change) = (page.me()?, PasswordChange::default());

    let mut form = Form::saving(&page)
        .noting(("Other devices will have to log in again.", "修改后，其他设备需要重新登录。"));
    form.password(
        "current_password",
        ("Current password", "当前密码"),
        "current-password",
        &mut change.current_password,
    );
    form.password("new_password", ("New password", "新密码"), "new-password", &mut change.new_password)
        .hint(AT_LEAST_EIGHT);
    if form.is_sent()? {
        let begun = begin(&page, page.shop.change_password(page.audience, account, change).await?).await?;
        return Ok((page.notice_cookie(&text!("Your password has been changed.", "密码已修改。")), begun)
            .into_response());
    }
    Screen::new(&page, ("Password", "修改密码")).main(form).show()
}

pub(crate) const AT_LEAST_EIGHT: Words = ("8 characters or more", "至少 8 位");

pub(crate) async fn log_out(page: Page) -> Shown {
    Ok((CookieJar::new().add(page.removal(cookie_name(page.audience))), Redirect::to(home(page.audience)))
        .into_response())
}
