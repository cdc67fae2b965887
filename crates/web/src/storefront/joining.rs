//! Registering, and a forgotten password.

use gateway::ClientAddress;

use crate::{
    prelude::*,
    session::{self, AT_LEAST_EIGHT, door},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/login", both(session::log_in))
        .route("/logout", post(session::log_out))
        .route("/register", both(register))
        .route("/password/forgot", both(forgot))
        .route("/password/reset", both(reset))
}

async fn register(page: Page, ClientAddress(from): ClientAddress) -> Shown {
    let (mut form, mut credentials) =
        (Form::new(&page, "register", ("Create account", "注册")), Credentials::default());
    session::login_field(&page, &mut form, &mut credentials.login);
    form.password("password", ("Password", "密码"), "new-password", &mut credentials.password)
        .hint(AT_LEAST_EIGHT)
        .wide();
    if form.is_sent()? {
        return session::begin(&page, page.shop.register(credentials, from).await?).await;
    }
    let log_in = link(format!("/login{}", page.link("", "")), ("I am a member already", "已有账号，去登录"));
    door(&page, ("Create your account", "注册账号"), form, log_in)
}

async fn forgot(page: Page, ClientAddress(from): ClientAddress) -> Shown {
    let (mut form, mut request) =
        (Form::new(&page, "forgot", ("Send me a link", "发送重置链接")), ResetRequest::default());
    session::login_field(&page, &mut form, &mut request.login);
    if form.is_sent()? {
        return page.back_saying(match page.shop.request_reset(request, from).await?.by_mail {
            true => text!(
                "If that address is registered, a link is on its way.",
                "如果该邮箱已注册，重置链接稍后就会送达。"
            ),
            false => text!("Please ask the shop, which will give you a link.", "请联系商家获取重置链接。"),
        });
    }
    door(&page, ("Forgot your password?", "忘记密码"), form, link("/login", ("Log in", "登录")))
}

async fn reset(page: Page) -> Shown {
    let mut reset = PasswordReset { token: page.query.text("token"), password: String::new() };
    let mut form = Form::saving(&page);
    form.password("password", ("New password", "新密码"), "new-password", &mut reset.password)
        .hint(AT_LEAST_EIGHT)
        .wide();
    if form.is_sent()? {
        return session::begin(&page, page.shop.reset_password(reset).await?).await;
    }
    door(
        &page,
        ("Choose a new password", "设置新密码"),
        form,
        link("/password/forgot", ("Ask for a new link", "重新申请链接")),
    )
}
