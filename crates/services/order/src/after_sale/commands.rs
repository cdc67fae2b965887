//! Staff's decisions, which travel as `after-sale.command`. One that no longer applies is logged and changes
//! nothing.

use contracts::*;
use kernel::{Code, Result, limits, refusal, refuse, validate};
use store::{Db, params};

use super::{Case, opening, rows, states};
use crate::{OrderService, refunds, transition::Actor};

const COMMANDS: [(&str, AfterSaleEvent); 4] = [
    ("APPROVE", AfterSaleEvent::Approved),
    ("REJECT", AfterSaleEvent::Rejected),
    ("CONFIRM_RECEIVE", AfterSaleEvent::ReturnReceived),
    ("RETRY_REFUND", AfterSaleEvent::RefundRetried),
];

fn event_of(command: &str) -> Result<AfterSaleEvent> {
    let known = COMMANDS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(command));
    known.map(|(_, event)| event).ok_or_else(|| {
        refusal!(
            InvalidInput,
            "The command must be APPROVE, REJECT, CONFIRM_RECEIVE or RETRY_REFUND.",
            "命令必须是 APPROVE、REJECT、CONFIRM_RECEIVE 或 RETRY_REFUND。"
        )
    })
}

/// Checks what does not depend on the case's status.
pub(super) async fn validated(command: AfterSaleCommand, db: &Db) -> Result<AfterSaleCommand> {
    if event_of(&command.command)? != AfterSaleEvent::ReturnReceived && !command.damaged.is_empty() {
        refuse!(
            InvalidInput,
            "Only CONFIRM_RECEIVE takes damaged units.",
            "只有确认收货时才能填写损坏数量。"
        );
    }
    validate::at_most(("lines", "商品"), command.damaged.len(), limits::LINES)?;
    command.damaged.iter().try_for_each(|units| {
        validate::within(("damaged", "损坏数量"), units.quantity, 0..=limits::QUANTITY).map(drop)
    })?;
    let case = rows::read(db, command.after_sale_no).await?;
    for (line_id, damaged) in opening::by_line(&command.damaged) {
        let returned = case.lines.iter().find(|line| line.line_id == line_id).map_or(0, |line| line.quantity);
        validate::within(("number of damaged units", "损坏数量"), damaged, 0..=returned)?;
    }
    Ok(AfterSaleCommand { note: validate::line(("note", "说明"), &command.note, 500)?, ..command })
}

impl OrderService {
    pub(crate) async fn carry_out(self, command: AfterSaleCommand) -> Result<()> {
        let command = match validated(command, &self.context.store).await {
            Err(error) if error.code() == Code::NotFound => {
                return Err(kernel::Error::new(Code::InvalidInput, error.message().clone()));
            }
            command => command?,
        };
        let (event, settings) = (event_of(&command.command)?, self.context.services.settings().await?);
        self.context
            .write(move |tx| async move {
                let AfterSaleCommand { after_sale_no, command_id, staff, note, damaged, .. } = &command;
                let mut case =
                    Case { command_id: Some(*command_id), ..Case::lock(&tx, *after_sale_no).await? };
                let sql = "SELECT EXISTS (SELECT 1 FROM order_after_sale_log
                                          WHERE after_sale_no = $1 AND command_id = $2)";
                if tx.one(sql, params![*after_sale_no, *command_id]).await? {
                    return Ok(());
                }
                let (actor, refund) = (&Actor::Staff(staff), case.case.refund.unwrap_or_default());
                let applies = states::next(case.case.kind(), case.case.status(), event).is_ok();
                match event {
                    AfterSaleEvent::Approved if applies => case.approve(actor, note, &settings).await,
                    AfterSaleEvent::Rejected if applies => case.step(event, actor, note).await,
                    AfterSaleEvent::ReturnReceived if applies => case.receive(damaged, actor, note).await,
                    AfterSaleEvent::RefundRetried if refund.status() == RefundStatus::Failed => {
                        refunds::renumber(&tx, refund.refund_id()).await?;
                        case.follow_refund(RefundStatus::Pending, actor, note).await
                    }
                    _ => {
                        case.step(AfterSaleEvent::CommandIgnored, actor, &command.command.to_uppercase())
                            .await
                    }
                }
            })
            .await
    }
}
