//! The shop that is measured, and what one shopper does in it.

use std::collections::HashMap;

use contracts::{Directory, ProductRef, Service};
use futures_util::{StreamExt, stream};
use rand::seq::IndexedRandom;
use testkit::{CLUSTER_SECRET, Fields, Member, Shop, Surfer, json, with};

const PRODUCTS: i64 = 1_000;
const PLENTY: i64 = 1_000_000_000;

const FLASH_PRICE: i64 = 500;
const COUPON: i64 = 200;
const POINTS: i64 = 50;

#[derive(Clone, Copy, Debug)]
pub enum Loop {
    Browse,
    Page,
    Grpc,
    Purchase,
    Checkout,
    Hot,
    Flash,
    Discounted,
    Refund,
}

pub struct Item {
    pub product_id: String,
    pub sku_id: String,
    pub price: i64,
}

pub struct Fixture {
    pub members: Vec<Member>,
    pub items: Vec<Item>,
    in_flash_sale: Item,
    coupon: String,
    /// Each member, logged in to the pages.
    surfers: HashMap<String, Surfer>,
    /// The product service of a split shop.
    over_grpc: Directory,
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
        let in_flash_sale = Item { price: FLASH_PRICE, ..item(PRODUCTS).await };
        shop.flash_sale(&in_flash_sale.sku_id, FLASH_PRICE, PLENTY, PLENTY).await;
        let members = shop.members(shoppers).await;
        let mut surfers = HashMap::new();
        for member in &members {
            shop.give_points(member, PLENTY).await;
            surfers.insert(member.id.clone(), shop.surfer_as("/login", &member.login).await);
        }
        let coupon = shop.coupon(json!({"amount": COUPON})).await;
        Self { members, items, in_flash_sale, coupon, surfers, over_grpc: over_grpc(shop) }
    }
}

fn over_grpc(shop: &Shop) -> Directory {
    let (services, cluster) =
        (Directory::default(), rpc::Cluster { secret: CLUSTER_SECRET.into(), sandbox: None });
    for url in shop.with_access(&[]).iter().filter_map(|arg| arg.strip_prefix("--remote=product=")) {
        let client = rpc::Client::new(&[url], &cluster, None).unwrap();
        services.provide_remote(Service::Product, std::sync::Arc::new(client));
    }
    services
}

impl Loop {
    pub fn pays_an_order(self) -> bool {
        !matches!(self, Self::Browse | Self::Page | Self::Grpc)
    }

    pub async fn once(self, shop: &Shop, fixture: &Fixture, member: &Member) {
        let pick = |count| fixture.items.sample(&mut rand::rng(), count).collect::<Vec<_>>();
        match self {
            Self::Browse => {
                let product = shop.api.get(&format!("/products/{}", pick(1)[0].product_id)).await.ok();
                assert!(product["skus"][0].number("available") > 0);
            }
            Self::Page => {
                assert!(shop.http.get(&format!("/products/{}", pick(1)[0].product_id)).await.is_ok())
            }
            Self::Grpc => {
                let product = ProductRef { id: pick(1)[0].product_id.parse().unwrap(), for_staff: false };
                assert!(
                    fixture.over_grpc.catalogue().get_product(product).await.unwrap().skus[0].available > 0
                );
            }
            Self::Checkout => purchase_in_pages(fixture.surfers[&member.id].clone(), &pick(2)).await,
            Self::Purchase => drop(purchase(member, &pick(2), None).await),
            Self::Hot => drop(purchase(member, &[&fixture.items[0]], None).await),
            Self::Flash => drop(purchase(member, &[&fixture.in_flash_sale], None).await),
            Self::Discounted => {
                drop(purchase(member, &pick(2), Some(member.claim(&fixture.coupon).await)).await)
            }
            Self::Refund => {
                let order_no = purchase(member, &pick(2), None).await;
                let case = member.after_sale(&order_no, "refund_only", &[(1, 1)]).await.ok();
                shop.send_command(&case, json!({"command": "APPROVE"})).await;
            }
        }
    }
}

/// Points are spent whenever a coupon is. Returns the order's number.
async fn purchase(member: &Member, items: &[&Item], coupon_id: Option<String>) -> String {
    let mut lines = Vec::new();
    for item in items {
        lines.push(member.add_to_cart(&item.sku_id, 1).await);
    }
    let (lines, goods): (Vec<_>, i64) =
        (lines.iter().map(String::as_str).collect(), items.iter().map(|item| item.price).sum());
    let basket = match coupon_id {
        None => member.cart_basket(&lines, goods),
        Some(id) => with(
            member.cart_basket(&lines, goods - COUPON - POINTS),
            json!({"coupon_id": id, "points": POINTS}),
        ),
    };
    let order_no = member.submit(basket).await.ok().text("order_no").to_owned();
    member.pay(&order_no).await;
    order_no
}

/// Eleven requests, since each form's answer leads to a page.
async fn purchase_in_pages(mut surfer: Surfer, items: &[&Item]) {
    for item in items {
        surfer.post("/cart", &[("sku_id", &item.sku_id), ("quantity", "1")]).await.page();
    }
    surfer.submit("/checkout", "order", &[]).await.page();
    surfer.post(&format!("{}/pay", surfer.path), &[("method", "sandbox")]).await.page();
    surfer.post(&surfer.path.clone(), &[]).await.page();
    assert!(surfer.path.ends_with("/paid"), "{}", surfer.path);
}
