//! A browser's token lives in a cookie that scripts cannot read.

use axum::response::{IntoResponse, Redirect};
use axum_extra::extract::cookie::CookieJar;
use gateway::{ClientAddress, Gateway};
use kernel::Code;

use crate::prelude::*;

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
pub(crate) fn begin(page: &Page, token: String) -> Shown {
    let mut cookie = page.cookie(cookie_name(page.audience), token);
    // Members stay logged in for as long as the token lasts, staff until the browser closes.
    if page.audience == Audience::Member {
        cookie.make_permanent();
    }
    Ok((CookieJar::new().add(cookie), Redirect::to(page.input.path("next").unwrap_or(home(page.audience))))
        .into_response())
}

pub(crate) async fn log_in(page: Page, ClientAddress(from): ClientAddress) -> Shown {
    let (_, token) = page.shop.log_in(page.audience, page.input.credentials(), from).await?;
    begin(&page, token)
}

pub(crate) async fn log_out(page: Page) -> Shown {
    let mut cookie = page.cookie(cookie_name(page.audience), String::new());
    cookie.make_removal();
    Ok((CookieJar::new().add(cookie), Redirect::to(home(page.audience))).into_response())
}
