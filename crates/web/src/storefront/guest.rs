//! A guest's cart lives in a cookie, so visitors cost the shop no rows.

use axum_extra::extract::cookie::CookieJar;
use kernel::{Result, validate};

use crate::prelude::*;

const COOKIE: &str = "cart";
/// As many as fit a cookie.
const MOST_LINES: usize = 100;

/// Written as `key|sku.quantity|sku.quantity`.
pub(crate) fn read(page: &Page) -> GuestCart {
    let mut parts = page.cookies.get(COOKIE).map_or("", |cookie| cookie.value()).split('|');
    let key = parts.next().unwrap_or_default().into();
    let units = |part: &str| {
        let (sku_id, quantity) = part.split_once('.')?;
        Some(Units {
            sku_id: sku_id.parse().ok()?,
            quantity: validate::quantity(quantity.parse().ok()?).ok()?,
        })
    };
    GuestCart { member_id: 0, key, items: parts.filter_map(units).take(MOST_LINES).collect() }
}

/// Gives a SKU the quantity that follows from its present one. Zero removes it.
pub(super) fn change(page: &Page, sku_id: i64, quantity: impl FnOnce(i64) -> i64) -> Result<CookieJar> {
    let GuestCart { mut key, mut items, .. } = read(page);
    let place = items.iter().position(|units| units.sku_id == sku_id).unwrap_or_else(|| {
        items.push(Units { sku_id, quantity: 0 });
        items.len() - 1
    });
    match quantity(items[place].quantity) {
        0 => drop(items.remove(place)),
        quantity => items[place].quantity = validate::quantity(quantity)?,
    }
    if items.len() > MOST_LINES {
        return Err(refusal!(
            InvalidInput,
            "Log in to add more than {MOST_LINES} lines.",
            "购物车超过 {MOST_LINES} 项，请登录后继续添加。"
        ));
    }
    if key.is_empty() {
        key = hex::encode(rand::random::<[u8; 12]>());
    }
    let mut cookie = page.cookie(
        COOKIE,
        items.iter().fold(key, |all, units| format!("{all}|{}.{}", units.sku_id, units.quantity)),
    );
    cookie.make_permanent();
    Ok(CookieJar::new().add(cookie))
}

/// It never fails a login: the cookie stays, and the cart's page tries again.
pub(crate) async fn merge(page: &Page, member_id: i64) -> CookieJar {
    let guest = GuestCart { member_id, ..read(page) };
    if guest.items.is_empty() {
        return CookieJar::new();
    }
    let cookies = match page.services().carts().merge_cart(guest).await {
        Err(error) if !error.is_refusal() => return CookieJar::new(),
        Ok(merge) if !merge.reduced_sku_ids.is_empty() => page.notice_cookie(&text!(
            "Your carts were joined. Some quantities were lowered to what is in stock.",
            "购物车已合并，部分商品因库存不足减少了数量。"
        )),
        _ => CookieJar::new(),
    };
    cookies.add(page.removal(COOKIE))
}
