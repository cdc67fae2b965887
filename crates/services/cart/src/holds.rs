//! A checkout takes its lines out of the cart, so a line is ordered once. If it fails, they go back.

use bus::Change;
use contracts::*;
use kernel::Result;
use store::{Json, params};

use crate::{CartService, items};

/// Lines that were in a cart go back even if it has been filled meanwhile.
const ANY_NUMBER: i64 = i64::MAX;

#[async_trait]
impl CartHolds for CartService {
    async fn hold_cart_items(&self, hold: CartHold) -> Result<Empty> {
        self.context.write(move |tx| take(tx, hold)).await
    }

    async fn release_cart_items(&self, release: Release) -> Result<Empty> {
        self.clone().put_back(release).await.map(|()| Empty {})
    }
}

async fn take(tx: Change, CartHold { order_no, member_id, items }: CartHold) -> Result<Empty> {
    let sql = "INSERT INTO cart_holds (order_no, member_id, items, released) VALUES ($1, $2, $3, FALSE)
               ON CONFLICT DO NOTHING";
    if !tx.changed(sql, params![order_no, member_id, Json(&items)]).await? {
        let is_released =
            tx.one("SELECT released FROM cart_holds WHERE order_no = $1", params![order_no]).await?;
        return if is_released { Err(Release::overtook_its_hold()) } else { Ok(Empty {}) };
    }
    items::count(&tx, member_id, -(items.len() as i64)).await?;
    let sql = "DELETE FROM cart_items WHERE member_id = $1 AND sku_id = $2 AND id = $3 AND quantity >= $4
               RETURNING quantity";
    let lines = items.iter().map(|item| params![member_id, item.sku_id, item.id, item.quantity]).collect();
    let taken: Vec<Option<i64>> = tx.optional_each(sql, lines).await?;
    for (item, taken) in items.iter().zip(taken) {
        // Units added meanwhile stay, as a new line: the old id has been ordered.
        let quantity = taken.ok_or_else(|| cart_changed(item.id))? - item.quantity;
        if quantity > 0 {
            items::add(&tx, member_id, CartItem { id: tx.next_id(), quantity, ..*item }, ANY_NUMBER).await?;
        }
    }
    Ok(Empty {})
}

impl CartService {
    pub(crate) async fn put_back(self, Release { order_no }: Release) -> Result<()> {
        let sql = "INSERT INTO cart_holds (order_no, member_id, items, released) VALUES ($1, 0, '[]', TRUE)
                   ON CONFLICT (order_no) DO UPDATE SET released = TRUE WHERE NOT cart_holds.released
                   RETURNING member_id, items";
        self.context
            .write(move |tx| async move {
                let held: Option<(i64, Vec<CartItem>)> = tx.optional(sql, params![order_no]).await?;
                let (member_id, held) = held.unwrap_or_default();
                for item in held {
                    items::add(&tx, member_id, item, ANY_NUMBER).await?;
                }
                Ok(())
            })
            .await
    }
}
