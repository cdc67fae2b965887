//! The cart, a member's or a guest's.

use axum::response::IntoResponse;
use axum_extra::extract::cookie::CookieJar;

use super::guest;
use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/cart", get(cart).post(add)).route("/cart/{id}", post(change))
}

async fn cart(page: Page) -> Shown {
    let (checkout, guest) = (page.services().checkout(), guest::read(&page));
    let cart = match &page.account {
        Some(member) => {
            let merged = guest::merge(&page, member.id).await;
            if merged.iter().next().is_some() {
                return Ok((merged, page.go("/cart")?).into_response());
            }
            checkout.get_cart(MemberRef { member_id: member.id }).await?
        }
        None => {
            // A guest's line goes by its SKU's id.
            let line = |Units { sku_id, quantity }| CartItem { id: sku_id, sku_id, quantity };
            checkout
                .get_priced_lines(LinesToPrice {
                    member_id: 0,
                    items: guest.items.into_iter().map(line).collect(),
                })
                .await?
        }
    };
    render!(page, "storefront/cart.html", cart: Cart)
}

async fn add(page: Page) -> Shown {
    let (sku_id, quantity) = (page.input().id("sku_id").unwrap_or_default(), page.input().quantity()?);
    if page.input().given("now").is_some() {
        return page.go(&format!("/checkout?sku={sku_id}&quantity={quantity}"));
    }
    let cookies = match &page.account {
        Some(member) => {
            page.services()
                .carts()
                .add_to_cart(NewCartItem { member_id: member.id, sku_id, quantity })
                .await?;
            CookieJar::new()
        }
        None => guest::change(&page, sku_id, |had| had + quantity)?,
    };
    Ok((cookies, page.go_saying("/cart", text!("Added to your cart.", "已加入购物车。"))?).into_response())
}

async fn change(page: Page, Key(id): Key) -> Shown {
    let quantity = if page.input().given("remove").is_some() { 0 } else { page.input().quantity()? };
    let (carts, mut cookies) = (page.services().carts(), CookieJar::new());
    match (page.account.as_ref().map(|member| member.id), quantity) {
        (None, _) => cookies = guest::change(&page, id, |_| quantity)?,
        (Some(member_id), 0) => carts.remove_from_cart(OwnRef { member_id, id }).await.map(drop)?,
        (Some(member_id), _) => {
            carts.set_cart_quantity(CartQuantity { member_id, id, quantity }).await.map(drop)?
        }
    }
    Ok((cookies, page.go("/cart")?).into_response())
}
