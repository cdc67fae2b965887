//! Gathers what pricing needs from the other services. It reads, and holds nothing.

use std::collections::HashMap;

use contracts::*;
use kernel::{Result, limits, refuse, validate};

use crate::{
    OrderService,
    pricing::{self, Wanted},
};

pub(crate) struct Priced {
    pub buyer: Buyer,
    /// Empty for a direct order.
    pub cart_items: Vec<CartItem>,
    pub quote: Quote,
}

/// What can be refused without asking anyone.
pub(crate) fn validated(basket: Basket) -> Result<Basket> {
    if basket.cart_item_ids.is_empty() == basket.items.is_empty() {
        refuse!(
            InvalidInput,
            "Give either cart_item_ids or items.",
            "请选择要购买的商品（cart_item_ids 或 items 之一）。"
        );
    }
    let lines = basket.cart_item_ids.len() + basket.items.len();
    validate::at_most(("lines in an order", "订单商品"), lines, limits::LINES)?;
    basket.items.iter().try_for_each(|units| validate::quantity(units.quantity).map(drop))?;
    Ok(Basket { note: validate::paragraphs(("note", "备注"), &basket.note, 500)?, ..basket })
}

impl OrderService {
    pub(crate) async fn price_basket(&self, basket: &Basket) -> Result<Priced> {
        let address = OwnRef { member_id: basket.member_id, id: basket.address_id };
        let (buyer, cart_items) = tokio::try_join!(
            self.context.services.addresses().get_buyer(address),
            self.chosen_cart_items(basket)
        )?;
        let from_cart = cart_items.iter().map(|item| Units { sku_id: item.sku_id, quantity: item.quantity });
        let units = one_line_per_sku(from_cart.chain(basket.items.iter().copied()));
        let mut on_sale = self.goods(units.iter().map(|units| units.sku_id)).await?;
        let wanted = units.into_iter().map(|Units { sku_id, quantity }| {
            let goods = on_sale.remove(&sku_id).ok_or_else(|| not_on_sale(sku_id))?;
            check_supply(&goods, validate::quantity(quantity)?).map(|()| Wanted { goods, quantity })
        });
        Ok(Priced { buyer, quote: pricing::price(wanted.collect::<Result<_>>()?)?, cart_items })
    }

    pub(crate) async fn price_cart(&self, member: MemberRef) -> Result<Cart> {
        let items = self.context.services.carts().list_cart_items(member).await?.items;
        let mut on_sale = self.goods(items.iter().map(|item| item.sku_id)).await?;
        let mut lines: Vec<_> = items
            .into_iter()
            .map(|CartItem { id, sku_id, quantity }| CartLine {
                id,
                sku_id,
                quantity,
                goods: on_sale.remove(&sku_id),
                ..CartLine::default()
            })
            .collect();
        let wanted = lines
            .iter()
            .filter_map(|line| Some(Wanted { goods: line.goods.clone()?, quantity: line.quantity }));
        let quote = pricing::price(wanted.collect())?;
        for (line, priced) in lines.iter_mut().filter(|line| line.goods.is_some()).zip(quote.lines) {
            (line.unit_price, line.payable) = (priced.unit_price, priced.payable);
        }
        Ok(Cart { items: lines, goods: quote.goods, discount: quote.discount, payable: quote.payable })
    }

    async fn chosen_cart_items(&self, basket: &Basket) -> Result<Vec<CartItem>> {
        if basket.cart_item_ids.is_empty() {
            return Ok(Vec::new());
        }
        let cart =
            self.context.services.carts().list_cart_items(MemberRef { member_id: basket.member_id }).await?;
        let mut cart: HashMap<_, _> = cart.items.into_iter().map(|item| (item.id, Some(item))).collect();
        // A line that is named twice is taken once.
        let take = |id: &i64| cart.get_mut(id).map(Option::take).ok_or_else(|| cart_changed(*id)).transpose();
        basket.cart_item_ids.iter().filter_map(take).collect()
    }

    async fn goods(&self, sku_ids: impl Iterator<Item = i64>) -> Result<HashMap<i64, Goods>> {
        let goods = self.context.services.skus().get_goods(SkuIds { sku_ids: sku_ids.collect() }).await?;
        Ok(goods.items.into_iter().map(|goods| (goods.sku_id, goods)).collect())
    }
}

/// So that naming a SKU twice does not get round its limit.
fn one_line_per_sku(units: impl Iterator<Item = Units>) -> Vec<Units> {
    let (mut lines, mut positions) = (Vec::new(), HashMap::new());
    for Units { sku_id, quantity } in units {
        let position = *positions.entry(sku_id).or_insert_with(|| {
            lines.push(Units { sku_id, quantity: 0 });
            lines.len() - 1
        });
        lines[position].quantity += quantity;
    }
    lines
}

/// An early answer. The hold decides about stock in the end.
fn check_supply(goods: &Goods, quantity: i64) -> Result<()> {
    let Goods { name, order_limit, .. } = goods;
    if *order_limit > 0 && quantity > *order_limit {
        refuse!(
            QuantityExceeded,
            "“{name}” is limited to {order_limit} in an order.",
            "“{name}”每单限购 {order_limit} 件。"
        );
    }
    if quantity > goods.available {
        return Err(out_of_stock(goods.sku_id, name, goods.available));
    }
    Ok(())
}
