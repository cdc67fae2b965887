//! After-sales (售后), by line and quantity. Every change locks the order first, so its cases,
//! its refunds and its shipping take turns.

mod amounts;
mod commands;
mod opening;
mod rows;
mod states;
mod steps;

use bus::Sweep;
use contracts::*;
use kernel::{Result, validate};
pub(crate) use rows::{check_none_open, has_open};
pub(crate) use steps::Case;
use store::params;

use crate::{OrderService, transition::Actor};

pub(crate) const RETURNS_OVERDUE: Sweep = Sweep {
    name: "overdue-returns",
    every_seconds: |settings| settings.refund_sweep_seconds,
    due: "SELECT after_sale_no FROM order_after_sales
          WHERE status = 'awaiting_return' AND after_sale_no > $1 AND return_due_at <= $2
          ORDER BY after_sale_no LIMIT $3",
};

#[async_trait]
impl AfterSales for OrderService {
    async fn create_after_sale(&self, new: NewAfterSale) -> Result<AfterSale> {
        let settings = self.context.services.settings().await?;
        self.context.write(move |tx| opening::open(tx, new, settings)).await
    }

    async fn get_after_sale(&self, request: AfterSaleRef) -> Result<AfterSale> {
        let case = rows::read(&self.context.store, request.after_sale_no).await?;
        let may_see = request.staff.is_some() || request.member_id == case.member_id;
        may_see.then_some(case).ok_or_else(|| rows::not_found(request.after_sale_no))
    }

    async fn list_after_sales(&self, query: AfterSaleQuery) -> Result<AfterSaleList> {
        let (window, mut select) = (Window::new(query.cursor, query.limit)?, rows::select());
        select.and_maybe("order_no = $", query.order_no);
        // With an order or a member named, the `|| ''` keeps the planner off the status's index.
        let by_status =
            if query.order_no.or(query.member_id).is_some() { "status || '' = $" } else { "status = $" };
        select.and_maybe("member_id = $", query.member_id);
        select.and_maybe(by_status, query.status.map(|_| query.status().name()));
        let rows = select.page(&self.context.store, "after_sale_no", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |case: &AfterSale| case.after_sale_no);
        Ok(AfterSaleList { items, next_cursor })
    }

    async fn get_after_sale_log(&self, request: AfterSaleRef) -> Result<AfterSaleLog> {
        self.get_after_sale(request.clone()).await?;
        let sql = "SELECT event, status, actor, note, created_at FROM order_after_sale_log
                   WHERE after_sale_no = $1 ORDER BY position";
        let mut items: Vec<AfterSaleLogEntry> =
            self.context.store.all(sql, params![request.after_sale_no]).await?;
        items.iter_mut().for_each(|entry| Actor::hide_login(&mut entry.actor, &request.staff));
        Ok(AfterSaleLog { items })
    }

    async fn cancel_after_sale(&self, request: AfterSaleRef) -> Result<AfterSale> {
        let after_sale_no = self.get_after_sale(request).await?.after_sale_no;
        self.context
            .write(move |tx| async move {
                let mut case = Case::lock(&tx, after_sale_no).await?;
                case.step(AfterSaleEvent::Cancelled, &Actor::Buyer, "").await.map(|()| case.case)
            })
            .await
    }

    async fn enter_return_shipment(&self, shipment: ReturnShipment) -> Result<AfterSale> {
        let ReturnShipment { after_sale_no, member_id, carrier, tracking_no } = shipment;
        self.get_after_sale(AfterSaleRef { after_sale_no, member_id, staff: None }).await?;
        let carrier = validate::required(("carrier", "快递公司"), &carrier, 64)?;
        let tracking_no = validate::required(("tracking number", "运单号"), &tracking_no, 64)?;
        self.context
            .write(move |tx| async move {
                let (mut case, note) =
                    (Case::lock(&tx, after_sale_no).await?, format!("{carrier} {tracking_no}"));
                (case.case.return_carrier, case.case.return_tracking_no) = (Some(carrier), Some(tracking_no));
                case.step(AfterSaleEvent::ReturnSent, &Actor::Buyer, &note).await.map(|()| case.case)
            })
            .await
    }

    async fn send_after_sale_command(&self, command: AfterSaleCommand) -> Result<Empty> {
        let command = commands::validated(command, &self.context.store).await?;
        self.context
            .write(move |tx| async move {
                tx.publish(&AfterSaleCommand { command_id: tx.next_id(), ..command }).await
            })
            .await
            .map(|()| Empty {})
    }
}

impl OrderService {
    pub(crate) async fn cancel_overdue_return(self, after_sale_no: i64) -> Result<()> {
        self.context
            .write(move |tx| async move {
                let mut case = Case::lock(&tx, after_sale_no).await?;
                if case.case.status() != AfterSaleStatus::AwaitingReturn {
                    return Ok(());
                }
                case.step(AfterSaleEvent::ReturnOverdue, &Actor::System, "").await
            })
            .await
    }
}
