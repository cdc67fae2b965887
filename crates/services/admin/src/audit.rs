//! The audit (对账) asks every service to prove its books, then walks all orders and has each
//! follower compare. It is safe while the shop sells: what a message under way would settle is pending.

use contracts::*;
use kernel::{Result, limits, time::MINUTE};

use crate::AdminService;

const ORDERS_AT_ONCE: i64 = 500;
/// A broker cannot count the messages that its consumers are working on, so recent changes get this long.
const GRACE: i64 = MINUTE;

#[async_trait]
impl Auditor for AdminService {
    async fn audit(&self, _: Empty) -> Result<AuditReport> {
        let (services, started_at) = (&self.context.services, self.context.clock.now());
        let mut report = AuditReport::default();
        for service in Service::ALL {
            report.pending += services.operations(service).get_backlog(Empty {}).await?.messages;
        }
        for service in Service::ALL {
            let findings = services.books(service).audit_own_books(Empty {}).await?;
            report.pending += findings.pending;
            report.problems.extend(findings.problems);
            let letters = services.operations(service).list_dead_letters(PageQuery::default()).await?;
            report.problems.extend(letters.items.into_iter().map(dead_letter));
        }

        // With nothing under way at the start, only a change made since can still be on its way.
        let settled_before = if report.pending > 0 { i64::MIN } else { started_at - GRACE };
        let mut cursor = Some(i64::MAX);
        while let Some(before) = cursor {
            let page =
                services.orders().list_all_orders(PageQuery { cursor, limit: Some(ORDERS_AT_ONCE) }).await?;
            cursor = page.next_cursor;
            let stretch =
                OrderStretch { first_no: cursor.unwrap_or(0), last_no: before - 1, orders: page.items };
            for service in Service::ALL.into_iter().filter(|service| service.follows_orders()) {
                let findings = services.books(service).audit_against_orders(stretch.clone()).await?;
                let (lost, late): (Vec<_>, _) =
                    findings.lags.into_iter().partition(|lag| lag.since_at < settled_before);
                report.pending += late.len() as i64;
                report.problems.extend(findings.problems);
                report.problems.extend(lost.into_iter().filter_map(|lag| lag.discrepancy));
            }
            report.problems.truncate(limits::PAGE_ITEMS as usize);
        }
        Ok(AuditReport { ok: report.problems.is_empty(), ..report })
    }
}

fn dead_letter(letter: DeadLetter) -> Discrepancy {
    Discrepancy {
        kind: "message".into(),
        subject: format!("dead letter {}", letter.id),
        detail: format!(
            "{} did not take {} {}: {}",
            letter.consumer_group, letter.topic, letter.message_id, letter.error
        ),
    }
}
