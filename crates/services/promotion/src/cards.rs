//! Post-purchase cards (投放卡片). An order's first evaluation is frozen, so a buyer always sees the same.

use bus::Change;
use contracts::*;
use kernel::{Result, refusal, refuse, validate};
use store::{Json, params};

use crate::{
    PromotionService,
    conditions::Purchase,
    coupons,
    rules::{self, Rule},
};

impl Rule for Campaign {
    const KIND: &str = "campaign";

    fn id(&mut self) -> &mut i64 {
        &mut self.id
    }

    fn window(&self) -> (Option<i64>, Option<i64>) {
        (self.starts_at, self.ends_at)
    }
}

#[async_trait]
impl Cards for PromotionService {
    async fn save_campaign(&self, mut campaign: Campaign) -> Result<Campaign> {
        let conditions = campaign.conditions.get_or_insert_default();
        conditions.regions = rules::regions(&conditions.regions)?;
        conditions.scope.iter().try_for_each(Scope::check)?;
        validate::at_most(("levels", "会员等级"), conditions.level_ids.len(), 100)?;
        let (name, card) =
            (rules::name(&campaign.name)?, self.validated(campaign.card.unwrap_or_default()).await?);
        self.save(Campaign { name, card: Some(card), views: 0, clicks: 0, ..campaign }).await
    }

    async fn delete_campaign(&self, campaign: Ref) -> Result<Empty> {
        self.delete::<Campaign>(campaign).await
    }

    async fn list_campaigns(&self, _: Empty) -> Result<CampaignList> {
        let mut items: Vec<Campaign> = rules::all(&self.context.store).await?;
        let ids: Vec<_> = items.iter().map(|campaign| campaign.id).collect();
        let sql = "SELECT campaign_id, views, clicks FROM promotion_card_counts WHERE campaign_id = ANY($1)";
        for (id, views, clicks) in self.context.store.all::<(i64, _, _)>(sql, params![ids]).await? {
            items
                .iter_mut()
                .filter(|item| item.id == id)
                .for_each(|item| (item.views, item.clicks) = (views, clicks));
        }
        Ok(CampaignList { items })
    }

    async fn get_cards(&self, request: OrderRef) -> Result<OrderCardList> {
        let order = self.context.services.orders().get_order(request).await?;
        let (order_no, member_id) = (order.order_no, order.member_id);
        if order.paid_at.is_none() {
            refuse!(InvalidTransition, "Cards come after payment.", "订单支付后才有推荐卡片。");
        }
        let frozen = "SELECT cards FROM promotion_order_cards WHERE order_no = $1";
        if let Some(items) = self.context.store.optional(frozen, params![order_no]).await? {
            return Ok(OrderCardList { items });
        }
        let cards = self.evaluate(order).await?;
        self.context
            .write(move |tx| async move {
                let sql = "INSERT INTO promotion_order_cards (order_no, member_id, cards) VALUES ($1, $2, $3)
                           ON CONFLICT DO NOTHING";
                if tx.changed(sql, params![order_no, member_id, Json(&cards)]).await? {
                    count(&tx, cards.iter().map(|card| card.campaign_id).collect(), 1, 0).await?;
                }
                Ok(OrderCardList { items: tx.one(frozen, params![order_no]).await? })
            })
            .await
    }

    async fn click_card(
        &self,
        CardClick { order_no, member_id, campaign_id }: CardClick,
    ) -> Result<OrderCard> {
        self.context
            .write(move |tx| async move {
                let sql = "SELECT cards FROM promotion_order_cards
                           WHERE order_no = $1 AND member_id = $2 FOR UPDATE";
                let mut cards: Vec<OrderCard> =
                    tx.optional(sql, params![order_no, member_id]).await?.unwrap_or_default();
                let position = cards.iter().position(|card| card.campaign_id == campaign_id);
                let position = position.ok_or_else(|| {
                    refusal!(NotFound, "The order has no such card.", "该订单没有这张卡片。")
                })?;
                if !std::mem::replace(&mut cards[position].clicked, true) {
                    let sql = "UPDATE promotion_order_cards SET cards = $2 WHERE order_no = $1";
                    tx.run(sql, params![order_no, Json(&cards)]).await?;
                    count(&tx, vec![campaign_id], 0, 1).await?;
                }
                Ok(cards.swap_remove(position))
            })
            .await
    }
}

impl PromotionService {
    async fn evaluate(&self, order: Order) -> Result<Vec<OrderCard>> {
        let mut campaigns: Vec<Campaign> =
            rules::in_force(&self.context.store, self.context.clock.now()).await?;
        if campaigns.is_empty() {
            return Ok(Vec::new());
        }
        let (services, member) = (&self.context.services, MemberRef { member_id: order.member_id });
        let (standing, first, tree, settings) = tokio::try_join!(
            services.points().get_standing(member),
            services.orders().get_first_paid_order(member),
            services.categories().list_categories(Empty {}),
            services.settings(),
        )?;
        let purchase = Purchase { is_first: first.id == order.order_no, order, standing, tree: tree.items };
        campaigns.retain(|campaign| campaign.conditions.iter().all(|conditions| purchase.meets(conditions)));
        campaigns.sort_by_key(|campaign| std::cmp::Reverse(campaign.priority));
        let card =
            |campaign: Campaign| OrderCard { campaign_id: campaign.id, card: campaign.card, clicked: false };
        Ok(campaigns.into_iter().take(settings.most_cards as usize).map(card).collect())
    }

    pub(crate) async fn validated(&self, card: Card) -> Result<Card> {
        let link = validate::line(("link", "链接"), &card.link, 500)?;
        let is_path = link.starts_with('/') && !link.starts_with("//") && !link.contains('\\');
        if !(link.is_empty() || is_path || link.starts_with("https://")) {
            refuse!(InvalidInput, "A link must begin with / or https://.", "链接必须以 / 或 https:// 开头。");
        }
        if let Some(id) = card.coupon_id {
            coupons::load(&self.context.store, id).await?;
        }
        if let Some(id) = card.image_id {
            self.context.services.images().get_image(Ref { id }).await?;
        }
        Ok(Card {
            title: validate::required(("title", "标题"), &card.title, 100)?,
            text: validate::paragraphs(("text", "正文"), &card.text, 500)?,
            button: validate::line(("button", "按钮文字"), &card.button, 40)?,
            link,
            ..card
        })
    }
}

async fn count(tx: &Change, mut campaign_ids: Vec<i64>, views: i64, clicks: i64) -> Result<()> {
    campaign_ids.sort_unstable();
    for campaign_id in campaign_ids {
        tx.run(
            "INSERT INTO promotion_card_counts AS c (campaign_id, views, clicks) VALUES ($1, $2, $3)
             ON CONFLICT (campaign_id) DO UPDATE SET views = c.views + $2, clicks = c.clicks + $3",
            params![campaign_id, views, clicks],
        )
        .await?;
    }
    Ok(())
}
