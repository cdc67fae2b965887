//! Flash sales (秒杀): one SKU at a low price, for a time and up to a quota.

use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, validate};
use store::{Db, params};

use crate::{PromotionService, rules};

macro_rules! select_sales {
    ($rest:literal) => {
        concat!(
            "SELECT id, sku_id, price, quota, per_member, starts_at, ends_at, taken
             FROM promotion_flash_sales ",
            $rest
        )
    };
}

#[async_trait]
impl FlashSales for PromotionService {
    async fn save_flash_sale(&self, sale: FlashSale) -> Result<FlashSale> {
        let FlashSale { id, sku_id, price, quota, per_member, starts_at, ends_at, .. } = sale;
        validate::amount(("price", "秒杀价"), price)?;
        validate::within(("quota", "秒杀库存"), quota, 1..=limits::STOCK)?;
        validate::within(("per_member", "每人限购"), per_member, 1..=limits::STOCK)?;
        rules::check_window(starts_at, ends_at)?;
        if id == 0 {
            self.context.services.skus().get_sku(Ref { id: sku_id }).await?;
        }
        self.context
            .write(move |tx| async move {
                if id != 0 {
                    let old: Option<FlashSale> =
                        tx.optional(select_sales!("WHERE id = $1 FOR UPDATE"), params![id]).await?;
                    let old = old.ok_or_else(|| not_found(id))?;
                    validate::within(("quota", "秒杀库存"), quota, old.taken..=limits::STOCK)?;
                    if old.sku_id != sku_id {
                        refuse!(
                            InvalidInput,
                            "A flash sale's SKU cannot be changed.",
                            "秒杀的商品不能更改。"
                        );
                    }
                }
                let id = if id == 0 { tx.next_id() } else { id };
                tx.one(
                    "INSERT INTO promotion_flash_sales (id, sku_id, price, quota, per_member, starts_at,
                                                        ends_at)
                     VALUES ($1, $2, $3, $4, $5, $6, $7)
                     ON CONFLICT (id) DO UPDATE
                     SET price = $3, quota = $4, per_member = $5, starts_at = $6, ends_at = $7
                     RETURNING id, sku_id, price, quota, per_member, starts_at, ends_at, taken",
                    params![id, sku_id, price, quota, per_member, starts_at, ends_at],
                )
                .await
            })
            .await
    }

    async fn delete_flash_sale(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                match tx
                    .optional("DELETE FROM promotion_flash_sales WHERE id = $1 RETURNING taken", params![id])
                    .await?
                {
                    None => Err(not_found(id)),
                    Some(0) => Ok(Empty {}),
                    Some(_) => Err(refusal!(
                        InUse,
                        "This sale has orders. End it instead.",
                        "该秒杀已有订单，请改为提前结束。"
                    )),
                }
            })
            .await
    }

    async fn list_flash_sales(&self, query: PageQuery) -> Result<FlashSaleList> {
        let window = Window::new(query.cursor, query.limit)?;
        let sql = select_sales!("WHERE id < $1 ORDER BY id DESC LIMIT $2");
        let rows = self.context.store.all(sql, params![window.before, window.rows]).await?;
        let (items, next_cursor) = window.cut(rows, |sale: &FlashSale| sale.id);
        Ok(FlashSaleList { items: self.with_goods(items).await?, next_cursor })
    }

    async fn list_current_flash_sales(&self, _: Empty) -> Result<FlashSaleList> {
        let sql = select_sales!("WHERE ends_at > $1 ORDER BY starts_at, id LIMIT 100");
        let mut items =
            self.with_goods(self.context.store.all(sql, params![self.context.clock.now()]).await?).await?;
        items.retain(|sale| sale.goods.is_some());
        Ok(FlashSaleList { items, next_cursor: None })
    }
}

impl PromotionService {
    async fn with_goods(&self, mut sales: Vec<FlashSale>) -> Result<Vec<FlashSale>> {
        let sku_ids = sales.iter().map(|sale| sale.sku_id).collect();
        let goods = self.context.services.skus().get_goods(SkuIds { sku_ids }).await?.items;
        sales
            .iter_mut()
            .for_each(|sale| sale.goods = goods.iter().find(|goods| goods.sku_id == sale.sku_id).cloned());
        Ok(sales)
    }
}

pub(crate) async fn prices(db: &Db, request: &TermsRequest, now: i64) -> Result<Vec<FlashPrice>> {
    let sql =
        "SELECT s.id, s.sku_id, s.price, s.quota - s.taken, s.per_member - COALESCE(m.taken, 0), s.ends_at
         FROM promotion_flash_sales s
         LEFT JOIN promotion_flash_members m ON m.sale_id = s.id AND m.member_id = $2
         WHERE s.sku_id = ANY($1) AND s.ends_at > $3 AND s.starts_at <= $3";
    let rows = db.all(sql, params![&request.sku_ids, request.member_id, now]).await?;
    let price = |(sale_id, sku_id, price, left, left_for_member, ends_at): (_, _, _, i64, i64, _)| {
        FlashPrice { sale_id, sku_id, price, units: left.min(left_for_member).max(0), ends_at }
    };
    Ok(rows.into_iter().map(price).collect())
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no flash sale {id}.", "秒杀 {id} 不存在。")
}
