//! Products and their SKUs. No form here writes the stock of a SKU that exists.

use kernel::Result;

use super::{deleted, editor, price_field, saved, store_pictures};
use crate::prelude::*;

const LIST: (&str, Words) = ("/admin/products", ("Products", "商品"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/admin/products", get(list))
        .route(
            "/admin/products/export",
            get(async |page: Page| Shown::Ok(page.shop.product_export(page.is_chinese).await?)),
        )
        .route("/admin/products/{id}", both(product))
        .route("/admin/skus/{id}", both(sku))
}

async fn shelf_fields(
    page: &Page,
    form: &mut Form<'_>,
    category_id: &mut Option<i64>,
    brand_id: &mut Option<i64>,
) -> Result<()> {
    let brands = page.services().brands().list_brands(Empty {}).await?.items;
    form.pick("category", ("Category", "分类"), category_id, super::shelves::category_paths(page).await?);
    form.pick("brand", ("Brand", "品牌"), brand_id, brands.into_iter().map(|brand| (brand.id, brand.name)));
    Ok(())
}

async fn list(page: Page) -> Shown {
    let mut query = ProductQuery { for_staff: true, cursor: page.cursor(), ..ProductQuery::default() };
    let mut filter = Form::filter(&page);
    filter.text("q", ("Name or SKU code", "名称或 SKU 编码"), &mut query.q).wide();
    shelf_fields(&page, &mut filter, &mut query.category_id, &mut query.brand_id).await?;
    filter.yes_or_no("on_sale", ("On sale", "上架"), &mut query.on_sale);
    let found = page.services().catalogue().list_products(query).await?;
    let table = Table::of(&found.items)
        .bare(|product| picture(product.image_id))
        .prose(("Product", "商品"), |product| {
            link(format!("/admin/products/{}", product.id), &product.name)
        })
        .column(("Status", "状态"), |product| on_sale(product.on_sale))
        .figures(("From", "最低价"), |product| money(product.price))
        .figures(("Available", "可售库存"), |product| product.available)
        .or(("No products were found.", "没有找到商品。"));
    Screen::new(&page, LIST.1)
        .offer("/admin/products/export", ("Export", "导出"))
        .offer("/admin/imports", ("Import", "导入"))
        .suggest("/admin/products/new", ("New product", "新建商品"))
        .main(filter)
        .main(table.paged(found.next_cursor))
        .show()
}

fn on_sale(is_on_sale: bool) -> Cell {
    if is_on_sale {
        styled("badge good", ("On sale", "在售"))
    } else {
        styled("badge", ("Hidden", "已下架"))
    }
}

/// There is always room for one more option.
fn sku_fields(form: &mut Form<'_>, sku: &mut NewSku, is_new: bool) {
    form.text("code", ("SKU code", "SKU 编码"), &mut sku.code);
    price_field(form, ("Price", "价格"), &mut sku.price, is_new);
    if is_new {
        form.number("stock", ("Opening stock", "初始库存"), &mut sku.stock).optional();
    }
    form.number("weight", ("Weight in grams", "重量（克）"), &mut sku.weight_grams).optional();
    form.number("limit", ("Limit per order", "每单限购"), &mut sku.order_limit)
        .optional()
        .hint(("0 for none", "0 表示不限"));
    form.heading(("Options", "规格")).hint(("Such as Colour: Red", "例如 颜色：红色"));
    sku.options.push(SkuOption::default());
    for (number, option) in (1..).zip(&mut sku.options) {
        form.text(&format!("option{number}"), text!("Option {number}", "规格名 {number}"), &mut option.name)
            .optional();
        form.text(&format!("value{number}"), text!("Value {number}", "规格值 {number}"), &mut option.value)
            .optional();
    }
    sku.options.retain(|option| !option.value.is_empty());
}

async fn product(page: Page, Id(id): Id) -> Shown {
    let catalogue = page.services().catalogue();
    if page.pressed("delete").is_some() {
        catalogue.delete_product(Ref { id }).await?;
        return deleted(&page, LIST.0);
    }
    let mut product = match id {
        0 => Product { on_sale: true, ..Product::default() },
        _ => catalogue.get_product(ProductRef { id, for_staff: true }).await?,
    };
    let (mut form, mut files, mut sku) =
        (Form::saving(&page), Vec::new(), NewSku { product_id: id, ..NewSku::default() });
    form.text("name", ("Name", "商品名称"), &mut product.name).wide();
    form.area("description", ("Description", "商品描述"), &mut product.description).optional();
    shelf_fields(&page, &mut form, &mut product.category_id, &mut product.brand_id).await?;
    form.flag("on_sale", ("On sale", "上架销售"), &mut product.on_sale);
    form.pictures("kept", &mut product.image_ids);
    form.files(
        "pictures",
        ("Add pictures", "添加图片"),
        "multiple accept=image/jpeg,image/png,image/webp,image/gif",
        &mut files,
    );
    if id == 0 {
        form.heading(("First SKU", "首个 SKU")).hint(("Add others after saving.", "保存后可添加更多 SKU。"));
        sku_fields(&mut form, &mut sku, true);
    }
    if form.is_sent()? {
        let Product { name, description, category_id, brand_id, mut image_ids, on_sale, .. } = product;
        image_ids.extend(store_pictures(&page, files).await?);
        let (on_sale, remove_images) = (Some(on_sale), image_ids.is_empty());
        let stored = if id == 0 {
            catalogue.create_product(NewProduct {
                name,
                description,
                category_id,
                brand_id,
                image_ids,
                on_sale,
                skus: vec![sku],
            })
        } else {
            let (name, description) = (Some(name), Some(description));
            let (category_id, brand_id) = (category_id.or(Some(0)), brand_id.or(Some(0)));
            catalogue.update_product(ProductChange {
                id,
                name,
                description,
                category_id,
                brand_id,
                on_sale,
                image_ids,
                remove_images,
            })
        };
        return saved(&page, &format!("/admin/products/{}", stored.await?.id));
    }

    let mut add = Form::new(&page, "sku", ("Add", "添加")).folded(("Add a SKU", "添加 SKU"));
    let options_so_far = product.skus.iter().take(1).flat_map(|sku| &sku.options);
    sku.options =
        options_so_far.map(|option| SkuOption { name: option.name.clone(), value: String::new() }).collect();
    sku_fields(&mut add, &mut sku, true);
    if add.is_sent()? {
        page.services().skus().add_sku(sku).await?;
        return saved(&page, &page.here);
    }
    let skus = Table::of(&product.skus)
        .column(("SKU code", "SKU 编码"), |sku| link(format!("/admin/skus/{}", sku.id), &sku.code))
        .prose(("Options", "规格"), |sku| SkuOption::joined(&sku.options))
        .figures(("Price", "价格"), |sku| money(sku.price))
        .figures(("Available", "可售库存"), |sku| {
            link(format!("/admin/stock/{}", sku.id), sku.available)
        });
    editor(&page, LIST, id, &product.name)
        .status(on_sale(product.on_sale).when(id != 0))
        .action(
            link(format!("/products/{id}"), ("View in the shop", "在店铺中查看"))
                .class("button")
                .when(id != 0 && product.on_sale),
        )
        .main(form)
        .main(skus)
        .main((id != 0).then_some(add))
        .show()
}

async fn sku(page: Page, Key(id): Key) -> Shown {
    let skus = page.services().skus();
    let StockedSku { product_id, code, options, price, weight_grams, order_limit, .. } =
        skus.get_sku(Ref { id }).await?;
    let product = format!("/admin/products/{product_id}");
    if page.pressed("delete").is_some() {
        skus.delete_sku(Ref { id }).await?;
        return deleted(&page, &product);
    }
    let (mut form, mut sku) = (
        Form::saving(&page),
        NewSku { product_id, code, options, price, weight_grams, order_limit, stock: 0 },
    );
    sku_fields(&mut form, &mut sku, false);
    if form.is_sent()? {
        let (price, weight_grams, order_limit) =
            (Some(sku.price), Some(sku.weight_grams), Some(sku.order_limit));
        skus.update_sku(SkuChange {
            id,
            code: Some(sku.code),
            price,
            weight_grams,
            order_limit,
            remove_options: sku.options.is_empty(),
            options: sku.options,
        })
        .await?;
        return saved(&page, &product);
    }
    editor(&page, (&product, ("Product", "商品")), id, &sku.code)
        .offer(format!("/admin/stock/{id}"), ("Stock", "库存"))
        .main(form)
        .show()
}
