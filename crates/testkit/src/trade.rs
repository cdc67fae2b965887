//! Coupons, points and after-sales in a line each.

use serde_json::{Value, json};

use crate::{Fields, Member, Reply, Shop, eventually};

/// The object with more fields.
pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

impl Shop {
    /// Creates something as staff, and returns its id.
    pub async fn create(&self, path: &str, body: Value) -> String {
        self.staff.post(path, body).await.ok().text("id").into()
    }

    /// A coupon of which there are plenty, unless `terms` say otherwise.
    pub async fn coupon(&self, terms: Value) -> String {
        self.create(
            "/coupons",
            with(json!({"name": "Coupon", "total": 1_000_000_000, "per_member": 1_000_000}), terms),
        )
        .await
    }

    /// Running from a minute ago for a day.
    pub async fn flash_sale(&self, sku: &str, price: i64, quota: i64, per_member: i64) -> String {
        let window = json!({"starts_at": self.time(-60), "ends_at": self.time(24 * 3600)});
        let sale = json!({"sku_id": sku, "price": price, "quota": quota, "per_member": per_member});
        self.create("/flash-sales", with(sale, window)).await
    }

    /// That many seconds from now, as RFC 3339.
    pub fn time(&self, seconds: i64) -> String {
        kernel::time::rfc3339((self.now() + seconds) * 1_000).unwrap().to_string()
    }

    pub async fn give_points(&self, member: &Member, delta: i64) {
        self.staff
            .post(&format!("/members/{}/points", member.id), json!({"delta": delta, "reason": "a gift"}))
            .await
            .ok();
    }

    pub async fn send_command(&self, case: &Value, command: Value) {
        let reply =
            self.staff.post(&format!("/after-sales/{}/commands", case.text("after_sale_no")), command).await;
        assert_eq!(reply.status, 202, "{}", reply.text());
    }

    pub async fn case(&self, case: &Value) -> Value {
        self.staff.get(&format!("/after-sales/{}", case.text("after_sale_no"))).await.ok()
    }

    /// Sends a command, and returns the case once it has that status.
    pub async fn decide(&self, case: &Value, command: &str, status: &str) -> Value {
        self.send_command(case, json!({"command": command})).await;
        eventually(command, status, async || self.case(case).await["status"].clone()).await;
        self.case(case).await
    }

    /// Refunds units of lines, without a return. Returns the refund.
    pub async fn refund(&self, member: &Member, order_no: &str, units: &[(i64, i64)]) -> Value {
        let case = member.after_sale(order_no, "refund_only", units).await.ok();
        self.decide(&case, "APPROVE", "completed").await["refund"].clone()
    }
}

impl Member {
    /// Returns the id for a basket.
    pub async fn claim(&self, coupon: &str) -> String {
        self.post(&format!("/coupons/{coupon}/claim"), json!({})).await.ok().text("id").into()
    }

    pub async fn preview(&self, units: &[(&str, i64)], more: Value) -> Reply {
        self.post("/checkout/preview", with(self.basket(units, 0), more)).await
    }

    /// Orders and pays a basket with a coupon or points. Returns the order's number.
    pub async fn buy_with(&self, units: &[(&str, i64)], payable: i64, more: Value) -> String {
        let order = self.submit(with(self.basket(units, payable), more)).await.ok();
        if payable > 0 {
            self.pay(order.text("order_no")).await;
        }
        order.text("order_no").into()
    }

    /// `units` are line numbers and quantities.
    pub async fn after_sale(&self, order_no: &str, kind: &str, units: &[(i64, i64)]) -> Reply {
        let line = |(id, quantity): &(i64, i64)| json!({"line_id": id.to_string(), "quantity": quantity});
        let lines: Vec<_> = units.iter().map(line).collect();
        self.post(
            "/after-sales",
            json!({"order_no": order_no, "kind": kind, "reason": "不合适", "lines": lines}),
        )
        .await
    }

    pub async fn send_back(&self, case: &Value) -> Reply {
        let path = format!("/after-sales/{}/return-shipment", case.text("after_sale_no"));
        self.post(&path, json!({"carrier": "EMS", "tracking_no": "EA1"})).await
    }
}
