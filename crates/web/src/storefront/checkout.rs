//! Confirming and placing an order.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/checkout", get(confirm).post(submit)).route("/checkout/address", post(add_address))
}

async fn confirm(page: Page) -> Shown {
    let (services, member) = (page.services(), MemberRef { member_id: page.me()?.id });
    let cart = services.checkout().get_cart(member).await?;
    let line_ids: Vec<_> =
        cart.items.iter().filter(|line| line.goods.is_some()).map(|line| line.id).collect();
    if line_ids.is_empty() {
        return page.go("/cart");
    }
    let addresses = services.addresses().list_addresses(member).await?.items;
    let chosen =
        addresses.iter().find(|address| Some(address.id) == page.input.id("address")).or(addresses.first());
    let address_id = chosen.map_or(0, |address| address.id);
    let basket = Basket {
        member_id: member.member_id,
        address_id,
        cart_item_ids: line_ids.clone(),
        ..Basket::default()
    };
    let quote = match chosen {
        None => None,
        Some(_) => match services.checkout().preview(basket).await {
            Err(refusal) if refusal.is_refusal() => {
                return page.go_saying("/cart", refusal.message().clone());
            }
            quote => Some(quote?),
        },
    };
    // After a refusal the key stays, in case the order was placed after all.
    let key = page.typed("key", hex::encode(rand::random::<[u8; 16]>()));
    render!(
        page,
        "storefront/checkout.html",
        addresses: Vec<Address>,
        address_id: i64,
        line_ids: Vec<i64>,
        quote: Option<Quote>,
        key: String,
    )
}

async fn add_address(page: Page) -> Shown {
    let change =
        AddressChange { member_id: page.me()?.id, address_id: None, address: Some(page.input.address()) };
    page.go(&format!("/checkout?address={}", page.services().addresses().save_address(change).await?.id))
}

async fn submit(page: Page) -> Shown {
    let basket = Basket {
        idempotency_key: page.input.text("key"),
        address_id: page.input.id("address_id").unwrap_or_default(),
        cart_item_ids: page.input.ids("line"),
        note: page.input.text("note"),
        expected_payable: page.input.id("payable"),
        ..Basket::default()
    };
    page.go(&format!("/orders/{}", page.shop.submit(page.me()?, basket).await?.order_no))
}
