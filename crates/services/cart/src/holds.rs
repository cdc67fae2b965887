//! A checkout takes its lines out of the cart, so a line is ordered once. If it fails, they go back.

use contracts::*;
use kernel::Result;
use store::{Json, params};

use crate::{CartService, items};

#[async_trait]
impl CartHolds for CartService {
    async fn hold_cart_items(&self, CartHold { order_no, member_id, items }: CartHold) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                let is_new = tx.changed(
                    "INSERT INTO cart_holds (order_no, member_id, items, released) VALUES ($1, $2, $3, FALSE)
                     ON CONFLICT DO NOTHING",
                    params![order_no, member_id, Json(&items)],
                );
                if !is_new.await? {
                    let sql = "SELECT released FROM cart_holds WHERE order_no = $1";
                    return if tx.one(sql, params![order_no]).await? { Err(Release::overtook_its_hold()) } else { Ok(Empty {}) };
                }
                items::count(&tx, member_id, -(items.len() as i64)).await?;
                let taken: Vec<Option<i64>> = tx
                    .optional_each(
                        "DELETE FROM cart_items WHERE member_id = $1 AND sku_id = $2 AND id = $3 AND quantity >= $4
                         RETURNING quantity",
                        items.iter().map(|item| params![member_id, item.sku_id, item.id, item.quantity]).collect(),
                    )
                    .await?;
                for (item, taken) in items.iter().zip(taken) {
                    // Units added meanwhile stay, as a new line: the old id has been ordered.
                    let quantity = taken.ok_or_else(|| cart_changed(item.id))? - item.quantity;
                    if quantity > 0 {
                        items::add(&tx, member_id, CartItem { id: tx.next_id(), sku_id: item.sku_id, quantity }).await?;
                    }
                }
                Ok(Empty {})
            })
            .await
    }

    async fn release_cart_items(&self, release: Release) -> Result<Empty> {
        self.clone().put_back(release).await.map(|()| Empty {})
    }
}

impl CartService {
    pub(crate) async fn put_back(self, Release { order_no }: Release) -> Result<()> {
        self.context
            .write(move |tx| async move {
                let held: Option<(i64, Vec<CartItem>)> = tx
                    .optional(
                        "INSERT INTO cart_holds (order_no, member_id, items, released) VALUES ($1, 0, '[]', TRUE)
                         ON CONFLICT (order_no) DO UPDATE SET released = TRUE WHERE NOT cart_holds.released
                         RETURNING member_id, items",
                        params![order_no],
                    )
                    .await?;
                let Some((member_id, held)) = held.filter(|(_, held)| !held.is_empty()) else { return Ok(()) };
                items::lock(&tx, member_id).await?;
                for item in held {
                    items::add(&tx, member_id, item).await?;
                }
                Ok(())
            })
            .await
    }
}
