//! Stock levels, adjustments and the ledger.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin/stock", get(list)).route("/admin/stock/{sku_id}", both(ledger))
}

pub(super) fn table(levels: &[StockLevel]) -> Table<'_, StockLevel> {
    Table::of(levels)
        .column(("SKU code", "SKU 编码"), |level| {
            link(format!("/admin/stock/{}", level.sku_id), &level.code)
        })
        .prose(("Product", "商品"), |level| {
            Cell::from(&level.name) + quiet(SkuOption::joined(&level.options))
        })
        .figures(("On hand", "在库"), |level| level.on_hand)
        .figures(("Held", "占用"), |level| level.held)
        .figures(("Available", "可售"), |level| {
            styled(if level.available == 0 { "badge bad" } else { "" }, level.available)
        })
}

async fn list(page: Page) -> Shown {
    let (mut filter, mut query) =
        (Form::filter(&page), StockLevelQuery { cursor: page.cursor(), ..Default::default() });
    filter.text("code", ("SKU code", "SKU 编码"), &mut query.code);
    filter.flag("low", ("Only 10 units or fewer", "仅看库存不超过 10 件的"), query.low.insert(false));
    let levels = page.services().skus().list_stock_levels(query).await?;
    let table = table(&levels.items).or(("No SKUs were found.", "没有找到 SKU。")).paged(levels.next_cursor);
    Screen::new(&page, ("Stock", "库存")).main(filter).main(table).show()
}

async fn ledger(page: Page, Key(sku_id): Key) -> Shown {
    let services = page.services();
    let mut adjustment =
        StockAdjustment { sku_id, staff: page.me()?.login.clone(), ..StockAdjustment::default() };
    let mut form = Form::new(&page, "adjust", ("Book it", "记入库存")).titled(("Adjust", "调整库存"));
    form.number("delta", ("Change", "变动数量"), &mut adjustment.delta)
        .hint(("Negative to take units out", "负数表示出库"));
    form.text("reason", ("Reason", "原因"), &mut adjustment.reason);
    if form.is_sent()? {
        services.stock().adjust_stock(adjustment).await?;
        return super::saved(&page, &page.here);
    }
    let sku = services.skus().get_sku(Ref { id: sku_id }).await?;
    let product =
        services.catalogue().get_product(ProductRef { id: sku.product_id, for_staff: true }).await?;
    let movements = services.stock().list_stock_movements(page.paging().of(sku_id)).await?;
    let table = Table::of(&movements.items)
        .titled(("Ledger", "库存流水"))
        .column(("When", "时间"), |it| time(it.created_at))
        .prose(("Why", "原因"), |it| {
            Cell::from(page.name(&it.reason)) + numbered("/admin/orders", it.order_no) + quiet(it.staff())
        })
        .figures(("On hand", "在库"), |it| signed(it.on_hand))
        .figures(("Held", "占用"), |it| signed(it.held))
        .or(("Nothing has moved yet.", "暂无库存变动。"));
    let facts = Facts::titled(("Now", "当前库存"))
        .fact(
            ("Product", "商品"),
            link(format!("/admin/products/{}", product.id), product.name)
                + quiet(SkuOption::joined(&sku.options)),
        )
        .fact(("On hand", "在库"), sku.on_hand)
        .fact(("Held", "占用"), sku.held)
        .fact(("Available", "可售"), sku.available);
    Screen::new(&page, sku.code)
        .under("/admin/stock", ("Stock", "库存"))
        .main(table.paged(movements.next_cursor))
        .aside(facts)
        .aside(form)
        .show()
}
