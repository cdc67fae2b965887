//! Confirming and placing an order. Every choice is in the address of the page, so it needs no script.

use kernel::{Code, Result};

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/checkout", both(checkout))
}

/// The basket that the query string describes, without its lines from the cart.
fn basket(page: &Page, member_id: i64) -> Result<Basket> {
    let (query, mut basket) = (&page.query, Basket { member_id, ..Basket::default() });
    if let Some(sku_id) = query.id("sku") {
        basket.items.push(Units { sku_id, quantity: query.quantity()? });
    }
    Ok(Basket { coupon_id: query.id("coupon"), points: query.id("points").unwrap_or(0).max(0), ..basket })
}

async fn checkout(page: Page) -> Shown {
    let (services, member) = (page.services(), page.me()?);
    let (mut basket, who) = (basket(&page, member.id)?, MemberRef { member_id: member.id });
    if let Some(form) = page.form.as_ref().filter(|form| form.given("_form") == Some("order")) {
        (basket.idempotency_key, basket.note, basket.cart_item_ids) =
            (form.text("key"), form.text("note"), form.ids("line"));
        (basket.address_id, basket.expected_payable) =
            (form.id("address_id").unwrap_or_default(), form.id("payable"));
        let order = page.shop.submit(member, basket).await?;
        return page.go(&format!(
            "/orders/{}{}",
            order.order_no,
            if order.paid_at.is_some() { "/paid" } else { "" }
        ));
    }

    let addresses = services.addresses().list_addresses(who).await?.items;
    let (mut new, mut form) = (Address::default(), Form::new(&page, "address", ("Save address", "保存地址")));
    form.address(&mut new);
    if form.is_sent()? {
        let saved = services
            .addresses()
            .save_address(AddressChange { member_id: member.id, address_id: None, address: Some(new) })
            .await?;
        return page.go(&format!("/checkout{}", page.link("address", saved.id)));
    }
    let form = if addresses.is_empty() {
        form.titled(("Deliver to", "收货地址"))
    } else {
        form.folded(("New address", "新增地址"))
    };

    if basket.items.is_empty() {
        let cart = services.checkout().get_cart(who).await?;
        basket.cart_item_ids =
            cart.items.iter().filter(|line| line.goods.is_some()).map(|line| line.id).collect();
        if basket.cart_item_ids.is_empty() {
            return page.go("/cart");
        }
    }
    let chosen =
        addresses.iter().find(|address| Some(address.id) == page.query.id("address")).or(addresses.first());
    basket.address_id = chosen.map_or(0, |address| address.id);
    let quote = match chosen {
        None => None,
        Some(_) => match services.checkout().preview(basket.clone()).await {
            Err(refusal) if refusal.is_refusal() => {
                return page.go_warning(&without_the_cause(&page, &refusal), refusal.message().clone());
            }
            quote => Some(quote?),
        },
    };
    // After a refusal the key stays, in case the order was placed after all.
    let (key, form) = (page.typed("key", hex::encode(rand::random::<[u8; 16]>())), form.html(&page).0);
    render!(
        page,
        "storefront/checkout.html",
        addresses: Vec<Address>,
        form: String,
        basket: Basket,
        quote: Option<Quote>,
        key: String,
    )
}

fn without_the_cause(page: &Page, refusal: &kernel::Error) -> String {
    let choice = match refusal.code() {
        Code::CouponUnavailable | Code::NotFound => "coupon",
        Code::InsufficientPoints | Code::InvalidInput => "points",
        _ => "",
    };
    page.query.given(choice).map_or("/cart".into(), |_| format!("/checkout{}", page.link(choice, "")))
}
