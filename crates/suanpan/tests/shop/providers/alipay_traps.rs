//! Mistakes that other Alipay clients have been reported to make.

use stand_ins::{
    Call, Notice,
    alipay::{Alipay, certificate_number, signed_form},
    keys::{MERCHANT, PROVIDER},
};
use url::Url;

use super::{start_up::complaint, till::Till, *};

async fn till() -> Till {
    Till::alipay("alipay_page").await
}

/// The buyer's browser comes back from the cashier, with Alipay's signed fields and then `more`.
async fn come_back(till: &Till, more: &str) {
    let cashier = Url::parse(till.prepared.text("redirect_url")).unwrap();
    let back = Url::parse(&cashier.query_pairs().find(|(name, _)| name == "return_url").unwrap().1).unwrap();
    let fields = [
        ("method", "alipay.trade.page.pay.return"),
        ("out_trade_no", &till.payment_no),
        ("charset", "utf-8"),
    ];
    let query = signed_form(&fields, &PROVIDER);
    let session = till
        .shop
        .api
        .post("/auth/login", json!({"login": till.member.login, "password": PASSWORD}))
        .await
        .ok();
    let browser = till.shop.http.with_header("cookie", &format!("member_token={}", session.text("token")));
    let reply = browser.get(&format!("{}?{query}{more}", back.path())).await;
    assert!((200..400).contains(&reply.status), "{reply:?}");
}

#[tokio::test]
async fn the_applications_own_public_key_is_refused_as_alipays() {
    let alipay = Alipay::default().start().await.with_option("alipay-public-key", &MERCHANT.public_key());
    assert!(complaint(&alipay).contains("--alipay-public-key is the shop's own public key"));
}

#[tokio::test]
async fn quotes_in_the_fund_bill_list_stay_as_they_came() {
    let bills = r#"[{"amount":"100.10","fundChannel":"ALIPAYACCOUNT"}]"#;
    till().await.settle_by(Notice::PaidWith(&[("fund_bill_list", bills), ("body", "&quot;<b>")])).await;
}

#[tokio::test]
async fn values_are_decoded_once() {
    till().await.settle_by(Notice::PaidWith(&[("subject", "100% 50%25 %E4%B8%AD a+b=c&d")])).await;
}

/// The stand-in fails the test on any request without it.
#[tokio::test]
async fn the_charset_is_in_the_address_of_a_post_too() {
    let till = till().await;
    assert!(till.prepared.text("redirect_url").contains("&charset=utf-8&"));
    till.settle_by(Notice::Paid).await;
    assert_ne!(till.provider().count(Call::Query), 0);
}

#[tokio::test]
async fn gbk_is_verified_as_the_bytes_that_came() {
    let till =
        Till::at(Alipay { answers_in_gbk: true, ..Default::default() }.start().await, "alipay_qr").await;
    assert_eq!(till.act("payments/sync").await.ok()["status"], "unpaid");
    till.settle_by(Notice::PaidWith(&[("charset", "GBK"), ("subject", "龙井茶")])).await;
}

#[tokio::test]
async fn a_key_that_a_router_adds_does_not_spoil_the_return() {
    let till = till().await;
    come_back(&till, "&s=/orders/paid").await;
    assert_eq!(till.status().await, "unpaid");
    till.pay().await;
    come_back(&till, "&s=/orders/paid").await;
    assert_eq!(till.status().await, "paid");
}

#[tokio::test]
async fn every_field_that_came_is_verified() {
    let till = till().await;
    till.settle_by(Notice::PaidWith(&[("a_field_of_tomorrow", "1"), ("body", "")])).await;
    let alterations: [fn(String) -> String; 2] = [|body| body + "&unsigned=1", |body| body + "&version=1.0"];
    for alter in alterations {
        assert!(!till.provider().notify_altered(&till.payment_no, Notice::Paid, alter).await);
    }
}

#[tokio::test]
async fn in_certificate_mode_the_certificates_number_may_be_signed_or_not() {
    let alipay = Alipay { in_certificate_mode: true, ..Default::default() }.start().await;
    let (till, number) = (Till::at(alipay, "alipay_page").await, certificate_number(&PROVIDER));
    till.pay().await;
    come_back(&till, &format!("&alipay_cert_sn={number}")).await;
    assert_eq!(till.status().await, "paid");

    assert!(till.notify(Notice::PaidWith(&[("alipay_cert_sn", &number)])).await);
    let unsigned = |body| format!("{body}&alipay_cert_sn={}", certificate_number(&PROVIDER));
    assert!(till.provider().notify_altered(&till.payment_no, Notice::Paid, unsigned).await);
}
