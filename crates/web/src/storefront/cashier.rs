//! The sandbox provider's cashier page.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/sandbox/cashier/{payment_no}", get(cashier).post(pay))
}

async fn cashier(page: Page, Key(payment_no): Key) -> Shown {
    let trade = page.services().sandbox().get_sandbox_trade(PaymentRef { payment_no }).await?;
    render!(page, "storefront/cashier.html", trade: SandboxTrade, payment_no: i64)
}

async fn pay(page: Page, Key(payment_no): Key) -> Shown {
    let payment = SandboxPayment { payment_no, ..SandboxPayment::default() };
    page.go(&page.services().sandbox().pay_in_sandbox(payment).await?.return_url)
}
