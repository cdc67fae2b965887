//! Automatic offers (阶梯价, 满减) and freight templates (运费模板).

use contracts::*;
use kernel::{Result, limits, refuse, validate};

use crate::{
    PromotionService,
    rules::{self, Rule},
};

impl Rule for Offer {
    const KIND: &str = "offer";

    fn id(&mut self) -> &mut i64 {
        &mut self.id
    }

    fn window(&self) -> (Option<i64>, Option<i64>) {
        (self.starts_at, self.ends_at)
    }
}

impl Rule for FreightTemplate {
    const KIND: &str = "freight template";

    fn id(&mut self) -> &mut i64 {
        &mut self.id
    }

    fn check_beside(&self, other: &Self) -> Result<()> {
        let name = &other.name;
        if self.regions.is_empty() && other.regions.is_empty() {
            refuse!(
                AlreadyExists,
                "“{name}” already covers all other regions.",
                "“{name}”已适用于其他所有地区。"
            );
        }
        if let Some(region) = self.regions.iter().find(|region| is_in_regions(region, &other.regions)) {
            refuse!(AlreadyExists, "“{name}” already covers {region}.", "“{name}”已包含{region}。");
        }
        Ok(())
    }
}

#[async_trait]
impl Offers for PromotionService {
    async fn save_offer(&self, mut offer: Offer) -> Result<Offer> {
        offer.name = rules::name(&offer.name)?;
        offer.scope.iter().try_for_each(Scope::check)?;
        validate::within(("number of tiers", "档位数"), offer.tiers.len() as i64, 1..=20)?;
        for Tier { from, off } in &offer.tiers {
            validate::within(("tier's threshold", "门槛"), *from, 1..=limits::AMOUNT)?;
            match offer.kind() {
                OfferKind::Ladder => validate::within(("percentage off", "折扣百分比"), *off, 1..=100)?,
                OfferKind::SpendAndSave => validate::within(("amount off", "减免金额"), *off, 1..=*from)?,
            };
        }
        offer.tiers.sort_by_key(|tier| tier.from);
        if !offer.tiers.is_sorted_by(|lower, higher| lower.from < higher.from && lower.off < higher.off) {
            refuse!(
                InvalidInput,
                "Each tier must ask more and give more than the last.",
                "档位的门槛和优惠都必须逐级递增。"
            );
        }
        self.save(offer).await
    }

    async fn delete_offer(&self, offer: Ref) -> Result<Empty> {
        self.delete::<Offer>(offer).await
    }

    async fn list_offers(&self, _: Empty) -> Result<OfferList> {
        Ok(OfferList { items: rules::all(&self.context.store).await? })
    }

    async fn save_freight_template(&self, template: FreightTemplate) -> Result<FreightTemplate> {
        validate::within(("first size", "首件或首重"), template.first_size, 1..=limits::STOCK)?;
        validate::within(("step size", "续件或续重"), template.step_size, 1..=limits::STOCK)?;
        validate::amount(("first fee", "首费"), template.first_fee)?;
        validate::amount(("step fee", "续费"), template.step_fee)?;
        validate::amount(("free-shipping threshold", "包邮门槛"), template.free_from())?;
        let (name, regions) = (rules::name(&template.name)?, rules::regions(&template.regions)?);
        self.save(FreightTemplate { name, regions, ..template }).await
    }

    async fn delete_freight_template(&self, template: Ref) -> Result<Empty> {
        self.delete::<FreightTemplate>(template).await
    }

    async fn list_freight_templates(&self, _: Empty) -> Result<FreightTemplateList> {
        Ok(FreightTemplateList { items: rules::all(&self.context.store).await? })
    }
}
