//! The one table of what may happen to an order. Requests, delayed messages and sweeps all pass through it.

use contracts::{
    OrderEvent as Event,
    OrderStatus::{self, *},
};
use kernel::{Result, Text, refusal, text};

const TRANSITIONS: &[(OrderStatus, Event, OrderStatus)] = &[
    (Unpaid, Event::Paid, Paid),
    (Unpaid, Event::Cancelled, Closed),
    (Unpaid, Event::ClosedByStaff, Closed),
    (Unpaid, Event::Expired, Closed),
    (Unpaid, Event::AddressCorrected, Unpaid),
    (Paid, Event::AddressCorrected, Paid),
    (Paid, Event::Shipped, Shipped),
    (Shipped, Event::TrackingCorrected, Shipped),
    (Shipped, Event::Received, Completed),
    (Shipped, Event::AutoReceived, Completed),
    (Shipped, Event::ReturnReceived, Shipped),
    (Completed, Event::ReturnReceived, Completed),
    (Paid, Event::PartlyRefunded, Paid),
    (Shipped, Event::PartlyRefunded, Shipped),
    (Completed, Event::PartlyRefunded, Completed),
    (Paid, Event::FullyRefunded, Closed),
    (Shipped, Event::FullyRefunded, Closed),
    (Completed, Event::FullyRefunded, Closed),
];

pub fn next(from: OrderStatus, event: Event) -> Result<OrderStatus> {
    let allowed = TRANSITIONS.iter().find(|transition| (transition.0, transition.1) == (from, event));
    allowed.map(|transition| transition.2).ok_or_else(|| {
        let Text { en, zh } = describe(from);
        refusal!(
            InvalidTransition,
            "That cannot be done to an order that is {en}.",
            "订单{zh}，不能执行此操作。"
        )
        .with("order_status", from.name())
        .with("event", event.name())
    })
}

fn describe(status: OrderStatus) -> Text {
    match status {
        Unpaid => text!("unpaid", "尚未支付"),
        Paid => text!("paid", "已支付"),
        Shipped => text!("shipped", "已发货"),
        Completed => text!("completed", "已完成"),
        Closed => text!("closed", "已关闭"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    #[test]
    fn every_pair_of_status_and_event_has_its_outcome() {
        let outcomes = |event| {
            OrderStatus::ALL.iter().map(move |from| next(*from, event).map_or("-", OrderStatus::name))
        };
        let table: Vec<_> = Event::ALL
            .iter()
            .map(|event| format!("{}: {}", event.name(), outcomes(*event).collect::<Vec<_>>().join(" ")))
            .collect();
        // From unpaid, paid, shipped, completed and closed.
        let expected = [
            "placed: - - - - -",
            "paid: paid - - - -",
            "cancelled: closed - - - -",
            "closed_by_staff: closed - - - -",
            "expired: closed - - - -",
            "shipped: - shipped - - -",
            "received: - - completed - -",
            "auto_received: - - completed - -",
            "address_corrected: unpaid paid - - -",
            "tracking_corrected: - - shipped - -",
            "return_received: - - shipped completed -",
            "partly_refunded: - paid shipped completed -",
            "fully_refunded: - closed closed closed -",
        ];
        assert_eq!(table, expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_order_never_goes_back_and_never_ships_unpaid(events in prop::collection::vec(select(Event::ALL), 0..40)) {
            let (mut status, mut paid) = (Unpaid, false);
            for event in events {
                let Ok(after) = next(status, event) else { continue };
                prop_assert!(after >= status);
                paid |= event == Event::Paid;
                prop_assert!(paid || matches!(after, Unpaid | Closed));
                status = after;
            }
        }
    }
}
