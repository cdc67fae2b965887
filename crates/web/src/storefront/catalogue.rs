//! Home, lists and the product page.

use crate::prelude::*;

const PRODUCTS_ON_A_PAGE: i64 = 24;
const WORDS_IN_AN_ADDRESS: usize = 8;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/", get(home))
        .route("/products", get(|page| list(page, None)))
        .route("/categories/{id}", get(|page, Id(id)| list(page, Some(id))))
        .route("/products/{id}", get(product))
}

/// `/products/123-green-tea`. Only the number counts, so a renamed product keeps its links.
pub(crate) fn clean_path(list: &str, id: impl std::fmt::Display, name: &str) -> String {
    let words = name
        .split(|sign: char| !sign.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(WORDS_IN_AN_ADDRESS);
    words.fold(format!("/{list}/{id}"), |path, word| {
        path + "-" + &url::form_urlencoded::byte_serialize(word.to_lowercase().as_bytes()).collect::<String>()
    })
}

async fn home(page: Page) -> Shown {
    let mut home = page.services().home_page().get_home(Empty {}).await?;
    home.categories.retain(|category| category.parent_id.is_none());
    home.flash_sales.truncate(4);
    render!(page, "storefront/home.html", home: Home)
}

async fn list(page: Page, category_id: Option<i64>) -> Shown {
    let services = page.services();
    let (tree, brands) = (
        services.categories().list_categories(Empty {}).await?.items,
        services.brands().list_brands(Empty {}).await?.items,
    );
    let category = category_id
        .map(|id| tree.iter().find(|it| it.id == id).ok_or_else(crate::no_such_page))
        .transpose()?;

    let mut query = ProductQuery {
        category_id,
        cursor: page.cursor(),
        limit: Some(PRODUCTS_ON_A_PAGE),
        ..Default::default()
    };
    let mut filter = Form::filter(&page);
    filter.hidden("q", &mut query.q);
    if !brands.is_empty() {
        filter.pick(
            "brand",
            ("Brand", "品牌"),
            &mut query.brand_id,
            brands.into_iter().map(|brand| (brand.id, brand.name)),
        );
    }
    filter.money("min", ("Price from", "最低价"), &mut query.min_price);
    filter.money("max", ("Price up to", "最高价"), &mut query.max_price);
    filter.choice("sort", ("Sort by", "排序"), query.sort.insert(0), ProductSort::ALL).optional();
    let fault = filter.is_sent().err().map(|error| error.message().clone());

    let title = match (category, &query.q) {
        (Some(category), _) => Phrase::from(&category.name),
        (None, Some(words)) => text!("Results for “{words}”", "“{words}”的搜索结果").into(),
        (None, None) => ("All products", "全部商品").into(),
    };
    // Its children or, for a category that has none, its sisters.
    let has_children = category.is_none() || tree.iter().any(|it| it.parent_id == category_id);
    let parent_id = if has_children { category_id } else { category.and_then(|it| it.parent_id) };
    let path = |it: &Category| clean_path("categories", it.id, &it.name);
    let all = tree.iter().find(|it| Some(it.id) == parent_id).map_or("/products".into(), path);
    let below = tree
        .iter()
        .filter(|it| it.parent_id == parent_id)
        .map(|it| (path(it), it.name.clone(), Some(it.id) == category_id));
    let tabs: Vec<_> = [(all, page.t("All", "全部").into(), has_children)].into_iter().chain(below).collect();

    let (products, filter) = (services.catalogue().list_products(query).await?, filter.html(&page).0);
    render!(
        page,
        "storefront/products.html",
        title: Phrase,
        tabs: Vec<(String, String, bool)>,
        filter: String,
        fault: Option<kernel::Text>,
        products: ProductList,
    )
}

struct Variant {
    sku: Sku,
    flash: Option<FlashPrice>,
}

async fn product(page: Page, Id(id): Id) -> Shown {
    let services = page.services();
    let mut product = services.catalogue().get_product(ProductRef { id, for_staff: false }).await?;
    let (member_id, sku_ids) = (
        page.account.as_ref().map_or(0, |member| member.id),
        product.skus.iter().map(|sku| sku.id).collect(),
    );
    // The product can be shown without its promotions.
    let terms = services
        .price_terms()
        .get_terms(TermsRequest { member_id, sku_ids, ..Default::default() })
        .await
        .unwrap_or_default();

    let (mut offers, mut tree) = (terms.offers, Vec::new());
    if offers.iter().any(|offer| offer.scope.as_ref().is_some_and(Scope::needs_tree)) {
        tree = services.categories().list_categories(Empty {}).await?.items;
    }
    let line = OrderLine { product_id: id, category_id: product.category_id, ..OrderLine::default() };
    offers.retain(|offer| offer.scope.as_ref().is_none_or(|scope| scope.covers(&line, &tree)));

    let variant = |sku: Sku| {
        let prices = terms
            .flash_prices
            .iter()
            .filter(|flash| flash.sku_id == sku.id && flash.units > 0 && flash.price < sku.price);
        Variant { flash: prices.min_by_key(|flash| flash.price).copied(), sku }
    };
    let variants: Vec<_> = std::mem::take(&mut product.skus).into_iter().map(variant).collect();
    let in_stock = || variants.iter().map(|it| &it.sku).filter(|sku| sku.available > 0).map(|sku| sku.id);
    let chosen = in_stock().find(|id| Some(*id) == page.query.id("sku")).or(in_stock().next());
    render!(
        page,
        "storefront/product.html",
        product: Product,
        variants: Vec<Variant>,
        offers: Vec<Offer>,
        chosen: Option<i64>,
    )
}
