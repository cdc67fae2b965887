//! What every payment method must withstand, and what only a provider at the end of a wire can do.

use stand_ins::{Call, Fault, Notice, alipay::Alipay, wechat::PLATFORM_SERIAL};

use super::{
    till::{PRICE, TOTAL, Till},
    *,
};

contract! {
    subjects: {
        sandbox: Till::sandbox().await,
        alipay: Till::alipay("alipay_page").await,
        wechat: Till::wechat().await,
    }
    cases: [
        a_lost_notification_is_made_good,
        a_repeated_notification_pays_once,
        a_wrongly_signed_notification_pays_nothing,
        a_notification_for_another_merchant_pays_nothing,
        a_notification_for_another_amount_pays_nothing,
        money_that_comes_after_closing_goes_back_once,
        a_refund_that_times_out_after_succeeding_is_made_once,
        a_refunds_own_notification_books_nothing,
        an_unsigned_error_changes_nothing,
    ]
}

contract! {
    subjects: {
        alipay_qr: Till::alipay("alipay_qr").await,
        wechat_qr: Till::wechat().await,
    }
    cases: [
        a_refused_refund_shows_why_and_can_be_retried,
        a_garbled_answer_is_asked_for_again,
    ]
}

async fn a_lost_notification_is_made_good(mut till: Till) {
    assert_eq!(till.act("payments/sync").await.ok()["status"], "unpaid");
    till.pay().await;
    till.shop.advance(MINUTE).await;
    eventually("the order", "paid", async || till.status().await).await;
    till.shop.balanced().await;
}

async fn a_repeated_notification_pays_once(till: Till) {
    till.pay().await;
    assert_eq!(join_all((0..4).map(|_| till.notify(Notice::Paid))).await, [true; 4]);
    assert!(till.notify(Notice::Paid).await);
    till.shop.balanced().await;
    assert_eq!(history(&till.shop, &till.order_no).await, ["placed", "paid"]);
    assert_eq!((till.books().await, till.member.points().await), ((TOTAL, 0), 100));
}

/// Returns the mismatches that staff see.
async fn is_turned_down(till: &Till, notice: Notice<'_>) -> Vec<Value> {
    till.present().await;
    assert!(!till.notify(notice).await);
    assert_eq!(till.status().await, "unpaid");
    till.listed("/payment-mismatches", "reason").await
}

async fn a_wrongly_signed_notification_pays_nothing(till: Till) {
    assert_eq!(is_turned_down(&till, Notice::WronglySigned).await, [""; 0]);
    // Once the order is paid nothing is asked again, so only the signature can tell these two apart.
    till.settle_by(Notice::Paid).await;
    assert!(!till.notify(Notice::WronglySigned).await);
}

async fn a_notification_for_another_merchant_pays_nothing(till: Till) {
    assert_eq!(is_turned_down(&till, Notice::OtherMerchant).await, ["other_merchant"]);
}

async fn a_notification_for_another_amount_pays_nothing(till: Till) {
    assert_eq!(is_turned_down(&till, Notice::OtherAmount).await, ["other_amount"]);
}

async fn money_that_comes_after_closing_goes_back_once(mut till: Till) {
    till.present().await;
    till.act("cancel").await.ok();
    assert_eq!(till.attempts().await, ["closed"]);
    assert!(till.stand_in.iter().all(|provider| provider.is_closed(&till.payment_no)));

    till.pay().await;
    assert!(till.notify(Notice::Paid).await);
    till.await_refunds(&["succeeded"]).await;
    assert!(till.notify(Notice::Paid).await);
    till.shop.balanced().await;
    assert_eq!((&*till.status().await, till.books().await), ("closed", (TOTAL, TOTAL)));
    assert_eq!(till.attempts().await, ["surplus"]);
}

async fn a_refund_that_times_out_after_succeeding_is_made_once(mut till: Till) {
    till.settle_by(Notice::Paid).await;
    // The sandbox has no wire, so its answer is lost on the way into the books.
    match &till.stand_in {
        Some(provider) => provider.plan(Call::Refund, &[Fault::Delayed]),
        None => till.shop.database("order").break_on("UPDATE ON order_refunds", "TRUE").await,
    }
    till.begin_refund().await;
    eventually("the provider's books", (TOTAL, PRICE), async || till.books().await).await;
    let number = till.listed("/refunds", "refund_no").await;
    if till.stand_in.is_none() {
        till.shop.database("order").mend().await;
    }
    till.await_refunds(&["succeeded"]).await;
    assert_eq!((till.books().await, till.listed("/refunds", "refund_no").await), ((TOTAL, PRICE), number));
    assert_eq!(till.member.read(&till.order_no).await["refunded"], PRICE);
}

