//! The shop that is measured, and what one shopper does in it.

use futures_util::{StreamExt, stream};
use rand::seq::IndexedRandom;
use testkit::{Fields, Member, Shop, json};

const PRODUCTS: i64 = 1_000;
const PLENTY: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Workload {
    /// Read a random product
    Browse,
    /// Two cart adds, submit, prepare, pay
    Purchase,
    /// Everyone buys one unit of the same SKU
    Hot,
}

pub struct Item {
    product_id: String,
    sku_id: String,
    price: i64,
}

pub struct Fixture {
    pub members: Vec<Member>,
    items: Vec<Item>,
}

impl Fixture {
    pub async fn seed(shop: &Shop, shoppers: usize) -> Self {
        let item = async |number| {
            let price = 1_000 + 10 * number;
            let product = json!({
                "name": format!("Product {number}"),
                "description": "Some words about what this is and how it was made. ".repeat(5),
                "skus": [{"code": format!("item-{number}"), "price": price, "stock": PLENTY}],
            });
            let product = shop.staff.post("/products", product).await.ok();
            Item {
                product_id: product.text("id").into(),
                sku_id: product["skus"][0].text("id").into(),
                price,
            }
        };
        let items = stream::iter(0..PRODUCTS).map(item).buffered(16).collect().await;
        Self { members: shop.members(shoppers).await, items }
    }
}

impl Workload {
    pub fn pays_an_order(self) -> bool {
        !matches!(self, Self::Browse)
    }

    pub async fn once(self, shop: &Shop, fixture: &Fixture, member: &Member) {
        let pick = |count| fixture.items.sample(&mut rand::rng(), count).collect::<Vec<_>>();
        match self {
            Self::Browse => {
                let product = shop.api.get(&format!("/products/{}", pick(1)[0].product_id)).await.ok();
                assert!(product["skus"][0].number("available") > 0);
            }
            Self::Purchase => purchase(member, &pick(2)).await,
            Self::Hot => purchase(member, &[&fixture.items[0]]).await,
        }
    }
}

async fn purchase(member: &Member, items: &[&Item]) {
    let mut lines = Vec::new();
    for item in items {
        lines.push(member.add_to_cart(&item.sku_id, 1).await);
    }
    let lines: Vec<_> = lines.iter().map(String::as_str).collect();
    let order =
        member.submit(member.cart_basket(&lines, items.iter().map(|item| item.price).sum())).await.ok();
    member.pay(order.text("order_no")).await;
}
