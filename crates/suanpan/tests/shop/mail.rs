//! Mail to members, and resetting a password.

use stand_ins::smtp::Smtp;

use crate::*;

async fn shop_with_mail() -> (Shop, Smtp) {
    let smtp = Smtp::start().await;
    let options = [
        "--smtp",
        &smtp.url,
        "--mail-from",
        "Shop <shop@example.com>",
        "--public-url",
        "https://shop.example.com",
    ];
    (Setup::new(SUANPAN).with(&options).start().await, smtp)
}

async fn reset(shop: &Shop, link: &str, password: &str) -> Reply {
    let token = link.split("/password/reset?token=").nth(1).unwrap().trim();
    shop.api.put("/auth/password-reset", json!({"token": token, "password": password})).await
}

#[tokio::test]
async fn payment_shipment_and_refund_are_each_mailed_once_through_a_faltering_server() {
    let (shop, smtp) = shop_with_mail().await;
    let (sku, member) = (shop.sku(1_250, 9).await, shop.member().await);
    smtp.refusals.lock().extend(["451 try later", "550 5.7.1 relaying denied"]);
    let order_no = member.buy(&[(&sku, 2)], 2_500).await;
    let parcel = shop.ship(&order_no).await;
    shop.refund(&member, &order_no, &[(1, 1)]).await;
    shop.balanced().await;
    smtp.refusals.lock().push("550 5.1.1 no such mailbox");
    member.buy(&[(&sku, 1)], 1_250).await;
    eventually("the refusal", 0, async || smtp.refusals.lock().len()).await;
    shop.balanced().await;

    let (mails, link) = (smtp.mails.lock(), format!("https://shop.example.com/orders/{order_no}"));
    assert!(
        mails.len() == 3 && mails.iter().all(|(to, body)| *to == member.login && body.contains(&link)),
        "{mails:?}"
    );
    for words in ["已支付 ¥25.00", parcel.text("tracking_no"), "come to ¥12.50"] {
        assert!(mails.iter().any(|(_, body)| body.contains(words)), "{words}");
    }
}

#[tokio::test]
async fn a_mailed_link_resets_a_password_once_and_tells_nothing_of_who_is_registered() {
    let (shop, smtp) = shop_with_mail().await;
    let member = shop.member().await;
    let ask = async |login: &str| shop.api.post("/auth/password-reset", json!({"login": login})).await;
    assert_eq!(ask("nobody@example.com").await.ok(), ask(&member.login).await.ok());
    eventually("the mail", 1, async || smtp.mails.lock().len()).await;
    let link = smtp.mails.lock()[0].1.clone();

    reset(&shop, &link, "short").await.refused(422, "invalid_input");
    assert_eq!(
        tally(&join_all((0..3).map(|_| reset(&shop, &link, "a new password"))).await),
        "2 invalid_input, 1 ok"
    );
    member.get("/me").await.refused(401, "unauthenticated");
    shop.api.post("/auth/login", json!({"login": member.login, "password": "a new password"})).await.ok();
    assert_eq!(
        tally(&join_all((0..3).map(|_| ask("nobody@example.com"))).await),
        "2 ok, 1 too_many_requests"
    );
}

#[tokio::test]
async fn without_a_mail_server_staff_issue_a_link_that_expires() {
    let mut shop = shop().await;
    let member = shop.member().await;
    assert_eq!(
        shop.api.post("/auth/password-reset", json!({"login": member.login})).await.ok()["by_mail"],
        false
    );
    let path = format!("/members/{}/reset-link", member.id);
    let old = shop.staff.post(&path, json!({})).await.ok();
    shop.advance(HOUR).await;
    reset(&shop, old.text("url"), "a new password").await.refused(422, "invalid_input");

    let (fresh, mut surfer) = (shop.staff.post(&path, json!({})).await.ok(), shop.surfer());
    surfer.submit(fresh.text("url"), "save", &[("password", "a new password")]).await.page();
    assert!(surfer.get("/orders").await.page().contains(&member.login));
}

#[test]
fn mail_to_another_machine_needs_tls_and_the_password_is_not_repeated() {
    let options = [
        "--mail-from=a@example.com",
        "--public-url=https://example.com",
        "--smtp=smtp://me:hunter2@mail.invalid",
    ];
    let (code, output) = run(&[&["serve"], &options[..]].concat());
    assert!(code == 2 && output.contains("needs TLS") && !output.contains("hunter2"), "{output}");
}
