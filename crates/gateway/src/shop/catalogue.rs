//! What anyone may browse.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_products))
        .routes(routes!(get_product))
        .routes(routes!(list_categories))
        .routes(routes!(list_brands))
        .routes(routes!(list_payment_methods))
}

/// List or search the products on sale
#[utoipa::path(get, path = "/products", params(ProductQuery), responses((status = OK, body = ProductList)))]
async fn list_products(
    State(shop): State<Gateway>,
    Query(query): Query<ProductQuery>,
) -> Answer<ProductList> {
    Ok(Json(shop.services.catalogue().list_products(query).await?))
}

/// Read a product
#[utoipa::path(get, path = "/products/{id}", responses((status = OK, body = Product)))]
async fn get_product(State(shop): State<Gateway>, Key(id): Key) -> Answer<Product> {
    Ok(Json(shop.services.catalogue().get_product(ProductRef { id, for_staff: false }).await?))
}

/// List all categories
#[utoipa::path(get, path = "/categories", responses((status = OK, body = CategoryList)))]
async fn list_categories(State(shop): State<Gateway>) -> Answer<CategoryList> {
    Ok(Json(shop.services.categories().list_categories(Empty {}).await?))
}

/// List the payment methods that the shop offers
#[utoipa::path(get, path = "/payment-methods", responses((status = OK, body = PaymentMethodList)))]
async fn list_payment_methods(State(shop): State<Gateway>) -> Answer<PaymentMethodList> {
    Ok(Json(shop.services.payments().list_payment_methods(Empty {}).await?))
}

/// List all brands
#[utoipa::path(get, path = "/brands", responses((status = OK, body = BrandList)))]
async fn list_brands(State(shop): State<Gateway>) -> Answer<BrandList> {
    Ok(Json(shop.services.brands().list_brands(Empty {}).await?))
}
