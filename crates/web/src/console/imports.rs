//! Importing products: upload, look at the preview, apply.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin/imports", both(upload)).route("/admin/imports/{id}", both(preview))
}

async fn upload(page: Page) -> Shown {
    let mut files = Vec::new();
    let mut form = Form::new(&page, "upload", ("Preview", "预览")).noting((
        "A row for each SKU, in the columns of an export or in Shopify's. Only the SKU code is required; \
         a column that is absent keeps its values. Nothing changes until you confirm.",
        "每行一个 SKU，可使用导出文件的列或 Shopify 的列。只有 SKU 编码是必填列，缺少的列保持原值。确认之前不会改动任何数据。",
    ));
    form.sheet(&mut files);
    if form.is_sent()? {
        let file =
            page.services().product_files().upload_product_file(files.pop().unwrap_or_default()).await?;
        return page.go(&format!("/admin/imports/{}", file.id));
    }
    Screen::new(&page, ("Import products", "导入商品"))
        .under("/admin/products", ("Products", "商品"))
        .main(form)
        .show()
}

async fn preview(page: Page, Key(id): Key) -> Shown {
    let stocktake = page.query.given("stocktake").is_some();
    let mut import = ProductImport { id, stocktake, ..ProductImport::default() };
    let mut form = Form::new(&page, "import", ("Import", "确认导入"));
    form.flag(
        "skip",
        ("Leave out bad rows, and import the rest", "跳过有误的行，导入其余内容"),
        &mut import.skip_bad_rows,
    );
    import.dry_run = !form.is_sent()?;
    let report = page.shop.import_products(page.me()?, import).await?;
    if report.applied {
        let (new, changed) = (report.new_skus, report.changed_skus);
        return page.go_saying(
            "/admin/products",
            text!(
                "Imported. New SKUs: {new}. Changed: {changed}.",
                "导入完成：新增 {new} 个 SKU，更新 {changed} 个。"
            ),
        );
    }

    let problems = Table::of(&report.problems)
        .titled(("Bad rows", "有误的行"))
        .figures(("Line", "行号"), |problem| problem.line)
        .prose(("Problem", "问题"), |problem| {
            styled("warning", page.t(&problem.detail, &problem.detail_zh))
        });
    let rows = Table::of(&report.preview)
        .titled(("The first changes", "变更预览"))
        .figures(("Line", "行号"), |row| row.line)
        .prose(("Product", "商品"), |row| Cell::from(&row.name).above(code(&row.code)))
        .figures(("Price", "价格"), |row| {
            styled("old", row.old_price.filter(|old| *old != row.price).map(money)) + money(row.price)
        })
        .figures(("Stock", "库存"), |row| row.stock)
        .or(("This file changes nothing.", "该文件不会带来任何变更。"));
    let stock = match stocktake {
        true => Cell::from(("Set from the file", "按文件盘点"))
            .above(link(page.link("stocktake", ""), ("Keep it instead", "改为保持不变"))),
        false => Cell::from(("Kept", "保持不变")).above(
            link(page.link("stocktake", "yes"), ("Do a stocktake", "改为盘点"))
                .when(page.may(Permission::Stock)),
        ),
    };
    let facts = Facts::titled(("What would happen", "导入概要"))
        .fact(("New products", "新增商品"), report.new_products)
        .fact(("Changed products", "更新商品"), report.changed_products)
        .fact(("New SKUs", "新增 SKU"), report.new_skus)
        .fact(("Changed SKUs", "更新 SKU"), report.changed_skus)
        .fact(("Unchanged SKUs", "未变 SKU"), report.unchanged_skus)
        .fact(("Bad rows", "有误的行"), report.bad_rows)
        .fact(("Existing stock", "现有库存"), stock)
        .maybe(
            ("Not read", "未读取的列"),
            (!report.ignored_columns.is_empty()).then(|| quiet(report.ignored_columns.join(", "))),
        );
    let screen = Screen::new(&page, ("Import preview", "导入预览"))
        .under("/admin/imports", ("Import products", "导入商品"));
    screen.main(problems).main(rows).aside(facts).aside(form).show()
}
