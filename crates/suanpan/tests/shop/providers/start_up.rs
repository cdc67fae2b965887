//! Credentials are checked before anything starts, and only what is set up is offered.

use stand_ins::{
    StandIn,
    alipay::Alipay,
    jd,
    keys::{MERCHANT, PROVIDER, bare},
    sf::Sf,
    sto::Sto,
    wechat,
};

use super::*;

/// Why a shop with these options does not start. Its port is the stand-in's, so it ends even if they pass.
pub fn complaint<Books>(stand_in: &StandIn<Books>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let own = [
        "serve".into(),
        "--sandbox".into(),
        format!("--data={}", folder.path().display()),
        format!("--listen={}", stand_in.origin.trim_start_matches("http://")),
        format!("--public-url={}", stand_in.origin),
    ];
    let (code, output) = run(&[&own[..], &stand_in.args].concat());
    assert_ne!(code, 0, "{output}");
    output
}

#[track_caller]
fn is_named<Books>(stand_in: &StandIn<Books>, (option, value, advice): (&str, &str, &str)) {
    let output = complaint(stand_in);
    assert!(output.contains(&format!("--{option}")) && output.contains(advice), "{output}");
    assert!(value.is_empty() || !output.contains(&bare(value)[..12]), "{output}");
}

#[tokio::test]
async fn a_mistake_in_a_payment_account_is_named_and_not_quoted() {
    let (private, public, theirs) = (MERCHANT.private_key(), MERCHANT.public_key(), PROVIDER.certificate());
    for mistake @ (option, value, _) in [
        ("alipay-app-id", "", "is missing"),
        ("alipay-private-key", &*public, "not a private key"),
        ("alipay-private-key", &bare(&private)[..800], "not a whole"),
        ("alipay-public-key", &private, "not a public one"),
        ("alipay-app-certificate", &theirs, "not the certificate of the private key"),
        ("alipay-root-certificate", &theirs, "holds no root certificate"),
    ] {
        let alipay = Alipay { in_certificate_mode: option.ends_with("certificate"), ..Default::default() };
        is_named(&alipay.start().await.with_option(option, value), mistake);
    }
    for mistake @ (option, value, _) in [
        ("wechat-api-key", "aKeyThatIsTooShort", "instead of 32"),
        ("wechat-certificate", &*theirs, "not the certificate of the private key"),
        ("wechat-public-key", &public, "the shop's own"),
        ("wechat-public-key-id", "0119000000772027", "PUB_KEY_ID_"),
    ] {
        is_named(&wechat::start().await.with_option(option, value), mistake);
    }
}

#[tokio::test]
async fn a_mistake_in_a_carrier_account_is_named_and_not_quoted() {
    for (carrier, mistake @ (option, value, _)) in [
        (Sf::default().start().await, ("sf-check-word", "校验码：theCheckWord", "paste only the value")),
        (Sto::default().start().await, ("sto-site-code", "", "is missing")),
        (jd::start().await, ("sender-city", "", "is missing")),
    ] {
        is_named(&carrier.with_option(option, value), mistake);
    }
}

#[tokio::test]
async fn a_method_is_offered_only_if_it_is_set_up_and_takes_the_currency() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, MERCHANT.private_key()).unwrap();
    let alipay = Alipay::default().start().await.with_option("alipay-products", "page,qr");
    let alipay = alipay.with_option("alipay-private-key", file.path().to_str().unwrap());
    let wechat = wechat::start().await;
    let shop = open(Setup::new(SUANPAN).with(&alipay.args).with(&wechat.args)).await;
    let offered = async || shop.api.get("/payment-methods").await.ok()["items"].clone();
    assert_eq!(offered().await, json!(["sandbox", "alipay_page", "alipay_qr", "wechat_native"]));
    assert_eq!(shop.staff.get("/carriers").await.ok()["items"], json!(["local", "manual"]));
    shop.settings(json!({"currency": "USD"})).await;
    eventually("the methods", json!(["sandbox"]), offered).await;
}
