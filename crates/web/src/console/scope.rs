//! Staff name products by their SKU codes, since a catalogue is too long for a list to choose from.

use kernel::{Code, Result, validate};

use crate::prelude::*;

pub(super) async fn by_code(page: &Page, code: &str) -> Result<StockLevel> {
    let query = StockLevelQuery { code: Some(code.into()), ..StockLevelQuery::default() };
    let found = page.services().skus().list_stock_levels(query).await?.items.pop();
    found.ok_or_else(|| refusal!(InvalidInput, "No SKU has the code {code:?}.", "SKU 编码 {code:?} 不存在。"))
}

pub(super) async fn product_field(
    page: &Page,
    form: &mut Form<'_>,
    label: Words,
    ids: &mut Vec<i64>,
) -> Result<()> {
    let (mut codes, mut gone) = (String::new(), Vec::new());
    for &id in &*ids {
        match page.services().catalogue().get_product(ProductRef { id, for_staff: true }).await {
            Err(error) if error.code() == Code::NotFound => gone.push(id),
            product => codes.extend(product?.skus.first().map(|sku| format!("{}\n", sku.code))),
        }
    }
    form.area("products", label, &mut codes)
        .optional()
        .hint(("One SKU code of each product, a line each", "每行一个商品，填写其任一 SKU 编码"));
    if !gone.is_empty() {
        form.boxes("gone", ("Deleted products", "已删除的商品"), &mut gone, Vec::<(i64, Words)>::new());
    }
    if page.form.is_some() {
        validate::at_most(("products", "商品"), codes.lines().count(), 1_000)?;
        // Deleted products stay until they are unticked, or a scope that had no others would widen to everything.
        *ids = gone;
        for code in codes.lines().map(str::trim).filter(|code| !code.is_empty()) {
            ids.push(by_code(page, code).await?.product_id);
        }
    }
    Ok(())
}

pub(super) async fn fields(page: &Page, form: &mut Form<'_>, slot: &mut Option<Scope>) -> Result<()> {
    let (scope, categories) = (slot.get_or_insert_default(), super::shelves::category_paths(page).await?);
    form.heading(("Applies to", "适用范围"))
        .hint(("Choose nothing for all products.", "不选则适用于全部商品。"));
    form.boxes("categories", ("Categories", "分类"), &mut scope.category_ids, categories);
    product_field(page, form, ("Products", "商品"), &mut scope.product_ids).await?;
    slot.take_if(|scope| *scope == Scope::default());
    Ok(())
}

pub(super) fn window(form: &mut Form<'_>, starts_at: &mut Option<i64>, ends_at: &mut Option<i64>) {
    form.time("starts_at", ("Starts", "开始时间"), starts_at);
    form.time("ends_at", ("Ends", "结束时间"), ends_at);
}

/// Whether something with a time window is running, and the window.
pub(super) fn period(page: &Page, starts_at: Option<i64>, ends_at: Option<i64>) -> Cell {
    let now = page.shop.clock.now();
    let state = match (starts_at, ends_at) {
        (_, Some(end)) if end <= now => styled("badge", ("Over", "已结束")),
        (Some(start), _) if start > now => styled("badge waiting", ("To come", "未开始")),
        _ => styled("badge good", ("Running", "进行中")),
    };
    state + (time(starts_at) + quiet("→") + time(ends_at)).when(starts_at.or(ends_at).is_some())
}
