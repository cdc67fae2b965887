//! Moving a case, and what each step does to its refund and its order.

use bus::Change;
use contracts::*;
use kernel::{Currency, Result, time::SECOND};
use store::params;

use super::{amounts, rows, states};
use crate::{
    invoices, refunds,
    transition::{self, Actor},
};

/// A case whose order is locked.
pub(crate) struct Case<'a> {
    pub(super) tx: &'a Change,
    pub(super) order: Order,
    pub(super) case: AfterSale,
    /// The command that is being carried out, which the next entry of the log records.
    pub(super) command_id: Option<i64>,
}

impl<'a> Case<'a> {
    pub async fn lock(tx: &'a Change, after_sale_no: i64) -> Result<Self> {
        let sql = "SELECT order_no FROM order_after_sales WHERE after_sale_no = $1";
        let order_no =
            tx.optional(sql, params![after_sale_no]).await?.ok_or_else(|| rows::not_found(after_sale_no))?;
        let order = crate::rows::lock(tx, order_no).await?;
        Ok(Self { tx, order, case: rows::read(tx, after_sale_no).await?, command_id: None })
    }

    /// Stores the case, with whatever else the event has changed in it, and logs the event.
    pub(super) async fn step(&mut self, event: AfterSaleEvent, actor: &Actor<'_>, note: &str) -> Result<()> {
        let (tx, case) = (self.tx, &mut self.case);
        case.set_status(states::next(case.kind(), case.status(), event)?);
        if event != AfterSaleEvent::CommandIgnored {
            case.updated_at = tx.now;
            rows::save(tx, case).await?;
        }
        tx.run(
            "INSERT INTO order_after_sale_log (after_sale_no, position, command_id, event, status, actor,
                                               note, created_at)
             SELECT $1, COALESCE(MAX(position), 0) + 1, $2, $3, $4, $5, $6, $7
             FROM order_after_sale_log WHERE after_sale_no = $1",
            params![
                case.after_sale_no,
                self.command_id.take(),
                event.name(),
                case.status().name(),
                actor.name(),
                note,
                tx.now
            ],
        )
        .await
    }

    pub(super) async fn approve(&mut self, actor: &Actor<'_>, note: &str, settings: &Settings) -> Result<()> {
        if self.case.kind() == AfterSaleKind::RefundOnly {
            return self.begin_refund(AfterSaleEvent::Approved, actor, note).await;
        }
        self.case.return_due_at = Some(self.tx.now + settings.return_seconds * SECOND);
        self.step(AfterSaleEvent::Approved, actor, note).await
    }

    pub(super) async fn receive(
        &mut self,
        damaged: &[LineUnits],
        actor: &Actor<'_>,
        note: &str,
    ) -> Result<()> {
        let damaged = super::opening::by_line(damaged);
        self.case
            .lines
            .iter_mut()
            .for_each(|line| line.damaged = damaged.get(&line.line_id).copied().unwrap_or(0));
        amounts::restock(&mut self.order, &self.case);
        crate::rows::update_lines(self.tx, &self.order, &self.case.lines).await?;
        transition::apply(self.tx, &mut self.order, OrderEvent::ReturnReceived, *actor).await?;
        self.begin_refund(AfterSaleEvent::ReturnReceived, actor, note).await
    }

    /// Fixes the amount, from what was refunded before.
    async fn begin_refund(&mut self, event: AfterSaleEvent, actor: &Actor<'_>, note: &str) -> Result<()> {
        amounts::value(&mut self.case, &self.order, &rows::of_order(self.tx, self.order.order_no).await?);
        let refund = self.case.refund.get_or_insert_default();
        let amount = refund.amount;
        refund.refund_id =
            Some(refunds::for_case(self.tx, self.order.order_no, self.case.after_sale_no, amount).await?);
        refund.set_status(RefundStatus::Pending);
        self.step(event, actor, note).await?;
        if amount == 0 {
            self.follow_refund(RefundStatus::Succeeded, &Actor::System, "").await
        } else {
            Ok(())
        }
    }

    /// Call in the transaction that changes the status of the case's refund.
    pub async fn follow_refund(&mut self, status: RefundStatus, actor: &Actor<'_>, note: &str) -> Result<()> {
        self.case.refund.get_or_insert_default().set_status(status);
        match status {
            RefundStatus::Pending => return self.step(AfterSaleEvent::RefundRetried, actor, note).await,
            RefundStatus::Failed => return self.step(AfterSaleEvent::RefundFailed, actor, note).await,
            RefundStatus::Succeeded => self.step(AfterSaleEvent::Refunded, actor, note).await?,
        }
        let order = &mut self.order;
        amounts::refund(order, &self.case, Currency::from_code(&order.currency)?.unit());
        let is_whole = order.lines.iter().all(|line| line.refunded_quantity == line.quantity);
        let event = if is_whole { OrderEvent::FullyRefunded } else { OrderEvent::PartlyRefunded };
        crate::rows::update_lines(self.tx, order, &self.case.lines).await?;
        transition::apply(self.tx, order, event, *actor).await?;
        invoices::void(self.tx, order.order_no).await
    }
}
