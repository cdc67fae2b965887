//! A logged-in member with a saved address.

use std::ops::Deref;

use serde_json::{Value, json};

use crate::{Client, Fields, PASSWORD, Reply, Shop, unique};

#[derive(Clone)]
pub struct Member {
    pub id: String,
    pub login: String,
    pub address_id: String,
    pub client: Client,
    provider: Client,
}

impl Member {
    pub(crate) async fn register(shop: &Shop) -> Self {
        let login = format!("{}@example.com", unique());
        let session =
            shop.api.post("/auth/register", json!({"login": login, "password": PASSWORD})).await.ok();
        let client = shop.api.with_token(session.text("token"));
        let address_id = client.post("/me/addresses", Self::address("浙江省")).await.ok().text("id").into();
        Self {
            id: session["member"].text("id").into(),
            login,
            address_id,
            client,
            provider: shop.http.clone(),
        }
    }

    /// The same member, at another gateway.
    pub fn at(&self, port: u16) -> Self {
        Self { client: self.client.at(port), provider: self.provider.at(port), ..self.clone() }
    }

    pub fn address(province: &str) -> Value {
        json!({
            "name": "收件人",
            "phone": "13800000000",
            "province": province,
            "city": "某市",
            "district": "某区",
            "street": "示例路 1 号",
        })
    }

    /// A direct order of SKUs and quantities.
    pub fn basket(&self, units: &[(&str, i64)], payable: i64) -> Value {
        let items: Vec<_> =
            units.iter().map(|(sku, quantity)| json!({"sku_id": sku, "quantity": quantity})).collect();
        json!({"address_id": self.address_id, "items": items, "expected_payable": payable})
    }

    pub fn cart_basket(&self, lines: &[&str], payable: i64) -> Value {
        json!({"address_id": self.address_id, "cart_item_ids": lines, "expected_payable": payable})
    }

    /// Returns the line's id.
    pub async fn add_to_cart(&self, sku: &str, quantity: i64) -> String {
        self.post("/cart/items", json!({"sku_id": sku, "quantity": quantity})).await.ok().text("id").into()
    }

    pub async fn submit(&self, basket: Value) -> Reply {
        self.submit_as(&unique(), basket).await
    }

    pub async fn submit_as(&self, key: &str, basket: Value) -> Reply {
        self.with_header("idempotency-key", key).post("/orders", basket).await
    }

    /// Returns the order's number.
    pub async fn order(&self, units: &[(&str, i64)], payable: i64) -> String {
        self.submit(self.basket(units, payable)).await.ok().text("order_no").into()
    }

    /// Returns the payment's number.
    pub async fn prepare(&self, order_no: &str) -> String {
        let prepared =
            self.post(&format!("/orders/{order_no}/payments"), json!({"method": "sandbox"})).await.ok();
        prepared.text("payment_no").into()
    }

    pub async fn pay_at_provider(&self, payment_no: &str, how: Value) -> Reply {
        self.provider.post(&format!("/sandbox/payments/{payment_no}/pay"), how).await
    }

    /// Returns the payment's number.
    pub async fn pay(&self, order_no: &str) -> String {
        let payment_no = self.prepare(order_no).await;
        self.pay_at_provider(&payment_no, json!({})).await.ok();
        payment_no
    }

    /// Orders and pays. Returns the order's number.
    pub async fn buy(&self, units: &[(&str, i64)], payable: i64) -> String {
        let order_no = self.order(units, payable).await;
        self.pay(&order_no).await;
        order_no
    }

    pub async fn read(&self, order_no: &str) -> Value {
        self.get(&format!("/orders/{order_no}")).await.ok()
    }

    pub async fn status(&self, order_no: &str) -> String {
        self.read(order_no).await.text("status").into()
    }

    /// `cancel`, `confirm-receipt` or `payments/sync`.
    pub async fn act(&self, order_no: &str, action: &str) -> Reply {
        self.post(&format!("/orders/{order_no}/{action}"), json!({})).await
    }

    pub async fn points(&self) -> i64 {
        self.get("/me").await.ok().number("points")
    }
}

impl Deref for Member {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
