//! Opening a case. Units in open or completed cases cannot be claimed again.

use std::{collections::BTreeMap, sync::Arc};

use bus::Change;
use contracts::*;
use kernel::{Result, fingerprint, limits, refusal, refuse, time::SECOND, validate};
use store::params;

use super::{Case, amounts, rows};
use crate::{dispatch, orders, transition::Actor};

/// For a buyer. Each step of a case reads the order's others.
const MOST_CASES: usize = 200;

pub(super) async fn open(tx: Change, new: NewAfterSale, settings: Arc<Settings>) -> Result<AfterSale> {
    let reason = validate::required(("reason", "原因"), &new.reason.replace(['\r', '\n'], " "), 500)?;
    validate::at_most(("lines", "商品"), new.lines.len(), limits::LINES)?;
    new.lines.iter().try_for_each(|line| validate::quantity(line.quantity).map(drop))?;
    let key = new.idempotency_key.as_deref().map(validate::idempotency_key).transpose()?;
    let command_id = key.as_deref().map(fingerprint);
    let asker = OrderRef { order_no: new.order_no, member_id: new.member_id, staff: new.staff.clone() };
    let order = orders::visible(crate::rows::lock(&tx, new.order_no).await?, &asker)?;
    let others = rows::of_order(&tx, order.order_no).await?;
    if let Some(earlier) = opened_by(&tx, command_id, &others).await? {
        return check_repeat(earlier, &new, &reason).map(|()| earlier.clone());
    }
    check_status(&order, new.kind())?;
    dispatch::check_unclaimed(&tx, order.order_no).await?;
    if new.staff.is_none() {
        validate::at_most(("after-sales of one order", "同一订单的售后单"), others.len() + 1, MOST_CASES)?;
        if order
            .completed_at
            .is_some_and(|received_at| tx.now >= received_at + settings.after_sale_seconds * SECOND)
        {
            refuse!(
                InvalidTransition,
                "The time for after-sales on this order has run out.",
                "该订单已超过售后期限。"
            );
        }
    }

    let mut case = AfterSale {
        after_sale_no: tx.next_id(),
        order_no: order.order_no,
        member_id: order.member_id,
        kind: new.kind,
        lines: claim(&order, &others, &new)?,
        reason,
        created_at: tx.now,
        ..AfterSale::default()
    };
    amounts::value(&mut case, &order, &others);
    let (mut case, actor) = (Case { tx: &tx, order, case, command_id }, Actor::asking(&asker));
    case.step(AfterSaleEvent::Created, &actor, "").await?;
    if new.staff.is_some() {
        case.approve(&actor, "", &settings).await?;
    }
    Ok(case.case)
}

/// A request with an idempotency key is logged as the command that opened its case.
async fn opened_by<'a>(
    tx: &Change,
    command_id: Option<i64>,
    cases: &'a [AfterSale],
) -> Result<Option<&'a AfterSale>> {
    let Some(command_id) = command_id else { return Ok(None) };
    let numbers: Vec<_> = cases.iter().map(|case| case.after_sale_no).collect();
    let sql =
        "SELECT after_sale_no FROM order_after_sale_log WHERE after_sale_no = ANY($1) AND command_id = $2";
    let opened = tx.optional::<i64>(sql, params![numbers, command_id]).await?;
    Ok(cases.iter().find(|case| Some(case.after_sale_no) == opened))
}

fn check_repeat(earlier: &AfterSale, new: &NewAfterSale, reason: &str) -> Result<()> {
    let units: BTreeMap<_, _> = earlier.lines.iter().map(|line| (line.line_id, line.quantity)).collect();
    if earlier.kind != new.kind || earlier.reason != reason || units != by_line(&new.lines) {
        let number = earlier.after_sale_no;
        refuse!(
            IdempotencyConflict,
            "This was already sent with other content, and opened after-sale {number}.",
            "该申请已提交过且内容不同，售后单号为 {number}。"
        );
    }
    Ok(())
}

fn check_status(order: &Order, kind: AfterSaleKind) -> Result<()> {
    match (order.status(), kind) {
        (OrderStatus::Paid, AfterSaleKind::ReturnRefund) => {
            refuse!(
                InvalidTransition,
                "Nothing has shipped, so there is nothing to return.",
                "订单尚未发货，请申请仅退款。"
            )
        }
        (status, _) => crate::lifecycle::next(status, OrderEvent::PartlyRefunded).map(drop),
    }
}

fn claim(order: &Order, others: &[AfterSale], new: &NewAfterSale) -> Result<Vec<AfterSaleLine>> {
    let taken = amounts::units_in(others, |status| {
        !matches!(status, AfterSaleStatus::Rejected | AfterSaleStatus::Cancelled)
    });
    let left = |line: &OrderLine| line.quantity - taken.get(&line.id).copied().unwrap_or(0);
    let wanted = match (&new.staff, new.lines.is_empty()) {
        (_, false) => by_line(&new.lines),
        (Some(_), true) => {
            order.lines.iter().map(|line| (line.id, left(line))).filter(|(_, left)| *left > 0).collect()
        }
        (None, true) => {
            refuse!(InvalidInput, "Choose the goods that the case is about.", "请选择需要售后的商品。")
        }
    };
    if wanted.is_empty() {
        refuse!(QuantityExceeded, "Every unit is in another case already.", "所有商品都已在其他售后单中。");
    }
    let claimed = wanted.into_iter().map(|(line_id, quantity)| {
        let line =
            order.lines.binary_search_by_key(&line_id, |line| line.id).map(|position| &order.lines[position]);
        let line = line.map_err(|_| {
            refusal!(NotFound, "The order has no line {line_id}.", "订单中没有第 {line_id} 行。")
        })?;
        let (left, name, sku_code) = (left(line), line.name.clone(), line.sku_code.clone());
        if quantity > left {
            refuse!(
                QuantityExceeded,
                "Only {left} of “{name}” can still be claimed.",
                "“{name}”最多还可申请 {left} 件。"
            );
        }
        Ok(AfterSaleLine {
            line_id,
            name,
            sku_code,
            image_id: line.image_id,
            quantity,
            ..AfterSaleLine::default()
        })
    });
    claimed.collect()
}

/// A line that is named twice counts together.
pub(super) fn by_line(units: &[LineUnits]) -> BTreeMap<i64, i64> {
    let mut sums = BTreeMap::new();
    units.iter().for_each(|units| *sums.entry(units.line_id).or_default() += units.quantity);
    sums
}
