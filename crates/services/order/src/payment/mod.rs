//! Payments (支付). Nothing that a client says marks an order paid: only the provider's answer does.

mod attempts;
mod notifications;
mod sandbox;
mod settlement;

pub(crate) use attempts::{PENDING, pending_attempts};
use bus::Change;
use contracts::*;
use kernel::{Result, refusal, refuse};
use payments::{Cashier, Charge, Provider};
use store::params;

use crate::{OrderService, lifecycle};

const MOST_PENDING_ATTEMPTS: i64 = 20;

#[async_trait]
impl Payments for OrderService {
    async fn list_payment_methods(&self, _: Empty) -> Result<PaymentMethodList> {
        let settings = self.context.services.settings().await?;
        let offered = self.options.providers.iter().filter(|provider| provider.takes(&settings.currency));
        Ok(PaymentMethodList { items: offered.map(|provider| provider.method().into()).collect() })
    }

    async fn prepare_payment(
        &self,
        NewPayment { order_no, member_id, method }: NewPayment,
    ) -> Result<PreparedPayment> {
        let settings = self.context.services.settings().await?;
        let Some(provider) =
            self.provider(&method).ok().filter(|provider| provider.takes(&settings.currency))
        else {
            refuse!(
                InvalidInput,
                "This shop does not offer the payment method {method:?}.",
                "本店不支持支付方式 {method:?}。"
            );
        };
        let (payment_no, amount, expires_at) =
            self.context.write(move |tx| record_attempt(tx, order_no, member_id, method)).await?;
        let charge = Charge {
            payment_no,
            amount,
            expires_at,
            subject: format!("{} {order_no}", settings.shop_name),
            return_url: format!("{}/orders/{order_no}/paid", self.options.public_url),
        };
        let (redirect_url, qr_code) = match provider.prepare(&charge).await? {
            Cashier::Redirect(url) => (Some(url), None),
            Cashier::QrCode(text) => (None, Some(text)),
        };
        Ok(PreparedPayment { payment_no, redirect_url, qr_code })
    }

    async fn sync_payments(&self, request: OrderRef) -> Result<Order> {
        self.check_access(&request).await?;
        let attempts = pending_attempts(&self.context.store, request.order_no).await?;
        let asked =
            futures_util::future::join_all(attempts.iter().map(|attempt| self.ask_provider(attempt))).await;
        let order = self.get_order(request).await?;
        // One silent provider is no reason to hide that another was paid.
        if order.status() == OrderStatus::Unpaid {
            asked.into_iter().try_for_each(|answer| answer.map(drop))?;
        }
        Ok(order)
    }

    async fn receive_notification(&self, notification: Notification) -> Result<NotificationAnswer> {
        let provider = self
            .provider(&notification.method)
            .map_err(|_| refusal!(NotFound, "There is no such payment method.", "支付方式不存在。"))?;
        let booked = self.book_notification(provider, &notification).await;
        if let Err(error) = &booked {
            tracing::warn!(method = provider.method(), %error, "a payment notification was not accepted");
        }
        Ok(provider.answer_notification(booked.is_ok()))
    }

    async fn list_payments(&self, request: OrderRef) -> Result<PaymentList> {
        self.check_access(&request).await?;
        Ok(PaymentList { items: attempts::of_order(&self.context.store, request.order_no).await? })
    }

    async fn list_mismatches(&self, query: PageQuery) -> Result<PaymentMismatchList> {
        let window = Window::new(query.cursor, query.limit)?;
        let sql =
            "SELECT id, method, payment_no, order_no, reason, expected_amount, reported_amount, created_at
                   FROM order_payment_mismatches WHERE NOT dismissed AND id < $1 ORDER BY id DESC LIMIT $2";
        let rows = self.context.store.all(sql, params![window.before, window.rows]).await?;
        let (items, next_cursor) = window.cut(rows, |mismatch: &PaymentMismatch| mismatch.id);
        Ok(PaymentMismatchList { items, next_cursor })
    }

    async fn dismiss_mismatch(&self, Ref { id }: Ref) -> Result<Empty> {
        let sql = "UPDATE order_payment_mismatches SET dismissed = TRUE WHERE id = $1";
        if !self.context.store.change(sql, params![id]).await? {
            refuse!(NotFound, "There is no payment mismatch {id}.", "支付异常 {id} 不存在。");
        }
        Ok(Empty {})
    }
}

impl OrderService {
    pub(crate) fn provider(&self, method: &str) -> Result<&dyn Provider> {
        let provider = self.options.providers.iter().find(|provider| provider.method() == method);
        provider
            .map(|provider| &**provider)
            .ok_or_else(|| kernel::Error::unavailable(format!("{method} is not configured")))
    }
}

/// The attempt is on disk before the provider hears of it. Returns its number, amount and deadline.
async fn record_attempt(
    tx: Change,
    order_no: i64,
    member_id: i64,
    method: String,
) -> Result<(i64, i64, i64)> {
    let sql =
        "SELECT status, payable, expires_at FROM orders WHERE order_no = $1 AND member_id = $2 FOR UPDATE";
    let found = tx.optional(sql, params![order_no, member_id]).await?;
    let (status, amount, expires_at) = found.ok_or_else(|| OrderRef::not_found(order_no))?;
    lifecycle::next(status, OrderEvent::Paid)?;
    if tx.now >= expires_at {
        refuse!(InvalidTransition, "The time to pay this order has run out.", "该订单已超过支付时限。");
    }
    let payment_no = tx.next_id();
    // FILTER keeps the planner on this order's payments instead of on all that are pending.
    let recorded = tx.changed(
        "INSERT INTO order_payments (payment_no, order_no, method, amount, status, created_at, expires_at)
         SELECT $1, $2, $3, $4, 'pending', $5, $6
         WHERE (SELECT COUNT(*) FILTER (WHERE status = 'pending') FROM order_payments WHERE order_no = $2) < $7",
        params![payment_no, order_no, method, amount, tx.now, expires_at, MOST_PENDING_ATTEMPTS],
    );
    if !recorded.await? {
        refuse!(
            TooManyRequests,
            "This order has {MOST_PENDING_ATTEMPTS} open payments. Finish one, or order again.",
            "该订单已有 {MOST_PENDING_ATTEMPTS} 笔未完成的支付，请完成其中一笔或重新下单。"
        );
    }
    Ok((payment_no, amount, expires_at))
}
