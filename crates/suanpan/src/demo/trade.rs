//! A few weeks of sample orders, in every state.

use contracts::*;
use kernel::{
    Result,
    time::{DAY, HOUR, MINUTE},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use super::{BUYER, DAYS, Stage, message};

const STAFF: &str = "admin";
const PLACES: [(&str, &str); 5] = [
    ("浙江省", "杭州市"),
    ("广东省", "广州市"),
    ("四川省", "成都市"),
    ("北京市", "北京市"),
    ("福建省", "厦门市"),
];

pub(super) async fn fill(
    stage: &Stage<'_>,
    products: &[Product],
    coupon_id: i64,
    password: &str,
) -> Result<()> {
    let (services, mut dice, mut baskets) = (stage.services, StdRng::seed_from_u64(7), Vec::new());
    for (number, (province, city)) in (1..).zip(PLACES) {
        let login = if number == 1 { BUYER.into() } else { format!("buyer{number}@example.com") };
        let member_id =
            services.accounts().register(Credentials { login, password: password.into() }).await?.id;
        let address = json!({"name": format!("示例买家 {number}"), "phone": format!("1380000000{number}"),
                             "province": province, "city": city, "street": format!("示例路 {number} 号")});
        let saved = services.addresses().save_address(AddressChange {
            member_id,
            address_id: None,
            address: Some(message(address)?),
        });
        baskets.push(Basket { member_id, address_id: saved.await?.id, ..Basket::default() });
    }
    services.coupons().claim_coupon(OwnRef { member_id: baskets[0].member_id, id: coupon_id }).await?;

    let plentiful: Vec<_> =
        products.iter().flat_map(|product| &product.skus).filter(|sku| sku.available >= 30).collect();
    let mut placed = Vec::new();
    for days_ago in (0..DAYS).rev() {
        let count = dice.random_range(1..4) + (DAYS - days_ago) / 10;
        for hours_ago in (0..count).rev() {
            let (lines, at) =
                (dice.random_range(1..3), stage.now - days_ago * DAY - hours_ago * HOUR - 5 * MINUTE);
            let items =
                plentiful.sample(&mut dice, lines).map(|sku| Units { sku_id: sku.id, quantity: 1 }).collect();
            let number = placed.len() + 1;
            stage.go_to(at);
            let mut basket = Basket {
                items,
                idempotency_key: number.to_string(),
                ..baskets[number % baskets.len()].clone()
            };
            basket.expected_payable = Some(services.checkout().preview(basket.clone()).await?.payable);
            placed.push((services.checkout().submit(basket).await?, days_ago));
        }
    }
    // Only now, since order numbers follow the clock and must not run ahead of it. The last order stays unpaid.
    for (number, (order, days_ago)) in (1..placed.len()).zip(&placed) {
        carry_on(stage, order, number, *days_ago).await?;
    }
    Ok(())
}

/// The older an order is, the further it has come.
async fn carry_on(stage: &Stage<'_>, order: &Order, number: usize, days_ago: i64) -> Result<()> {
    let (services, &Order { order_no, member_id, created_at: placed_at, .. }) = (stage.services, order);
    let mine = OrderRef::by_member(order_no, member_id);
    stage.go_to(placed_at + MINUTE);
    if number % 13 == 3 {
        return services.orders().cancel_order(mine).await.map(drop);
    }
    let payment = services
        .payments()
        .prepare_payment(NewPayment { order_no, member_id, method: "sandbox".into() })
        .await?;
    services
        .sandbox()
        .pay_in_sandbox(SandboxPayment { payment_no: payment.payment_no, ..Default::default() })
        .await?;
    let case = |kind: AfterSaleKind, reason: &str, staff: Option<&str>| {
        let (kind, reason, staff, lines) =
            (kind.into(), reason.into(), staff.map(Into::into), vec![LineUnits { line_id: 1, quantity: 1 }]);
        services.after_sales().create_after_sale(NewAfterSale {
            member_id,
            staff,
            order_no,
            kind,
            reason,
            lines,
            idempotency_key: None,
        })
    };
    if number % 25 == 10 {
        return case(AfterSaleKind::RefundOnly, "缺货 Out of stock", Some(STAFF)).await.map(drop);
    }
    if days_ago < 2 {
        return Ok(());
    }
    stage.go_to(placed_at + DAY);
    services
        .shipments()
        .ship(NewShipment { order_no, staff: STAFF.into(), carrier: "local".into(), ..Default::default() })
        .await?;
    if days_ago < 6 {
        if number.is_multiple_of(5) {
            case(AfterSaleKind::ReturnRefund, "不合适 Not what I expected", None).await?;
        }
        return Ok(());
    }
    stage.go_to(placed_at + 4 * DAY);
    services.orders().confirm_receipt(mine).await?;
    if number.is_multiple_of(15) {
        let invoice = NewInvoice {
            member_id,
            order_nos: vec![order_no],
            title: "示例贸易有限公司".into(),
            tax_id: None,
        };
        services.invoices().apply_for_invoice(invoice).await?;
    }
    Ok(())
}
