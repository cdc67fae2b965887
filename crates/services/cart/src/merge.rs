//! A guest's cart joins the member's at login, once.

use std::collections::HashMap;

use contracts::*;
use kernel::{Result, limits, validate};
use store::params;

use crate::{CartService, items};

impl CartService {
    /// What the member had stays. A guest's units are added as far as there is stock, so a merge never fails for it.
    pub(crate) async fn merge(&self, GuestCart { member_id, key, items }: GuestCart) -> Result<CartMerge> {
        let key = validate::required(("key", "合并标识"), &key, 255)?;
        validate::at_most(("lines in a cart", "购物车商品"), items.len(), limits::LINES)?;
        items.iter().try_for_each(|item| validate::quantity(item.quantity).map(drop))?;
        let sku_ids = items.iter().map(|item| item.sku_id).collect();
        let goods = self.context.services.skus().get_goods(SkuIds { sku_ids }).await?.items;
        let available: HashMap<_, _> =
            goods.iter().map(|goods| (goods.sku_id, goods.available.min(limits::QUANTITY))).collect();

        self.context
            .write(move |tx| async move {
                items::lock(&tx, member_id).await?;
                let mut merge = CartMerge::default();
                let sql =
                    "INSERT INTO cart_merges (id, member_id, key) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
                if !tx.changed(sql, params![tx.next_id(), member_id, key]).await? {
                    return Ok(merge);
                }
                for Units { sku_id, quantity: wanted } in items {
                    let sql = "SELECT quantity FROM cart_items WHERE member_id = $1 AND sku_id = $2";
                    let had: Option<i64> = tx.optional(sql, params![member_id, sku_id]).await?;
                    let quantity = wanted.min(available.get(&sku_id).unwrap_or(&0) - had.unwrap_or(0));
                    let item = CartItem { id: tx.next_id(), sku_id, quantity };
                    let is_added =
                        quantity > 0 && items::add(&tx, member_id, item, items::MOST_LINES).await?.is_some();
                    if quantity < wanted || !is_added {
                        merge.reduced_sku_ids.push(sku_id);
                    }
                }
                Ok(merge)
            })
            .await
    }
}