async fn a_refunds_own_notification_books_nothing(mut till: Till) {
    till.settle_by(Notice::Paid).await;
    for refunds in 1..=2 {
        till.begin_refund().await;
        till.await_refunds(&vec!["succeeded"; refunds]).await;
        let before = till.member.read(&till.order_no).await;
        assert!(till.notify(Notice::Refunded).await);
        assert_eq!(till.member.read(&till.order_no).await, before);
        assert_eq!(till.books().await, (TOTAL, PRICE * refunds as i64));
    }
    assert_eq!(till.attempts().await, ["succeeded"]);
    assert_eq!(till.listed("/payment-mismatches", "reason").await, [""; 0]);
    till.shop.balanced().await;
}

/// The error says that there is no such trade. Believing it would close an order that was paid.
async fn an_unsigned_error_changes_nothing(till: Till) {
    match &till.stand_in {
        Some(provider) => provider.plan(Call::Query, &[Fault::GatewayError; 99]),
        None => till.shop.database("order").break_on("UPDATE ON sandbox_trades", "NEW.closed").await,
    }
    till.act("cancel").await.refused(503, "unavailable");
    assert_eq!(till.attempts().await, ["pending"]);

    till.pay().await;
    till.stand_in.iter().for_each(|provider| provider.plan(Call::Query, &[]));
    assert_eq!(till.act("payments/sync").await.ok()["status"], "paid");
}

async fn a_refused_refund_shows_why_and_can_be_retried(mut till: Till) {
    till.settle_by(Notice::Paid).await;
    till.provider().lack_funds(true);
    till.begin_refund().await;
    till.await_refunds(&["failed"]).await;
    let failed = till.shop.staff.items("/refunds").await.remove(0);
    assert!(failed.text("failure").contains("余额不足"), "{failed}");

    till.provider().lack_funds(false);
    till.shop.staff.post(&format!("/refunds/{}/retry", failed.text("id")), json!({})).await.ok();
    till.await_refunds(&["succeeded"]).await;
    assert_eq!(till.books().await, (TOTAL, PRICE));
}

async fn a_garbled_answer_is_asked_for_again(till: Till) {
    let (provider, path) = (till.provider(), format!("/orders/{}/payments", till.order_no));
    let method = json!({"method": till.listed(&path, "method").await[0]});
    provider.plan(Call::Create, &[Fault::Lost, Fault::Garbled, Fault::Garbled]);
    till.member.post(&path, method.clone()).await.refused(503, "unavailable");
    let prepared = till.member.post(&path, method).await.ok();
    provider.present(&prepared).await;
    provider.pay(prepared.text("payment_no"));
    provider.plan(Call::Query, &[Fault::Garbled]);
    assert!(provider.notify(prepared.text("payment_no"), Notice::Paid).await);
    assert_eq!(till.status().await, "paid");
}

#[tokio::test]
async fn a_genuine_notification_pays_nothing_until_the_provider_confirms_it() {
    let till = Till::alipay("alipay_wap").await;
    assert_eq!(is_turned_down(&till, Notice::Paid).await, [""; 0]);
    till.settle_by(Notice::Paid).await;
}

#[tokio::test]
async fn an_alipay_cashier_that_nobody_opened_is_watched_after_its_order_closes() {
    let certified = Alipay { in_certificate_mode: true, ..Default::default() };
    let mut till = Till::at(certified.start().await, "alipay_page").await;
    till.act("cancel").await.ok();
    assert_eq!(till.attempts().await, ["pending"]);
    till.pay().await;
    till.await_refunds(&["succeeded"]).await;
    assert_eq!(till.books().await, (TOTAL, TOTAL));
}

#[tokio::test]
async fn wechat_may_sign_with_either_key_but_not_long_ago() {
    let till = Till::wechat().await;
    till.settle_by(Notice::PaidWith(&[("wechatpay-serial", PLATFORM_SERIAL)])).await;
    assert!(till.notify(Notice::Paid).await);
    for header in [("wechatpay-timestamp", "1700000000"), ("wechatpay-serial", "PUB_KEY_ID_1")] {
        assert!(!till.notify(Notice::PaidWith(&[header])).await, "{header:?}");
    }
    assert!(!till.provider().notify_altered(&till.payment_no, Notice::Paid, |body| body + " ").await);
}

#[tokio::test]
async fn a_wechat_merchant_without_the_public_key_uses_the_platform_certificate() {
    let stand_in = stand_ins::wechat::start().await;
    let stand_in = stand_in.with_option("wechat-public-key", "").with_option("wechat-public-key-id", "");
    let till = Till::at(stand_in, "wechat_native").await;
    till.settle_by(Notice::PaidWith(&[("wechatpay-serial", PLATFORM_SERIAL)])).await;
}
