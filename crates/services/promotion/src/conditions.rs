//! Whether a campaign's card is for an order.

use contracts::*;

pub(crate) struct Purchase {
    pub order: Order,
    pub standing: Standing,
    pub is_first: bool,
    pub tree: Vec<Category>,
}

impl Purchase {
    pub fn meets(&self, conditions: &CardConditions) -> bool {
        let Self { order, standing, .. } = self;
        let in_scope =
            |line: &&OrderLine| conditions.scope.as_ref().is_none_or(|scope| scope.covers(line, &self.tree));
        let units: i64 = order.lines.iter().filter(in_scope).map(|line| line.quantity).sum();
        let had_flash_price = order.lines.iter().any(|line| line.flash_sale_id.is_some());
        let province = order.receiver.as_ref().map_or("", |receiver| &receiver.province);
        let has_level = |id: &i64| standing.level.as_ref().is_some_and(|level| level.id == *id);
        conditions.min_paid.is_none_or(|least| order.payable >= least)
            && conditions.max_paid.is_none_or(|most| order.payable <= most)
            && units >= conditions.min_quantity().max(1)
            && conditions.flash_sale.is_none_or(|wanted| wanted == had_flash_price)
            && (conditions.regions.is_empty() || is_in_regions(province, &conditions.regions))
            && (conditions.level_ids.is_empty() || conditions.level_ids.iter().any(has_level))
            && conditions.min_points.is_none_or(|least| standing.points >= least)
            && conditions.first_order.is_none_or(|wanted| wanted == self.is_first)
    }
}
