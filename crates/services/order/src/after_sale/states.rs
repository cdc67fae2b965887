//! The one table of what may happen to a case.

use contracts::{
    AfterSaleEvent as Event, AfterSaleKind,
    AfterSaleStatus::{self, *},
};
use kernel::{Result, refusal};

pub(super) fn next(kind: AfterSaleKind, from: AfterSaleStatus, event: Event) -> Result<AfterSaleStatus> {
    Ok(match (from, event) {
        (PendingReview, Event::Approved) if kind == AfterSaleKind::RefundOnly => Refunding,
        (PendingReview, Event::Approved) => AwaitingReturn,
        (PendingReview | AwaitingReceipt, Event::Rejected) => Rejected,
        (PendingReview | AwaitingReturn, Event::Cancelled) | (AwaitingReturn, Event::ReturnOverdue) => {
            Cancelled
        }
        (AwaitingReturn, Event::ReturnSent) => AwaitingReceipt,
        (AwaitingReceipt, Event::ReturnReceived)
        | (Refunding, Event::RefundFailed | Event::RefundRetried) => Refunding,
        (Refunding, Event::Refunded) => Completed,
        (PendingReview, Event::Created) | (_, Event::CommandIgnored) => from,
        _ => {
            let refused = refusal!(
                InvalidTransition,
                "That cannot be done to the case as it now stands.",
                "售后单当前的状态不能执行此操作。"
            );
            return Err(refused.with("after_sale_status", from));
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

        #[test]
        fn money_goes_back_at_most_once_and_only_when_approved_and_returned(
            kind in select(AfterSaleKind::ALL),
            events in vec(select(Event::ALL), 0..60),
        ) {
            let (mut status, mut happened) = (PendingReview, Vec::new());
            for event in events {
                let Ok(after) = next(kind, status, event) else { continue };
                prop_assert!(after >= status && (after == status || status < Completed));
                happened.push(event);
                status = after;
            }
            let times = |event| happened.iter().filter(|it| **it == event).count();
            prop_assert_eq!(times(Event::Refunded), usize::from(status == Completed));
            if matches!(status, Refunding | Completed) {
                prop_assert_eq!(times(Event::Approved), 1);
                prop_assert_eq!(times(Event::ReturnReceived), usize::from(kind == AfterSaleKind::ReturnRefund));
            }
        }
    }
}
