//! The lines of a cart. Stock is checked at checkout, so a line may ask for more than there is.

use bus::Change;
use contracts::*;
use kernel::{Error, Result, limits, refusal, refuse, validate};
use store::params;

use crate::CartService;

pub(crate) const MOST_LINES: i64 = limits::LINES as i64;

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
                let item =
                    add(&tx, member_id, CartItem { id: tx.next_id(), sku_id, quantity }, MOST_LINES).await?;
                let Some(item) = item else {
                    refuse!(
                        InvalidInput,
                        "There may be at most {MOST_LINES} lines in a cart.",
                        "购物车商品最多 {MOST_LINES} 个。"
                    )
                };
                validate::quantity(item.quantity).map(|_| item)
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
                count(&tx, member_id, -1).await?;
                let sql = "DELETE FROM cart_items WHERE member_id = $1 AND id = $2";
                tx.changed(sql, params![member_id, id])
                    .await?
                    .then_some(Empty {})
                    .ok_or_else(|| not_found(id))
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

/// Adds a line, or adds to the line that the SKU has. `None` if that would take more than `most_lines`.
pub(crate) async fn add(
    tx: &Change,
    member_id: i64,
    item: CartItem,
    most_lines: i64,
) -> Result<Option<CartItem>> {
    count(tx, member_id, 1).await?;
    let is_new = tx.changed(
        "INSERT INTO cart_items (member_id, sku_id, id, quantity)
         SELECT member_id, $2, $3, $4 FROM carts WHERE member_id = $1 AND lines <= $5
         ON CONFLICT DO NOTHING",
        params![member_id, item.sku_id, item.id, item.quantity, most_lines],
    );
    if is_new.await? {
        return Ok(Some(item));
    }
    count(tx, member_id, -1).await?;
    tx.optional(
        "UPDATE cart_items SET quantity = quantity + $3 WHERE member_id = $1 AND sku_id = $2
         RETURNING id, sku_id, quantity",
        params![member_id, item.sku_id, item.quantity],
    )
    .await
}

pub(crate) async fn lock(tx: &Change, member_id: i64) -> Result<()> {
    count(tx, member_id, 0).await
}

/// Locks the cart, and changes its number of lines.
pub(crate) async fn count(tx: &Change, member_id: i64, more_lines: i64) -> Result<()> {
    let sql = "INSERT INTO carts (member_id, lines) VALUES ($1, $2)
               ON CONFLICT (member_id) DO UPDATE SET lines = carts.lines + $2";
    tx.run(sql, params![member_id, more_lines]).await
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "The cart has no line {id}.", "购物车中没有 {id} 这一项。")
}
