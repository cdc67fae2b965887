//! What every page knows: who is looking, in which language, and what they sent.

use std::{fmt::Display, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{Method, header, request::Parts},
    response::{Html, IntoResponse, Redirect},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use contracts::{Account, Directory, MemberRef, Settings};
use gateway::{Audience, Gateway, Key};
use kernel::{Currency, OrInternal, Text, time::Zone};

use crate::{
    Site,
    failure::{Failure, Refused, Shown},
    input::Input,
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
    /// The form that was posted, or else the query string.
    pub input: Arc<Input>,
    pub notice: Option<String>,
    /// Set when this page is shown again because one of its forms was refused.
    pub refused: Option<Refused>,
    is_secure: bool,
}

impl FromRequestParts<Site> for Page {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Failure> {
        let mut page = Self::bare(parts, site, site.shop.services.settings().await?)?;
        page.account =
            session::account(&site.shop, page.audience, &CookieJar::from_headers(&parts.headers)).await?;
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
        let query = || Input::parse(parts.uri.query().unwrap_or_default().as_bytes()).into();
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
            input: parts.extensions.get().cloned().unwrap_or_else(query),
            notice: cookies.get(NOTICE).map(|notice| notice.value().into()),
            refused: parts.extensions.get().cloned(),
            is_secure: site.is_secure,
        })
    }

    pub fn services(&self) -> &Directory {
        &self.shop.services
    }

    /// Who is logged in. Anyone else is sent to log in, and brought back here.
    pub fn me(&self) -> Result<&Account, Failure> {
        self.account.as_ref().ok_or_else(|| {
            let login = if self.audience == Audience::Staff { "/admin/login" } else { "/login" };
            Failure::Redirect(format!("{login}{}", Input::default().with("next", self.origin())))
        })
    }

    /// The page that a form was on.
    pub fn origin(&self) -> &str {
        self.input.path("_page").unwrap_or(&self.here)
    }

    pub fn cookie(&self, name: &'static str, value: String) -> Cookie<'static> {
        Cookie::build((name, value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_secure)
            .build()
    }

    pub fn show(&self, view: impl askama::Template) -> Shown {
        let mut cookies = CookieJar::new();
        if self.notice.is_some() {
            let mut shown = self.cookie(NOTICE, String::new());
            shown.make_removal();
            cookies = cookies.add(shown);
        }
        Ok((cookies, Html(view.render().or_internal()?)).into_response())
    }

    pub fn go(&self, address: &str) -> Shown {
        Ok(Redirect::to(address).into_response())
    }

    /// Goes to a page, which then says what was done.
    pub fn go_saying(&self, address: &str, notice: Text) -> Shown {
        let cookies = CookieJar::new().add(self.cookie(NOTICE, self.say(&notice).into()));
        Ok((cookies, Redirect::to(address)).into_response())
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
        self.input.with(name, &value.to_string())
    }

    pub fn is_under(&self, path: &str) -> bool {
        self.here.starts_with(path)
    }
}

pub(crate) async fn choose_language(page: Page, Key(code): Key<String>) -> impl IntoResponse {
    let mut cookie = page.cookie(LANGUAGE, if code == "zh" { "zh" } else { "en" }.into());
    cookie.make_permanent();
    (CookieJar::new().add(cookie), Redirect::to(page.input.path("next").unwrap_or("/")))
}
