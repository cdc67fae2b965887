//! What needs a person now, and how the shop is doing.

use kernel::Result;

use super::menu::may_open;
use crate::prelude::*;

/// Longer queues show as `99+`.
const MOST_COUNTED: i64 = 100;

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin", get(dashboard))
}

struct Chart {
    days: Vec<DaySales>,
    orders: i64,
    paid: i64,
    refunded: i64,
    highest: i64,
}

impl Chart {
    fn of(days: Vec<DaySales>) -> Self {
        let sum = |part: fn(&DaySales) -> i64| days.iter().map(part).sum();
        let highest = days.iter().map(|day| day.paid - day.refunded).max().unwrap_or(0);
        Self {
            orders: sum(|day| day.orders),
            paid: sum(|day| day.paid),
            refunded: sum(|day| day.refunded),
            highest,
            days,
        }
    }

    /// In hundredths of the highest day's.
    fn height(&self, day: &DaySales) -> i128 {
        i128::from(day.paid - day.refunded) * 100 / i128::from(self.highest.max(1))
    }
}

async fn dashboard(page: Page) -> Shown {
    let (services, waiting) = (page.services(), waiting(&page).await);
    let mut screen = Screen::new(&page, ("Dashboard", "概览"))
        .top(part!(page, "console/dashboard.html", waiting: Vec<(String, Words, &'static str)>));
    if page.may(Permission::Reports) {
        let sales = services.reports().get_sales(SalesQuery { days: page.query.id("days") }).await?;
        let statuses = sales.statuses.iter().map(|count| {
            (
                link(format!("/admin/orders?status={}", count.status().name()), count.status().label()),
                count.orders,
            )
        });
        let sellers = sales.best_sellers.iter().filter_map(|seller| {
            let product = seller.product.as_ref()?;
            Some((link(format!("/admin/products/{}", product.id), &product.name), seller.units))
        });
        let chart = Chart::of(sales.days);
        screen = screen
            .main(part!(page, "console/sales.html", chart: Chart))
            .aside(bars(&page, ("Orders by status", "订单状态分布"), statuses.collect()))
            .aside(bars(&page, ("Recent best sellers", "近期热销"), sellers.collect()));
    }
    if page.may(Permission::Stock) {
        let query = StockLevelQuery { low: Some(true), limit: Some(8), ..StockLevelQuery::default() };
        let low = services.skus().list_stock_levels(query).await?.items;
        screen = screen.main(super::stock::table(&low).titled(("Low stock", "库存预警")));
    }
    screen.show()
}

fn bars(page: &Page, title: Words, bars: Vec<(Cell, i64)>) -> Html {
    let highest = bars.iter().map(|(_, count)| *count).fold(1, i64::max);
    part!(page, "console/bars.html", title: Words, bars: Vec<(Cell, i64)>, highest: i64)
}

/// A service that is down shows a question mark, and the rest of the page stands.
async fn waiting(page: &Page) -> Vec<(String, Words, &'static str)> {
    let (services, limit) = (page.services(), Some(MOST_COUNTED));
    let first = PageQuery { cursor: None, limit };
    let to_ship = OrderSummaryQuery { status: Some(OrderStatus::Paid.into()), limit, ..Default::default() };
    let cases = |status: AfterSaleStatus| {
        services.after_sales().list_after_sales(AfterSaleQuery {
            status: Some(status.into()),
            limit,
            ..Default::default()
        })
    };
    let failed = RefundQuery { status: Some(RefundStatus::Failed.into()), limit, ..Default::default() };
    let (to_ship, to_review, returns, failed, mismatches, letters, printing) = tokio::join!(
        services.order_search().list_order_summaries(to_ship),
        cases(AfterSaleStatus::PendingReview),
        cases(AfterSaleStatus::AwaitingReceipt),
        services.refunds().list_refunds(failed),
        services.payments().list_mismatches(first),
        services.dead_letters(first),
        services.printing_orders().get_printing_attention(Empty {}),
    );
    let counts: [(Result<usize>, Words, &str); 8] = [
        (to_ship.map(|list| list.items.len()), ("Orders to ship", "待发货订单"), "/orders?status=paid"),
        (
            to_review.map(|list| list.items.len()),
            ("Cases to review", "待审核售后"),
            "/after-sales?status=pending_review",
        ),
        (
            returns.map(|list| list.items.len()),
            ("Returns to inspect", "待验收退货"),
            "/after-sales?status=awaiting_receipt",
        ),
        (failed.map(|list| list.items.len()), ("Failed refunds", "退款失败"), "/refunds?status=failed"),
        (mismatches.map(|list| list.items.len()), ("Payment mismatches", "支付异常"), "/payment-mismatches"),
        (letters.map(|list| list.items.len()), ("Dead letters", "死信"), "/messages"),
        (
            printing.clone().map(|it| it.orders as usize),
            ("Printing orders to check", "待核对印染订单"),
            "/printing/orders?attention=yes",
        ),
        (printing.map(|it| it.open_failures as usize), ("Sync failures", "同步失败"), "/printing/failures"),
    ];
    let shown = |count: Result<usize>| match count {
        Ok(count) if count < MOST_COUNTED as usize => count.to_string(),
        Ok(_) => format!("{}+", MOST_COUNTED - 1),
        Err(_) => "?".into(),
    };
    let allowed = counts
        .into_iter()
        .filter(|(.., address)| may_open(page, address.split('?').next().unwrap_or_default()));
    allowed.map(|(count, words, address)| (shown(count), words, address)).collect()
}
