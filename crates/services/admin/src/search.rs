//! Finding orders in the projection.

use contracts::*;
use kernel::{Ids, Result, time::MINUTE, validate};
use store::Select;

use crate::{AdminService, projection::select_summaries};

/// An order gets its number when its checkout begins, a moment before it is placed.
const LONGEST_CHECKOUT: i64 = 10 * MINUTE;

const MATCHES: &str = "order_no IN (
    SELECT o.order_no FROM admin_search_terms t JOIN admin_orders o ON o.member_id = t.member_id
    WHERE t.term = ANY($) AND t.term IN (o.buyer, o.receiver_name, o.receiver_phone)
    UNION ALL SELECT order_no FROM admin_orders WHERE tracking_no = ANY($))";

#[async_trait]
impl OrderSearch for AdminService {
    async fn list_order_summaries(&self, query: OrderSummaryQuery) -> Result<OrderSummaryList> {
        let (mut window, mut select) =
            (Window::new(query.cursor, query.limit)?, Select::new(select_summaries!("")));
        let text = validate::line(("search", "搜索词"), query.q(), 254)?;
        match text.parse::<i64>() {
            Ok(order_no) if self.has_order(order_no).await? => {
                select.and("order_no = $", order_no);
            }
            _ if text.is_empty() => {}
            _ => select.and(MATCHES, vec![normal_login(&text), text.clone()]),
        }
        // With a search, the `|| ''` keeps the planner off the status's index.
        let by_status = if text.is_empty() { "status = $" } else { "status || '' = $" };
        select.and_maybe(by_status, query.status.map(|_| query.status().name()));
        select.and_maybe("member_id = $", query.member_id);

        let zone = self.context.services.settings().await?.zone()?;
        if let Some(day) = &query.from {
            let start = zone.span(day)?.start;
            select.and("created_at >= $", start);
            select.and("order_no >= $", Ids::first_at(start - LONGEST_CHECKOUT));
        }
        if let Some(day) = &query.through {
            let end = zone.span(day)?.end;
            select.and("created_at < $", end);
            window.before = window.before.min(Ids::first_at(end + MINUTE));
        }
        let rows = select.page(&self.context.store, "order_no", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |order: &OrderSummary| order.order_no);
        Ok(OrderSummaryList { items, next_cursor })
    }

    async fn get_order_export(&self, export: OrderExport) -> Result<CsvPiece> {
        self.export_orders(export).await
    }
}

impl AdminService {
    async fn has_order(&self, order_no: i64) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM admin_orders WHERE order_no = $1)";
        self.context.store.one(sql, store::params![order_no]).await
    }
}
