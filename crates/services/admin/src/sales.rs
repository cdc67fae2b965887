//! Sales figures. They are kept as sums, so a report costs the same however many orders there are.

use std::collections::{BTreeMap, HashMap};

use bus::Change;
use contracts::*;
use kernel::{Result, time::MINUTE, validate};
use store::{Db, params};

use crate::AdminService;

const QUARTER: i64 = 15 * MINUTE;
const RECENT_ORDERS: i64 = 2_000;
const BEST_SELLERS: usize = 10;

/// What a batch of changes adds to the stored sums.
#[derive(Default)]
pub(crate) struct Totals {
    by_status: BTreeMap<OrderStatus, i64>,
    /// Orders, paid and refunded.
    by_quarter: BTreeMap<i64, [i64; 3]>,
}

impl Totals {
    pub fn replace(&mut self, old: Option<&OrderSummary>, new: &OrderSummary) {
        for (order, sign) in old.map(|old| (old, -1)).into_iter().chain([(new, 1)]) {
            *self.by_status.entry(order.status()).or_default() += sign;
            if let Some(paid_at) = order.paid_at {
                let sums = self.by_quarter.entry(paid_at / QUARTER).or_default();
                sums.iter_mut()
                    .zip([1, order.payable, order.refunded])
                    .for_each(|(sum, part)| *sum += sign * part);
            }
        }
    }

    pub async fn store(self, tx: &Change) -> Result<()> {
        for (status, orders) in self.by_status {
            let sql = "INSERT INTO admin_status_counts (status, orders) VALUES ($1, $2)
                       ON CONFLICT (status) DO UPDATE SET orders = admin_status_counts.orders + $2";
            tx.run(sql, params![status.name(), orders]).await?;
        }
        for (quarter, [orders, paid, refunded]) in self.by_quarter {
            let sql = "INSERT INTO admin_sales (quarter, orders, paid, refunded) VALUES ($1, $2, $3, $4)
                       ON CONFLICT (quarter) DO UPDATE
                       SET orders = admin_sales.orders + $2, paid = admin_sales.paid + $3,
                           refunded = admin_sales.refunded + $4";
            tx.run(sql, params![quarter, orders, paid, refunded]).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Reports for AdminService {
    async fn get_sales(&self, query: SalesQuery) -> Result<Sales> {
        let (services, db) = (&self.context.services, &self.context.store);
        let count = validate::within(("days", "天数"), query.days.unwrap_or(30), 1..=366)?;
        let (zone, mut days) = (services.settings().await?.zone()?, Vec::new());
        let mut within = self.context.clock.now();
        for _ in 0..count {
            let day = zone.date(within)?;
            let span = zone.span(&day)?;
            let sql =
                "SELECT CAST(COALESCE(SUM(orders), 0) AS BIGINT), CAST(COALESCE(SUM(paid), 0) AS BIGINT),
                        CAST(COALESCE(SUM(refunded), 0) AS BIGINT)
                 FROM admin_sales WHERE quarter >= $1 AND quarter < $2";
            let (orders, paid, refunded) =
                db.one(sql, params![span.start / QUARTER, span.end / QUARTER]).await?;
            days.push(DaySales { day, orders, paid, refunded });
            within = span.start - 1;
        }
        days.reverse();

        let mut statuses: Vec<StatusCount> =
            db.all("SELECT status, orders FROM admin_status_counts", params![]).await?;
        statuses.sort_by_key(|count| count.status);

        let ranked = most_sold(db).await?;
        let product_ids = ranked.iter().map(|(id, _)| *id).collect();
        let products = services.catalogue().get_product_summaries(ProductIds { product_ids }).await?.items;
        let seller = |product: ProductSummary| BestSeller {
            units: ranked.iter().find(|(id, _)| *id == product.id).map_or(0, |(_, units)| *units),
            product: Some(product),
        };
        Ok(Sales {
            days,
            statuses,
            best_sellers: products.into_iter().take(BEST_SELLERS).map(seller).collect(),
        })
    }
}

/// Product ids and units. There are some to spare, for those that are no longer on sale.
async fn most_sold(db: &Db) -> Result<Vec<(i64, i64)>> {
    let sql = "SELECT sold, paid_at IS NOT NULL FROM admin_orders WHERE order_no > 0
               ORDER BY order_no DESC LIMIT $1";
    let mut units = HashMap::<i64, i64>::new();
    db.for_each(sql, params![RECENT_ORDERS], |(sold, is_paid): (Vec<(i64, i64)>, bool)| {
        for (product_id, count) in sold.into_iter().filter(|(_, count)| is_paid && *count > 0) {
            *units.entry(product_id).or_default() += count;
        }
    })
    .await?;
    let mut ranked: Vec<_> = units.into_iter().collect();
    ranked.sort_unstable_by_key(|(id, units)| (-units, *id));
    ranked.truncate(3 * BEST_SELLERS);
    Ok(ranked)
}
