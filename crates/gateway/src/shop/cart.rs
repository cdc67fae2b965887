//! The cart, and the way from it to an order.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_cart))
        .routes(routes!(add_to_cart))
        .routes(routes!(set_cart_quantity, remove_from_cart))
        .routes(routes!(preview))
        .routes(routes!(merge_cart))
}

/// Read the cart at today's prices
#[utoipa::path(get, path = "/cart", responses((status = OK, body = Cart)))]
async fn get_cart(State(shop): State<Gateway>, Extension(me): Extension<Account>) -> Answer<Cart> {
    Ok(Json(shop.services.checkout().get_cart(MemberRef { member_id: me.id }).await?))
}

/// Add units of a SKU
#[utoipa::path(post, path = "/cart/items", responses((status = OK, body = CartItem)))]
async fn add_to_cart(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(item): Json<NewCartItem>,
) -> Answer<CartItem> {
    Ok(Json(shop.services.carts().add_to_cart(NewCartItem { member_id: me.id, ..item }).await?))
}

/// Set a line's quantity
#[utoipa::path(patch, path = "/cart/items/{id}", responses((status = OK, body = CartItem)))]
async fn set_cart_quantity(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
    Json(line): Json<CartQuantity>,
) -> Answer<CartItem> {
    Ok(Json(shop.services.carts().set_cart_quantity(CartQuantity { member_id: me.id, id, ..line }).await?))
}

/// Remove a line
#[utoipa::path(delete, path = "/cart/items/{id}", responses((status = NO_CONTENT)))]
async fn remove_from_cart(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
) -> Result<NoContent, Problem> {
    shop.services.carts().remove_from_cart(OwnRef { member_id: me.id, id }).await?;
    Ok(NoContent)
}

/// Price a basket, holding nothing
#[utoipa::path(post, path = "/checkout/preview", responses((status = OK, body = Quote)))]
async fn preview(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(basket): Json<Basket>,
) -> Answer<Quote> {
    Ok(Json(shop.services.checkout().preview(Basket { member_id: me.id, ..basket }).await?))
}

/// Add a guest's cart to yours, once
#[utoipa::path(post, path = "/cart/merge", responses((status = OK, body = CartMerge)))]
async fn merge_cart(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(guest): Json<GuestCart>,
) -> Answer<CartMerge> {
    Ok(Json(shop.services.carts().merge_cart(GuestCart { member_id: me.id, ..guest }).await?))
}
