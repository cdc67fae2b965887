//! The home page (首页): what staff chose, and what is new and on sale.

use contracts::*;
use kernel::{Result, validate};
use store::params;

use crate::{PromotionService, rules};

/// Below every id that is made.
const ROW: i64 = 1;
const NEW_PRODUCTS: i64 = 8;

#[async_trait]
impl HomePage for PromotionService {
    async fn get_home(&self, _: Empty) -> Result<Home> {
        let (services, content) = (&self.context.services, self.get_home_content(Empty {}).await?);
        let (categories, newest, recommended, mut sales) = tokio::try_join!(
            services.categories().list_categories(Empty {}),
            services
                .catalogue()
                .list_products(ProductQuery { limit: Some(NEW_PRODUCTS), ..Default::default() }),
            services.catalogue().get_product_summaries(ProductIds { product_ids: content.recommended_ids }),
            self.list_current_flash_sales(Empty {}),
        )?;
        sales.items.retain(|sale| sale.starts_at <= self.context.clock.now());
        Ok(Home {
            banners: content.banners,
            categories: categories.items,
            new_products: newest.items,
            recommended_products: recommended.items,
            flash_sales: sales.items,
        })
    }

    async fn get_home_content(&self, _: Empty) -> Result<HomeContent> {
        let stored =
            self.context.store.optional("SELECT content FROM promotion_rules WHERE id = $1", params![ROW]);
        Ok(stored.await?.map(|(content,)| content).unwrap_or_default())
    }

    async fn save_home_content(&self, mut content: HomeContent) -> Result<HomeContent> {
        validate::at_most(("banners", "轮播图"), content.banners.len(), 10)?;
        validate::at_most(("recommended products", "推荐商品"), content.recommended_ids.len(), 48)?;
        for banner in &mut content.banners {
            *banner = self.validated(Card { coupon_id: None, ..banner.clone() }).await?;
        }
        self.context
            .write(move |tx| async move {
                rules::put(&tx, ROW, "home", (None, None), &content).await.map(|()| content)
            })
            .await
    }
}
