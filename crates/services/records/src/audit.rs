//! Every book's orders against their records, and the `shop` book against the shop's orders.

use std::collections::HashMap;

use bus::Rule;
use contracts::*;
use kernel::Result;
use serde::Deserialize;
use store::{Db, params};

use crate::{
    RecordsService,
    books::{self, VISIBLE},
    plan::StoredOrder,
    shop_book,
};

const RULES: &[Rule] = &[Rule {
    kind: "records",
    broken_by: "SELECT 'order ' || number,
                       'has ' || found || ' records in the book ' || name || ', not ' || total_count
                FROM (SELECT o.number, b.name, o.total_count,
                             (SELECT COUNT(*) FROM records_entries e
                              WHERE e.order_id = o.order_id AND e.removed = 0
                                AND e.position + 0 <= b.head
                                AND (e.ended IS NULL OR e.ended > b.head)) AS found
                      FROM records_books b JOIN records_orders o ON o.book_id = b.id
                      WHERE o.position <= b.head AND (o.ended IS NULL OR o.ended > b.head)) AS counted
                WHERE found <> total_count",
}];

#[derive(Debug, Default, PartialEq)]
struct Totals {
    status: Option<RecordStatus>,
    records: i64,
    units: i64,
    payable: i64,
    refunded: i64,
}

impl Totals {
    fn add(&mut self, units: i64, payable: i64, refunded: i64) {
        self.records += 1;
        self.units += units;
        self.payable += payable;
        self.refunded += refunded;
    }

    fn of(order: &Order) -> Self {
        if order.paid_at.is_none() {
            return Self::default();
        }
        let mut totals = Self { status: Some(shop_book::status(order)), ..Self::default() };
        for (_, line) in shop_book::remaining_lines(order) {
            totals.add(line.quantity - line.refunded_quantity, line.payable, line.refunded);
        }
        totals
    }
}

#[derive(Default, Deserialize)]
struct Line {
    #[serde(rename = "ShuLiang")]
    units: String,
    payable: i64,
    refunded: i64,
}

#[async_trait]
impl Books for RecordsService {
    async fn audit_own_books(&self, _: Empty) -> Result<Findings> {
        self.context.audit(RULES, None).await
    }

    async fn audit_against_orders(&self, stretch: OrderStretch) -> Result<Findings> {
        let compare = move |db: Db| async move {
            Ok(stretch.compare("records", booked(&db, &stretch).await?, Totals::of))
        };
        self.context.store.scan(compare).await
    }
}

async fn booked(db: &Db, stretch: &OrderStretch) -> Result<Vec<(i64, i64, Totals)>> {
    let head = books::head(db, SHOP_BOOK).await?;
    let sql = "SELECT CAST(order_no AS TEXT) FROM records_shop_ids WHERE order_no BETWEEN $1 AND $2";
    let numbers: Vec<String> = db.all(sql, params![stretch.first_no, stretch.last_no]).await?;
    let mut booked = HashMap::new();
    for order in StoredOrder::numbered(db, head, &numbers).await? {
        let totals = Totals { status: Some(order.status), ..Totals::default() };
        booked.insert(order.order_id, (order.number.parse().unwrap_or(0), order.shop_version, totals));
    }
    let sql = format!(
        "SELECT order_id, body FROM records_entries WHERE order_id = ANY($2) AND removed = 0 AND {VISIBLE}"
    );
    let ids: Vec<_> = booked.keys().copied().collect();
    db.for_each(&sql, params![head.position, ids], |(order_id, body): (i64, String)| {
        // A damaged record counts as nothing, which then shows as a difference.
        let line: Line = serde_json::from_str(&body).unwrap_or_default();
        let units = line.units.strip_suffix(".00").and_then(|units| units.parse().ok()).unwrap_or(0);
        booked.entry(order_id).and_modify(|(.., totals)| totals.add(units, line.payable, line.refunded));
    })
    .await?;
    Ok(booked.into_values().collect())
}
