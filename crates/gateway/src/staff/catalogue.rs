//! Products, SKUs, stock, categories and brands.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_all_products, create_product))
        .routes(routes!(get_any_product, update_product, delete_product))
        .routes(routes!(add_sku))
        .routes(routes!(get_sku, update_sku, delete_sku))
        .routes(routes!(adjust_stock, list_stock_movements))
        .routes(routes!(create_category))
        .routes(routes!(replace_category, delete_category))
        .routes(routes!(list_stock_levels))
        .routes(routes!(create_brand))
        .routes(routes!(rename_brand, delete_brand))
}

/// List or search products, on sale or not
#[utoipa::path(get, path = "/products", params(ProductQuery), responses((status = OK, body = ProductList)))]
async fn list_all_products(
    State(shop): State<Gateway>,
    Query(query): Query<ProductQuery>,
) -> Answer<ProductList> {
    Ok(Json(shop.services.catalogue().list_products(ProductQuery { for_staff: true, ..query }).await?))
}

/// Create a product with its SKUs and opening stock
#[utoipa::path(post, path = "/products", responses((status = OK, body = Product)))]
async fn create_product(State(shop): State<Gateway>, Json(product): Json<NewProduct>) -> Answer<Product> {
    Ok(Json(shop.services.catalogue().create_product(product).await?))
}

/// Read a product, on sale or not
#[utoipa::path(get, path = "/products/{id}", responses((status = OK, body = Product)))]
async fn get_any_product(State(shop): State<Gateway>, Key(id): Key) -> Answer<Product> {
    Ok(Json(shop.services.catalogue().get_product(ProductRef { id, for_staff: true }).await?))
}

/// Change a product
#[utoipa::path(patch, path = "/products/{id}", responses((status = OK, body = Product)))]
async fn update_product(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(change): Json<ProductChange>,
) -> Answer<Product> {
    Ok(Json(shop.services.catalogue().update_product(ProductChange { id, ..change }).await?))
}

/// Delete a product. Orders keep their own copy
#[utoipa::path(delete, path = "/products/{id}", responses((status = NO_CONTENT)))]
async fn delete_product(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.catalogue().delete_product(Ref { id }).await?;
    Ok(NoContent)
}

/// Add a SKU to a product
#[utoipa::path(post, path = "/products/{id}/skus", responses((status = OK, body = StockedSku)))]
async fn add_sku(
    State(shop): State<Gateway>,
    Key(product_id): Key,
    Json(sku): Json<NewSku>,
) -> Answer<StockedSku> {
    Ok(Json(shop.services.skus().add_sku(NewSku { product_id, ..sku }).await?))
}

/// Read a SKU with its stock
#[utoipa::path(get, path = "/skus/{id}", responses((status = OK, body = StockedSku)))]
async fn get_sku(State(shop): State<Gateway>, Key(id): Key) -> Answer<StockedSku> {
    Ok(Json(shop.services.skus().get_sku(Ref { id }).await?))
}

/// Change a SKU
#[utoipa::path(patch, path = "/skus/{id}", responses((status = OK, body = StockedSku)))]
async fn update_sku(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(change): Json<SkuChange>,
) -> Answer<StockedSku> {
    Ok(Json(shop.services.skus().update_sku(SkuChange { id, ..change }).await?))
}

/// Delete a SKU
#[utoipa::path(delete, path = "/skus/{id}", responses((status = NO_CONTENT)))]
async fn delete_sku(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.skus().delete_sku(Ref { id }).await?;
    Ok(NoContent)
}

/// Add to or take from the stock on hand
#[utoipa::path(post, path = "/skus/{id}/stock", responses((status = OK, body = StockedSku)))]
async fn adjust_stock(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(sku_id): Key,
    Json(adjustment): Json<StockAdjustment>,
) -> Answer<StockedSku> {
    Ok(Json(
        shop.services.stock().adjust_stock(StockAdjustment { sku_id, staff: me.login, ..adjustment }).await?,
    ))
}

/// List a SKU's stock ledger
#[utoipa::path(
    get,
    path = "/skus/{id}/stock",
    params(PageQuery),
    responses((status = OK, body = StockMovementList)),
)]
async fn list_stock_movements(
    State(shop): State<Gateway>,
    Key(sku_id): Key,
    Query(query): Query<PageQuery>,
) -> Answer<StockMovementList> {
    Ok(Json(shop.services.stock().list_stock_movements(query.of(sku_id)).await?))
}

/// Create a category
#[utoipa::path(post, path = "/categories", responses((status = OK, body = Category)))]
async fn create_category(State(shop): State<Gateway>, Json(form): Json<CategoryForm>) -> Answer<Category> {
    Ok(Json(shop.services.categories().save_category(form).await?))
}

/// Rename or move a category
#[utoipa::path(put, path = "/categories/{id}", responses((status = OK, body = Category)))]
async fn replace_category(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(form): Json<CategoryForm>,
) -> Answer<Category> {
    Ok(Json(shop.services.categories().save_category(CategoryForm { id: Some(id), ..form }).await?))
}

/// Delete an empty category
#[utoipa::path(delete, path = "/categories/{id}", responses((status = NO_CONTENT)))]
async fn delete_category(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.categories().delete_category(Ref { id }).await?;
    Ok(NoContent)
}

/// List stock levels, or find a SKU by its code
#[utoipa::path(
    get,
    path = "/stock",
    params(StockLevelQuery),
    responses((status = OK, body = StockLevelList)),
)]
async fn list_stock_levels(
    State(shop): State<Gateway>,
    Query(query): Query<StockLevelQuery>,
) -> Answer<StockLevelList> {
    Ok(Json(shop.services.skus().list_stock_levels(query).await?))
}

/// Create a brand
#[utoipa::path(post, path = "/brands", responses((status = OK, body = Brand)))]
async fn create_brand(State(shop): State<Gateway>, Json(brand): Json<Brand>) -> Answer<Brand> {
    Ok(Json(shop.services.brands().save_brand(Brand { id: 0, ..brand }).await?))
}

/// Rename a brand
#[utoipa::path(put, path = "/brands/{id}", responses((status = OK, body = Brand)))]
async fn rename_brand(State(shop): State<Gateway>, Key(id): Key, Json(brand): Json<Brand>) -> Answer<Brand> {
    Ok(Json(shop.services.brands().save_brand(Brand { id, ..brand }).await?))
}

/// Delete a brand that has no products
#[utoipa::path(delete, path = "/brands/{id}", responses((status = NO_CONTENT)))]
async fn delete_brand(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.brands().delete_brand(Ref { id }).await?;
    Ok(NoContent)
}
