//! An order that waits for its money, with the sandbox and the stand-ins behind one face.

use kernel::Key;
use stand_ins::{Notice, PaymentStandIn, alipay::Alipay, wechat};

use super::*;

pub const PRICE: i64 = 5_005;
pub const TOTAL: i64 = 2 * PRICE;

pub struct Till {
    pub shop: Shop,
    pub member: Member,
    pub order_no: String,
    pub payment_no: String,
    pub prepared: Value,
    /// `None` for the sandbox, which lives in the shop.
    pub stand_in: Option<PaymentStandIn>,
}

impl Till {
    pub async fn sandbox() -> Self {
        let setup = Setup::new(SUANPAN);
        // The sandbox's key derives from this secret, which a split shop has anyway.
        let is_split = setup.shape == Shape::Split;
        let setup = if is_split { setup } else { setup.with(&["--cluster-secret", CLUSTER_SECRET]) };
        Self::new(setup, "sandbox", None).await
    }

    pub async fn alipay(method: &str) -> Self {
        Self::at(Alipay::default().start().await, method).await
    }

    pub async fn wechat() -> Self {
        Self::at(wechat::start().await, "wechat_native").await
    }

    pub async fn at(stand_in: PaymentStandIn, method: &str) -> Self {
        Self::new(Setup::new(SUANPAN).with(&stand_in.args), method, Some(stand_in)).await
    }

    async fn new(setup: Setup, method: &str, stand_in: Option<PaymentStandIn>) -> Self {
        let shop = open(setup).await;
        let (sku, member) = (shop.sku(PRICE, 2).await, shop.member().await);
        let order_no = member.order(&[(&sku, 2)], TOTAL).await;
        let prepared =
            member.post(&format!("/orders/{order_no}/payments"), json!({"method": method})).await.ok();
        Self { payment_no: prepared.text("payment_no").into(), shop, member, order_no, prepared, stand_in }
    }

    pub fn provider(&self) -> &PaymentStandIn {
        self.stand_in.as_ref().unwrap()
    }

    /// The buyer gets as far as the cashier.
    pub async fn present(&self) {
        if let Some(stand_in) = &self.stand_in {
            stand_in.present(&self.prepared).await;
        }
    }

    /// The buyer pays, in time or not, and the shop is not told.
    pub async fn pay(&self) {
        self.present().await;
        match &self.stand_in {
            Some(stand_in) => stand_in.pay(&self.payment_no),
            None => drop(
                self.member
                    .pay_at_provider(&self.payment_no, json!({"notify": false, "late": true}))
                    .await
                    .ok(),
            ),
        }
    }

    /// Returns whether the shop accepted it. The sandbox announces no refunds, so it repeats the payment instead.
    pub async fn notify(&self, notice: Notice<'_>) -> bool {
        if let Some(stand_in) = &self.stand_in {
            return stand_in.notify(&self.payment_no, notice).await;
        }
        let mut body =
            json!({"merchant": "sandbox-merchant", "payment_no": self.payment_no, "amount": TOTAL});
        let mut key = Key::new(CLUSTER_SECRET.as_bytes()).derive("sandbox");
        match notice {
            Notice::WronglySigned => key = key.derive("another"),
            Notice::OtherMerchant => body["merchant"] = "another".into(),
            Notice::OtherAmount => body["amount"] = (TOTAL - 1).into(),
            _ => {}
        }
        let signature = hex::encode(key.sign(body.to_string().as_bytes()));
        self.shop
            .api
            .with_header("sandbox-signature", &signature)
            .post("/payments/notify/sandbox", body)
            .await
            .is_ok()
    }

    /// Pays, and requires that this notice pays the order.
    pub async fn settle_by(&self, notice: Notice<'_>) {
        self.pay().await;
        assert!(self.notify(notice).await);
        assert_eq!(self.status().await, "paid");
    }

    /// Asks for one of the two units back, and approves it.
    pub async fn begin_refund(&self) {
        let case = self.member.after_sale(&self.order_no, "refund_only", &[(1, 1)]).await.ok();
        self.shop.send_command(&case, json!({"command": "APPROVE"})).await;
    }

    pub async fn await_refunds(&mut self, statuses: &[&str]) {
        let read = async |shop: &Shop| shop.staff.get("/refunds").await.ok().column("status");
        in_time(&mut self.shop, "the refunds", statuses, read).await;
    }

    /// The provider's: paid, and refunded.
    pub async fn books(&self) -> (i64, i64) {
        match &self.stand_in {
            Some(stand_in) => stand_in.books(&self.payment_no),
            None => self.shop.provider_books(&self.payment_no).await,
        }
    }

    pub async fn status(&self) -> String {
        self.member.status(&self.order_no).await
    }

    pub async fn act(&self, action: &str) -> Reply {
        self.member.act(&self.order_no, action).await
    }

    /// A field of each thing in one of the staff's lists.
    pub async fn listed(&self, path: &str, field: &str) -> Vec<Value> {
        self.shop.staff.get(path).await.ok().column(field)
    }

    pub async fn attempts(&self) -> Vec<Value> {
        self.listed(&format!("/orders/{}/payments", self.order_no), "status").await
    }
}
