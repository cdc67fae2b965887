//! The home page, coupons, flash sales, cards and levels.

use crate::prelude::*;

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(get_home))
        .routes(routes!(list_offered_coupons))
        .routes(routes!(list_current_flash_sales))
        .routes(routes!(list_shop_levels))
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(claim_coupon))
        .routes(routes!(list_my_coupons))
        .routes(routes!(get_my_standing))
        .routes(routes!(get_cards))
        .routes(routes!(click_card))
}

/// Read the home page
#[utoipa::path(get, path = "/home", responses((status = OK, body = Home)))]
async fn get_home(State(shop): State<Gateway>) -> Answer<Home> {
    Ok(Json(shop.services.home_page().get_home(Empty {}).await?))
}

/// List the coupons on offer
#[utoipa::path(get, path = "/coupons", responses((status = OK, body = OfferedCouponList)))]
async fn list_offered_coupons(State(shop): State<Gateway>) -> Answer<OfferedCouponList> {
    Ok(Json(shop.services.coupons().list_offered_coupons(MemberRef::default()).await?))
}

/// List the flash sales that are running or to come
#[utoipa::path(get, path = "/flash-sales", responses((status = OK, body = FlashSaleList)))]
async fn list_current_flash_sales(State(shop): State<Gateway>) -> Answer<FlashSaleList> {
    Ok(Json(shop.services.flash_sales().list_current_flash_sales(Empty {}).await?))
}

/// List the levels
#[utoipa::path(get, path = "/levels", responses((status = OK, body = LevelList)))]
async fn list_shop_levels(State(shop): State<Gateway>) -> Answer<LevelList> {
    Ok(Json(shop.services.levels().list_levels(Empty {}).await?))
}

/// Claim a coupon
///
/// The answer's `id` is the `coupon_id` of a basket.
#[utoipa::path(post, path = "/coupons/{id}/claim", responses((status = OK, body = MemberCoupon)))]
async fn claim_coupon(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
) -> Answer<MemberCoupon> {
    Ok(Json(shop.services.coupons().claim_coupon(OwnRef { member_id: me.id, id }).await?))
}

/// List your coupons
#[utoipa::path(
    get,
    path = "/me/coupons",
    params(PageQuery),
    responses((status = OK, body = MemberCouponList)),
)]
async fn list_my_coupons(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Query(query): Query<PageQuery>,
) -> Answer<MemberCouponList> {
    Ok(Json(shop.services.coupons().list_member_coupons(query.of(me.id)).await?))
}

/// Read your points, growth and level
#[utoipa::path(get, path = "/me/standing", responses((status = OK, body = Standing)))]
async fn get_my_standing(State(shop): State<Gateway>, Extension(me): Extension<Account>) -> Answer<Standing> {
    Ok(Json(shop.services.points().get_standing(MemberRef { member_id: me.id }).await?))
}

/// Read a paid order's cards
#[utoipa::path(get, path = "/orders/{order_no}/cards", responses((status = OK, body = OrderCardList)))]
async fn get_cards(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(order_no): Key,
) -> Answer<OrderCardList> {
    Ok(Json(shop.services.cards().get_cards(OrderRef::by_member(order_no, me.id)).await?))
}

/// Count a click on a card
#[utoipa::path(
    post,
    path = "/orders/{order_no}/cards/{campaign_id}/click",
    responses((status = OK, body = OrderCard)),
)]
async fn click_card(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key((order_no, campaign_id)): Key<(i64, i64)>,
) -> Answer<OrderCard> {
    Ok(Json(shop.services.cards().click_card(CardClick { order_no, member_id: me.id, campaign_id }).await?))
}
