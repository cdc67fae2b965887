//! The lines of a cart. Stock is checked at checkout, so a line may ask for more than there is.

use bus::Change;
use contracts::*;
use kernel::{Error, Result, limits, refusal, validate};
use store::params;

use crate::CartService;

#[async_trait]
impl Carts for CartService {
    async fn add_to_cart(
        &self,
        NewCartItem { member_id, sku_id, quantity }: NewCartItem,
    ) -> Result<CartItem> {
        validate::quantity(quantity)?;
        if self.context.services.skus().get_goods(SkuIds { sku_ids: vec![sku_id] }).await?.items.is_empty() {
            return Err(not_on_sale(sku_id));
        }
        self.context
            .write(move |tx| async move {
                let lines = lock(&tx, member_id).await?;
                let offered_id = tx.next_id();
                let item = add(&tx, member_id, CartItem { id: offered_id, sku_id, quantity }).await?;
                validate::quantity(item.quantity)?;
                if item.id == offered_id {
                    validate::at_most(("lines in a cart", "购物车商品"), lines + 1, limits::LINES)?;
                }
                Ok(item)
            })
            .await
    }

    async fn set_cart_quantity(
        &self,
        CartQuantity { member_id, id, quantity }: CartQuantity,
    ) -> Result<CartItem> {
        validate::quantity(quantity)?;
        self.context
            .write(move |tx| async move {
                lock(&tx, member_id).await?;
                let sql = "UPDATE cart_items SET quantity = $3 WHERE member_id = $1 AND id = $2
                           RETURNING id, sku_id, quantity";
                tx.optional(sql, params![member_id, id, quantity]).await?.ok_or_else(|| not_found(id))
            })
            .await
    }

    async fn remove_from_cart(&self, OwnRef { member_id, id }: OwnRef) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                lock(&tx, member_id).await?;
                let sql = "DELETE FROM cart_items WHERE member_id = $1 AND id = $2";
                if !tx.changed(sql, params![member_id, id]).await? {
                    return Err(not_found(id));
                }
                count(&tx, member_id, -1).await.map(|()| Empty {})
            })
            .await
    }

    async fn merge_cart(&self, guest: GuestCart) -> Result<CartMerge> {
        self.merge(guest).await
    }

    async fn list_cart_items(&self, member: MemberRef) -> Result<CartItemList> {
        let sql = "SELECT id, sku_id, quantity FROM cart_items WHERE member_id = $1";
        let mut items: Vec<CartItem> = self.context.store.all(sql, params![member.member_id]).await?;
        items.sort_by_key(|item| item.id);
        Ok(CartItemList { items })
    }
}

/// Locks the cart and returns its number of lines.
pub(crate) async fn lock(tx: &Change, member_id: i64) -> Result<usize> {
    let sql = "SELECT lines FROM carts WHERE member_id = $1 FOR UPDATE";
    if let Some(lines) = tx.optional(sql, params![member_id]).await? {
        return Ok(lines);
    }
    tx.run("INSERT INTO carts (member_id, lines) VALUES ($1, 0) ON CONFLICT DO NOTHING", params![member_id])
        .await?;
    tx.one(sql, params![member_id]).await
}

/// Adds a line to a locked cart, or adds to the line that the SKU has.
pub(crate) async fn add(tx: &Change, member_id: i64, item: CartItem) -> Result<CartItem> {
    let is_new = tx.changed(
        "INSERT INTO cart_items (member_id, sku_id, id, quantity) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        params![member_id, item.sku_id, item.id, item.quantity],
    );
    if is_new.await? {
        return count(tx, member_id, 1).await.map(|()| item);
    }
    tx.one(
        "UPDATE cart_items SET quantity = quantity + $3 WHERE member_id = $1 AND sku_id = $2
         RETURNING id, sku_id, quantity",
        params![member_id, item.sku_id, item.quantity],
    )
    .await
}

pub(crate) async fn count(tx: &Change, member_id: i64, more_lines: i64) -> Result<()> {
    tx.run("UPDATE carts SET lines = lines + $2 WHERE member_id = $1", params![member_id, more_lines]).await
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "The cart has no line {id}.", "购物车中没有 {id} 这一项。")
}
