//! The cart.

use kernel::validate::Field;

use crate::prelude::*;

const QUANTITY: Field = ("quantity", "数量");

pub(super) fn routes() -> Routes {
    Routes::new().route("/cart", get(cart).post(add)).route("/cart/{id}", post(change))
}

async fn cart(page: Page) -> Shown {
    let cart = page.services().checkout().get_cart(MemberRef { member_id: page.me()?.id }).await?;
    render!(page, "storefront/cart.html", cart: Cart)
}

async fn add(page: Page) -> Shown {
    let (member_id, sku_id) = (page.me()?.id, page.input.id("sku_id").unwrap_or_default());
    page.services()
        .carts()
        .add_to_cart(NewCartItem { member_id, sku_id, quantity: page.input.number(QUANTITY)? })
        .await?;
    page.go_saying("/cart", text!("Added to your cart.", "已加入购物车。"))
}

async fn change(page: Page, Key(id): Key) -> Shown {
    let (member_id, carts) = (page.me()?.id, page.services().carts());
    match page.input.given("remove") {
        Some(_) => carts.remove_from_cart(OwnRef { member_id, id }).await.map(drop)?,
        None => carts
            .set_cart_quantity(CartQuantity { member_id, id, quantity: page.input.number(QUANTITY)? })
            .await
            .map(drop)?,
    }
    page.go("/cart")
}
