//! From choosing a method to the page that says thank you, and the sandbox provider's cashier.

use axum::response::IntoResponse;
use kernel::OrInternal;
use qrcode::{QrCode, render::svg};

use super::orders::mine;
use crate::prelude::*;

pub(super) fn routes(sandbox: bool) -> Routes {
    let to_the_order = async |page: Page, Key(order_no): Key| page.go(&format!("/orders/{order_no}"));
    let routes = Routes::new()
        .route("/orders/{order_no}/pay", post(pay).get(to_the_order))
        .route("/orders/{order_no}/status", get(status))
        .route("/orders/{order_no}/paid", both(paid))
        .route("/orders/{order_no}/cards/{campaign_id}", get(follow_card));
    if sandbox { routes.route("/sandbox/cashier/{payment_no}", both(cashier)) } else { routes }
}

async fn pay(page: Page, Key(order_no): Key) -> Shown {
    let (services, method) = (page.services(), page.input().text("method"));
    let prepared = services
        .payments()
        .prepare_payment(NewPayment { order_no, member_id: page.me()?.id, method: method.clone() })
        .await?;
    let Some(text) = &prepared.qr_code else { return page.go(prepared.redirect_url()) };
    let picture = QrCode::new(text).or_internal()?.render::<svg::Color>().min_dimensions(240, 240).build();
    let picture = picture[picture.find("<svg").unwrap_or(0)..].to_owned();
    let order = services.orders().get_order(mine(&page, order_no)?).await?;
    render!(page, "storefront/scan.html", order: Order, method: String, picture: String)
}

/// For the page with the QR code to watch.
async fn status(page: Page, Key(order_no): Key) -> Shown {
    Ok(page.services().orders().get_order(mine(&page, order_no)?).await?.status().name().into_response())
}

/// Coming back from a cashier proves nothing. It only makes us ask the provider.
async fn paid(page: Page, Key(order_no): Key) -> Shown {
    let (services, request) = (page.services(), mine(&page, order_no)?);
    if let Some(campaign_id) = page.pressed("claim") {
        let clicked = services
            .cards()
            .click_card(CardClick { order_no, member_id: request.member_id, campaign_id })
            .await?;
        return super::promotions::claim(&page, clicked.card.unwrap_or_default().coupon_id()).await;
    }
    let order = services.payments().sync_payments(request.clone()).await?;
    if order.paid_at.is_none() {
        return page.go_warning(
            &format!("/orders/{order_no}"),
            text!("No payment has arrived for this order.", "该订单尚未收到付款。"),
        );
    }
    // The buyer is thanked even if the cards cannot be had.
    let cards = services.cards().get_cards(request).await.unwrap_or_default().items;
    let with_action = |OrderCard { campaign_id, card, .. }| {
        let card = card?;
        let words = if card.button.is_empty() {
            Phrase::from(("Have a look", "去看看"))
        } else {
            (&card.button).into()
        };
        let follow = link(format!("/orders/{order_no}/cards/{campaign_id}"), words)
            .class("button")
            .when(!card.link.is_empty());
        let claim = button("claim", campaign_id, ("Claim the coupon", "领取优惠券"))
            .class("primary")
            .when(card.coupon_id.is_some());
        Some((card, claim + follow))
    };
    let cards: Vec<_> = cards.into_iter().filter_map(with_action).collect();
    render!(page, "storefront/paid.html", order: Order, cards: Vec<(Card, Cell)>)
}

async fn follow_card(page: Page, Key((order_no, campaign_id)): Key<(i64, i64)>) -> Shown {
    let clicked = page
        .services()
        .cards()
        .click_card(CardClick { order_no, member_id: page.me()?.id, campaign_id })
        .await?;
    page.go(&clicked.card.map(|card| card.link).filter(|link| !link.is_empty()).unwrap_or("/".into()))
}

async fn cashier(page: Page, Key(payment_no): Key) -> Shown {
    let sandbox = page.services().sandbox();
    if page.form.is_some() {
        return page.go(&sandbox
            .pay_in_sandbox(SandboxPayment { payment_no, ..Default::default() })
            .await?
            .return_url);
    }
    let trade = sandbox.get_sandbox_trade(PaymentRef { payment_no }).await?;
    render!(page, "storefront/cashier.html", trade: SandboxTrade, payment_no: i64)
}
