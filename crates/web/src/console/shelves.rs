//! Categories and brands.

use kernel::Result;

use super::{chosen, deleted, editor, saved};
use crate::prelude::*;

const CATEGORIES: (&str, Words) = ("/admin/categories", ("Categories", "分类"));
const BRANDS: (&str, Words) = ("/admin/brands", ("Brands", "品牌"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(CATEGORIES.0, get(categories))
        .route("/admin/categories/{id}", both(category))
        .route(BRANDS.0, get(brands))
        .route("/admin/brands/{id}", both(brand))
}

/// Each category's id and path, with children after their parent.
pub(super) async fn category_paths(page: &Page) -> Result<Vec<(i64, String)>> {
    let tree = page.services().categories().list_categories(Empty {}).await?.items;
    let mut paths: Vec<_> = Category::paths(&tree).into_iter().collect();
    paths.sort_by(|one, other| one.1.cmp(&other.1));
    Ok(paths)
}

fn shelf_list(page: &Page, (path, title): (&str, Words), filter: &str, shelves: &[(i64, String)]) -> Shown {
    let table = Table::of(shelves)
        .prose(("Name", "名称"), |(id, name)| link(format!("{path}/{id}"), name))
        .bare(|(id, _)| link(format!("/admin/products?{filter}={id}"), ("Products", "查看商品")))
        .or(("There are none yet.", "暂无内容。"));
    Screen::new(page, title).suggest(format!("{path}/new"), ("New", "新建")).main(table).show()
}

async fn categories(page: Page) -> Shown {
    shelf_list(&page, CATEGORIES, "category", &category_paths(&page).await?)
}

async fn category(page: Page, Id(id): Id) -> Shown {
    let categories = page.services().categories();
    if page.pressed("delete").is_some() {
        categories.delete_category(Ref { id }).await?;
        return deleted(&page, CATEGORIES.0);
    }
    let Category { mut name, mut parent_id, .. } =
        chosen(categories.list_categories(Empty {}).await?.items, id, |it| it.id)?;
    let mut form = Form::saving(&page);
    form.text("name", ("Name", "名称"), &mut name);
    form.pick(
        "parent",
        ("Under", "上级分类"),
        &mut parent_id,
        category_paths(&page).await?.into_iter().filter(|other| other.0 != id),
    );
    if form.is_sent()? {
        categories.save_category(CategoryForm { id: (id != 0).then_some(id), name, parent_id }).await?;
        return saved(&page, CATEGORIES.0);
    }
    editor(&page, CATEGORIES, id, &name).main(form).show()
}

async fn brands(page: Page) -> Shown {
    let brands = page.services().brands().list_brands(Empty {}).await?.items;
    shelf_list(
        &page,
        BRANDS,
        "brand",
        &brands.into_iter().map(|brand| (brand.id, brand.name)).collect::<Vec<_>>(),
    )
}

async fn brand(page: Page, Id(id): Id) -> Shown {
    let brands = page.services().brands();
    if page.pressed("delete").is_some() {
        brands.delete_brand(Ref { id }).await?;
        return deleted(&page, BRANDS.0);
    }
    let (mut brand, mut form) =
        (chosen(brands.list_brands(Empty {}).await?.items, id, |it| it.id)?, Form::saving(&page));
    form.text("name", ("Name", "名称"), &mut brand.name);
    if form.is_sent()? {
        brands.save_brand(brand).await?;
        return saved(&page, BRANDS.0);
    }
    editor(&page, BRANDS, id, &brand.name).main(form).show()
}
