//! Home, lists and the product page.

use crate::prelude::*;

const PRODUCTS_ON_A_PAGE: i64 = 24;

pub(super) fn routes() -> Routes {
    Routes::new().route("/", get(list)).route("/products", get(list)).route("/products/{id}", get(product))
}

async fn list(page: Page) -> Shown {
    let (category_id, cursor) = (page.input.id("category"), page.input.id("cursor"));
    let query = ProductQuery {
        q: page.input.filled("q"),
        category_id,
        cursor,
        limit: Some(PRODUCTS_ON_A_PAGE),
        ..ProductQuery::default()
    };
    let products = page.services().catalogue().list_products(query).await?;
    let categories = page.services().categories().list_categories(Empty {}).await?.items;
    render!(page, "storefront/products.html", products: ProductList, categories: Vec<Category>, category_id: Option<i64>)
}

async fn product(page: Page, Key(id): Key) -> Shown {
    let product = page.services().catalogue().get_product(ProductRef { id, for_staff: false }).await?;
    let first_in_stock = product.skus.iter().find(|sku| sku.available > 0).map(|sku| sku.id);
    render!(page, "storefront/product.html", product: Product, first_in_stock: Option<i64>)
}
