//! What every page knows: who is looking, in which language, and what they sent.

use std::{fmt::Display, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{Method, header, request::Parts},
    response::{Html, IntoResponse, Redirect},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use contracts::{Account, Directory, MemberRef, PageQuery, Permission, Settings};
use gateway::{Audience, Gateway, Key};
use kernel::{Currency, OrInternal, Text, time::Zone};

use crate::{
    Site,
    failure::{Failure, Refused, Shown},
    input::{Input, address},
    labels::Choice,
    session,
};

const LANGUAGE: &str = "language";
const NOTICE: &str = "notice";

/// `render!(page, "storefront/cart.html", cart: Cart)` shows a template with the variables of those names.
macro_rules! render {
    ($page:ident, $path:literal $(, $name:ident: $type:ty)* $(,)?) => {{
        #[derive(askama::Template)]
        #[template(path = $path)]
        struct View<'a> {
            page: &'a $crate::page::Page,
            $($name: $type,)*
        }
        $page.show(View { page: &$page, $($name,)* })
    }};
}
pub(crate) use render;

pub(crate) struct Page {
    pub shop: Gateway,
    pub settings: Arc<Settings>,
    pub currency: Currency,
    pub zone: Zone,
    pub is_chinese: bool,
    pub audience: Audience,
    pub account: Option<Account>,
    pub cart_lines: usize,
    /// This page's path and query.
    pub here: String,
    pub query: Input,
    /// What was posted.
    pub form: Option<Arc<Input>>,
    pub cookies: CookieJar,
    /// Where buyers reach the shop.
    pub address: Arc<str>,
    /// A warning begins with `!`.
    pub notice: Option<String>,
    /// Set when this page is shown again because one of its forms was refused.
    pub refused: Option<Refused>,
}

impl FromRequestParts<Site> for Page {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Failure> {
        let mut page = Self::bare(parts, site, site.shop.services.settings().await?)?;
        page.account = match parts.extensions.get::<Account>() {
            Some(staff) => Some(staff.clone()),
            None => session::account(&site.shop, page.audience, &page.cookies).await?,
        };
        page.cart_lines = crate::storefront::guest::read(&page).items.len();
        if let (Audience::Member, Some(member)) = (page.audience, &page.account) {
            site.shop.note_visit(member.id).await;
            if parts.method == Method::GET {
                // The count is a nicety, and no reason to fail a page.
                let cart = page.services().carts().list_cart_items(MemberRef { member_id: member.id }).await;
                page.cart_lines = cart.map_or(0, |cart| cart.items.len());
            }
        }
        Ok(page)
    }
}

impl Page {
    /// A page that asks no service for anything.
    pub fn bare(parts: &Parts, site: &Site, settings: Arc<Settings>) -> kernel::Result<Self> {
        let cookies = CookieJar::from_headers(&parts.headers);
        let preferred =
            parts.headers.get(header::ACCEPT_LANGUAGE).and_then(|languages| languages.to_str().ok());
        let language = cookies.get(LANGUAGE).map(Cookie::value).or(preferred);

        Ok(Self {
            shop: site.shop.clone(),
            currency: settings.money()?,
            zone: settings.zone()?,
            settings,
            is_chinese: language.is_none_or(|language| language.starts_with("zh")),
            audience: if parts.uri.path().split('/').nth(1) == Some("admin") {
                Audience::Staff
            } else {
                Audience::Member
            },
            account: None,
            cart_lines: 0,
            here: parts.uri.path_and_query().map_or("/".into(), ToString::to_string),
            query: Input::parse(parts.uri.query().unwrap_or_default().as_bytes()),
            form: parts.extensions.get().cloned(),
            notice: cookies.get(NOTICE).map(|notice| notice.value().into()),
            refused: parts.extensions.get().cloned(),
            address: site.address.clone(),
            cookies,
        })
    }

    pub fn services(&self) -> &Directory {
        &self.shop.services
    }

    /// Who is logged in. Anyone else is sent to log in, and brought back here.
    pub fn me(&self) -> Result<&Account, Failure> {
        self.account
            .as_ref()
            .ok_or_else(|| Failure::Redirect(address(&self.at("/login"), &[("next", self.origin())])))
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.account.as_ref().is_some_and(|account| account.may(permission))
    }

    /// A path that the storefront and the console both have, on this side.
    pub fn at(&self, path: &str) -> String {
        if self.audience == Audience::Staff { format!("/admin{path}") } else { path.into() }
    }

