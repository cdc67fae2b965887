//! Hosts the sandbox provider, and carries its notifications to the door that real ones come in by.

use contracts::*;
use kernel::Result;
use payments::sandbox;

use crate::OrderService;

#[async_trait]
impl Sandbox for OrderService {
    async fn get_sandbox_trade(&self, PaymentRef { payment_no }: PaymentRef) -> Result<SandboxTrade> {
        self.sandbox(payment_no)?.trade(payment_no).await
    }

    async fn pay_in_sandbox(&self, payment: SandboxPayment) -> Result<SandboxTrade> {
        let trade = self.sandbox(payment.payment_no)?.pay(payment).await?;
        if payment.notify == Some(false) { Ok(trade) } else { self.notify(payment.payment_no, trade).await }
    }

    async fn notify_from_sandbox(&self, payment: PaymentRef) -> Result<SandboxTrade> {
        self.notify(payment.payment_no, self.get_sandbox_trade(payment).await?).await
    }
}

impl OrderService {
    fn sandbox(&self, payment_no: i64) -> Result<&sandbox::Sandbox> {
        self.options.sandbox.as_deref().ok_or_else(|| sandbox::not_found(payment_no))
    }

    async fn notify(&self, payment_no: i64, trade: SandboxTrade) -> Result<SandboxTrade> {
        self.receive_notification(self.sandbox(payment_no)?.notification(payment_no, &trade)?)
            .await
            .map(|_| trade)
    }
}
