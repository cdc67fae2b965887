//! Gathers what pricing needs from the other services. It reads, and holds nothing.

use std::collections::HashMap;

use contracts::*;
use kernel::{Result, limits, refuse, validate};

use crate::{
    OrderService,
    pricing::{self, Circumstances, Points, Wanted},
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
    validate::amount(("points", "积分"), basket.points)?;
    Ok(Basket { note: validate::paragraphs(("note", "备注"), &basket.note, 500)?, ..basket })
}

impl OrderService {
    /// `with_coupons` also weighs the coupons that the buyer did not choose.
    pub(crate) async fn price_basket(&self, basket: &Basket, with_coupons: bool) -> Result<Priced> {
        let (services, &Basket { member_id, coupon_id, .. }) = (&self.context.services, basket);
        let (buyer, cart_items, settings) = tokio::try_join!(
            services.addresses().get_buyer(OwnRef { member_id, id: basket.address_id }),
            self.chosen_cart_items(basket),
            services.settings(),
        )?;
        let from_cart = cart_items.iter().map(|item| Units { sku_id: item.sku_id, quantity: item.quantity });
        let units = one_line_per_sku(from_cart.chain(basket.items.iter().copied()));
        let sku_ids = units.iter().map(|units| units.sku_id).collect();
        let (mut on_sale, general) =
            self.goods_and_terms(TermsRequest { member_id, sku_ids, coupon_id, with_coupons }).await?;
        let wanted = units.into_iter().map(|Units { sku_id, quantity }| {
            let goods = on_sale.remove(&sku_id).ok_or_else(|| not_on_sale(sku_id))?;
            check_supply(&goods, validate::quantity(quantity)?).map(|()| Wanted { goods, quantity })
        });
        let rate = (settings.redeem_points, settings.redeem_value);
        let circumstances = Circumstances {
            level_percent_off: buyer.level_percent_off,
            points: Points { offered: basket.points, available: buyer.points_available, rate },
            province: buyer.address.as_ref().map(|address| address.province.clone()),
            coupon_id,
            ..general
        };
        Ok(Priced {
            quote: pricing::price(wanted.collect::<Result<_>>()?, &circumstances)?,
            buyer,
            cart_items,
        })
    }

    /// Prices lines without an address, a coupon or points. Member 0 is a visitor.
    pub(crate) async fn price_cart(&self, member_id: i64, items: Vec<CartItem>) -> Result<Cart> {
        let sku_ids = items.iter().map(|item| item.sku_id).collect();
        let level = async {
            if member_id == 0 {
                return Ok(None);
            }
            Ok(self.context.services.points().get_standing(MemberRef { member_id }).await?.level)
        };
        let ((mut on_sale, general), level) = tokio::try_join!(
            self.goods_and_terms(TermsRequest { member_id, sku_ids, ..Default::default() }),
            level
        )?;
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
        let level_percent_off = level.map_or(0, |level| level.percent_off);
        let quote = pricing::price(wanted.collect(), &Circumstances { level_percent_off, ..general })?;
        for (line, priced) in lines.iter_mut().filter(|line| line.goods.is_some()).zip(quote.lines) {
            (line.unit_price, line.payable, line.flash_sale_id) =
                (priced.unit_price, priced.payable, priced.flash_sale_id);
        }
        let Quote { goods, discount, payable, offers, .. } = quote;
        Ok(Cart { items: lines, goods, discount, payable, offers })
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

    async fn goods_and_terms(&self, request: TermsRequest) -> Result<(HashMap<i64, Goods>, Circumstances)> {
        let services = &self.context.services;
        let (goods, terms) = tokio::try_join!(
            services.skus().get_goods(SkuIds { sku_ids: request.sku_ids.clone() }),
            services.price_terms().get_terms(request),
        )?;
        let coupon_scopes = terms.coupons.iter().flat_map(|held| &held.coupon).map(|coupon| &coupon.scope);
        let needs_tree = terms
            .offers
            .iter()
            .map(|offer| &offer.scope)
            .chain(coupon_scopes)
            .flatten()
            .any(Scope::needs_tree);
        let tree = if needs_tree {
            services.categories().list_categories(Empty {}).await?.items
        } else {
            Vec::new()
        };
        let goods = goods.items.into_iter().map(|goods| (goods.sku_id, goods)).collect();
        Ok((goods, Circumstances { terms, tree, ..Circumstances::default() }))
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