    /// The form that was posted, or else the query string.
    pub fn input(&self) -> &Input {
        self.form.as_deref().unwrap_or(&self.query)
    }

    /// The id that a button of this name was pressed for.
    pub fn pressed(&self, name: &str) -> Option<i64> {
        self.form.as_ref().filter(|form| form.given("_form") == Some(name))?.id("id")
    }

    /// It is the same only when one showing of a form is sent again.
    pub fn idempotency_key(&self) -> Option<String> {
        self.form.as_ref()?.filled("_once")
    }

    pub fn cursor(&self) -> Option<i64> {
        self.query.id("cursor")
    }

    pub fn paging(&self) -> PageQuery {
        PageQuery { cursor: self.cursor(), limit: None }
    }

    /// The tab that is chosen.
    pub fn status<E: Choice>(&self, values: &[E]) -> Option<i32> {
        values.iter().find(|value| Some(value.key()) == self.query.given("status")).map(|&value| value.into())
    }

    /// The page that a form was on.
    pub fn origin(&self) -> &str {
        self.input().path("_page").unwrap_or(&self.here)
    }

    pub fn cookie(&self, name: &'static str, value: String) -> Cookie<'static> {
        Cookie::build((name, value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.address.starts_with("https:"))
            .build()
    }

    pub fn removal(&self, name: &'static str) -> Cookie<'static> {
        let mut cookie = self.cookie(name, String::new());
        cookie.make_removal();
        cookie
    }

    /// The next page says this.
    pub fn notice_cookie(&self, notice: &Text) -> CookieJar {
        CookieJar::new().add(self.cookie(NOTICE, self.say(notice).into()))
    }

    pub fn show(&self, view: impl askama::Template) -> Shown {
        let cookies = self.notice.as_ref().map(|_| CookieJar::new().add(self.removal(NOTICE)));
        Ok((cookies, Html(view.render().or_internal()?)).into_response())
    }

    pub fn go(&self, address: &str) -> Shown {
        Ok(Redirect::to(address).into_response())
    }

    /// Goes to a page, which then says what was done.
    pub fn go_saying(&self, address: &str, notice: Text) -> Shown {
        Ok((self.notice_cookie(&notice), Redirect::to(address)).into_response())
    }

    pub fn go_warning(&self, address: &str, Text { en, zh }: Text) -> Shown {
        self.go_saying(address, kernel::text!("!{en}", "!{zh}"))
    }

    pub fn back_saying(&self, notice: Text) -> Shown {
        self.go_saying(self.origin(), notice)
    }
}

/// What templates call.
impl Page {
    pub fn t<'a>(&self, en: &'a str, zh: &'a str) -> &'a str {
        if self.is_chinese { zh } else { en }
    }

    pub fn say<'a>(&self, text: &'a Text) -> &'a str {
        self.t(&text.en, &text.zh)
    }

    pub fn money(&self, minor_units: impl std::borrow::Borrow<i64>) -> String {
        self.currency.display(*minor_units.borrow())
    }

    pub fn time(&self, at: impl std::borrow::Borrow<i64>) -> String {
        self.zone
            .local(*at.borrow())
            .map(|local| local.strftime("%Y-%m-%d %H:%M").to_string())
            .unwrap_or_default()
    }

    /// What was typed into a field of a refused form, or else its usual value.
    pub fn typed(&self, name: &str, usual: impl Display) -> String {
        let typed = self.refused.as_ref().and_then(|refused| refused.form.given(name));
        typed.map_or_else(|| usual.to_string(), Into::into)
    }

    /// This page with one parameter changed.
    pub fn link(&self, name: &str, value: impl Display) -> String {
        self.query.with(name, &value.to_string())
    }

    /// In its own words.
    pub fn other_language(&self) -> &'static str {
        if self.is_chinese { "English" } else { "中文" }
    }

    pub fn is_under(&self, path: &str) -> bool {
        self.here.starts_with(path)
    }
}

pub(crate) async fn choose_language(page: Page, Key(code): Key<String>) -> impl IntoResponse {
    let mut cookie = page.cookie(LANGUAGE, if code == "zh" { "zh" } else { "en" }.into());
    cookie.make_permanent();
    (CookieJar::new().add(cookie), Redirect::to(page.query.path("next").unwrap_or("/")))
}
