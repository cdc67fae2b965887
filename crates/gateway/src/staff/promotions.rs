//! Coupons, offers, flash sales, freight, cards and the home page.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_coupons, create_coupon))
        .routes(routes!(update_coupon))
        .routes(routes!(list_offers, create_offer))
        .routes(routes!(replace_offer, delete_offer))
        .routes(routes!(list_flash_sales, create_flash_sale))
        .routes(routes!(replace_flash_sale, delete_flash_sale))
        .routes(routes!(list_freight_templates, create_freight_template))
        .routes(routes!(replace_freight_template, delete_freight_template))
        .routes(routes!(list_campaigns, create_campaign))
        .routes(routes!(replace_campaign, delete_campaign))
        .routes(routes!(get_home_content, save_home_content))
}

/// List coupons
#[utoipa::path(get, path = "/coupons", params(PageQuery), responses((status = OK, body = CouponList)))]
async fn list_coupons(State(shop): State<Gateway>, Query(query): Query<PageQuery>) -> Answer<CouponList> {
    Ok(Json(shop.services.coupons().list_coupons(query).await?))
}

/// Issue a coupon
#[utoipa::path(post, path = "/coupons", responses((status = OK, body = Coupon)))]
async fn create_coupon(State(shop): State<Gateway>, Json(coupon): Json<Coupon>) -> Answer<Coupon> {
    Ok(Json(shop.services.coupons().create_coupon(coupon).await?))
}

/// Change a coupon
#[utoipa::path(patch, path = "/coupons/{id}", responses((status = OK, body = Coupon)))]
async fn update_coupon(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(change): Json<CouponChange>,
) -> Answer<Coupon> {
    Ok(Json(shop.services.coupons().update_coupon(CouponChange { id, ..change }).await?))
}

/// List the offers
#[utoipa::path(get, path = "/offers", responses((status = OK, body = OfferList)))]
async fn list_offers(State(shop): State<Gateway>) -> Answer<OfferList> {
    Ok(Json(shop.services.offers().list_offers(Empty {}).await?))
}

/// Create an offer
#[utoipa::path(post, path = "/offers", responses((status = OK, body = Offer)))]
async fn create_offer(State(shop): State<Gateway>, Json(new): Json<Offer>) -> Answer<Offer> {
    Ok(Json(shop.services.offers().save_offer(Offer { id: 0, ..new }).await?))
}

/// Replace an offer
#[utoipa::path(put, path = "/offers/{id}", responses((status = OK, body = Offer)))]
async fn replace_offer(State(shop): State<Gateway>, Key(id): Key, Json(new): Json<Offer>) -> Answer<Offer> {
    Ok(Json(shop.services.offers().save_offer(Offer { id, ..new }).await?))
}

/// Delete an offer
#[utoipa::path(delete, path = "/offers/{id}", responses((status = NO_CONTENT)))]
async fn delete_offer(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.offers().delete_offer(Ref { id }).await?;
    Ok(NoContent)
}

/// List flash sales
#[utoipa::path(get, path = "/flash-sales", params(PageQuery), responses((status = OK, body = FlashSaleList)))]
async fn list_flash_sales(
    State(shop): State<Gateway>,
    Query(query): Query<PageQuery>,
) -> Answer<FlashSaleList> {
    Ok(Json(shop.services.flash_sales().list_flash_sales(query).await?))
}

/// Create a flash sale
#[utoipa::path(post, path = "/flash-sales", responses((status = OK, body = FlashSale)))]
async fn create_flash_sale(State(shop): State<Gateway>, Json(new): Json<FlashSale>) -> Answer<FlashSale> {
    Ok(Json(shop.services.flash_sales().save_flash_sale(FlashSale { id: 0, ..new }).await?))
}

/// Replace a flash sale
#[utoipa::path(put, path = "/flash-sales/{id}", responses((status = OK, body = FlashSale)))]
async fn replace_flash_sale(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(new): Json<FlashSale>,
) -> Answer<FlashSale> {
    Ok(Json(shop.services.flash_sales().save_flash_sale(FlashSale { id, ..new }).await?))
}

/// Delete a flash sale
#[utoipa::path(delete, path = "/flash-sales/{id}", responses((status = NO_CONTENT)))]
async fn delete_flash_sale(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.flash_sales().delete_flash_sale(Ref { id }).await?;
    Ok(NoContent)
}

/// List the freight templates
#[utoipa::path(get, path = "/freight-templates", responses((status = OK, body = FreightTemplateList)))]
async fn list_freight_templates(State(shop): State<Gateway>) -> Answer<FreightTemplateList> {
    Ok(Json(shop.services.offers().list_freight_templates(Empty {}).await?))
}

/// Create a freight template
#[utoipa::path(post, path = "/freight-templates", responses((status = OK, body = FreightTemplate)))]
async fn create_freight_template(
    State(shop): State<Gateway>,
    Json(new): Json<FreightTemplate>,
) -> Answer<FreightTemplate> {
    Ok(Json(shop.services.offers().save_freight_template(FreightTemplate { id: 0, ..new }).await?))
}

/// Replace a freight template
#[utoipa::path(put, path = "/freight-templates/{id}", responses((status = OK, body = FreightTemplate)))]
async fn replace_freight_template(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(new): Json<FreightTemplate>,
) -> Answer<FreightTemplate> {
    Ok(Json(shop.services.offers().save_freight_template(FreightTemplate { id, ..new }).await?))
}

/// Delete a freight template
#[utoipa::path(delete, path = "/freight-templates/{id}", responses((status = NO_CONTENT)))]
async fn delete_freight_template(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.offers().delete_freight_template(Ref { id }).await?;
    Ok(NoContent)
}

/// List the campaigns, with their views and clicks
#[utoipa::path(get, path = "/campaigns", responses((status = OK, body = CampaignList)))]
async fn list_campaigns(State(shop): State<Gateway>) -> Answer<CampaignList> {
    Ok(Json(shop.services.cards().list_campaigns(Empty {}).await?))
}

/// Create a card's campaign
#[utoipa::path(post, path = "/campaigns", responses((status = OK, body = Campaign)))]
async fn create_campaign(State(shop): State<Gateway>, Json(new): Json<Campaign>) -> Answer<Campaign> {
    Ok(Json(shop.services.cards().save_campaign(Campaign { id: 0, ..new }).await?))
}

/// Replace a card's campaign
#[utoipa::path(put, path = "/campaigns/{id}", responses((status = OK, body = Campaign)))]
async fn replace_campaign(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(new): Json<Campaign>,
) -> Answer<Campaign> {
    Ok(Json(shop.services.cards().save_campaign(Campaign { id, ..new }).await?))
}

/// Delete a card's campaign
#[utoipa::path(delete, path = "/campaigns/{id}", responses((status = NO_CONTENT)))]
async fn delete_campaign(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.cards().delete_campaign(Ref { id }).await?;
    Ok(NoContent)
}

/// Read the home page's banners and recommendations
#[utoipa::path(get, path = "/home", responses((status = OK, body = HomeContent)))]
async fn get_home_content(State(shop): State<Gateway>) -> Answer<HomeContent> {
    Ok(Json(shop.services.home_page().get_home_content(Empty {}).await?))
}

/// Replace the home page's banners and recommendations
#[utoipa::path(put, path = "/home", responses((status = OK, body = HomeContent)))]
async fn save_home_content(
    State(shop): State<Gateway>,
    Json(content): Json<HomeContent>,
) -> Answer<HomeContent> {
    Ok(Json(shop.services.home_page().save_home_content(content).await?))
}
