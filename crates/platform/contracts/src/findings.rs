//! How a service reports to the audit.

use std::{collections::HashMap, fmt::Debug};

use kernel::{Ids, limits};

use crate::{Discrepancy, Findings, Lag, Order, OrderStretch};

impl Findings {
    pub fn problem(&mut self, kind: &str, subject: String, detail: String) {
        if self.problems.len() < limits::PAGE_ITEMS as usize {
            self.problems.push(Discrepancy { kind: kind.into(), subject, detail });
        }
    }

    pub fn lag(&mut self, kind: &str, subject: String, detail: String, since_at: i64) {
        let discrepancy = Some(Discrepancy { kind: kind.into(), subject, detail });
        self.lags.push(Lag { discrepancy, since_at });
    }
}

impl OrderStretch {
    /// Compares a follower's books with the orders. `booked` gives an order's number, the version seen and
    /// the position booked. The default position stands for an order that the follower has nothing on.
    pub fn compare<P: Default + PartialEq + Debug>(
        &self,
        kind: &str,
        booked: impl IntoIterator<Item = (i64, i64, P)>,
        position_of: impl Fn(&Order) -> P,
    ) -> Findings {
        let mut books: HashMap<_, _> =
            booked.into_iter().map(|(no, version, position)| (no, (version, position))).collect();
        let mut findings = Findings::default();
        for order in &self.orders {
            let (version, booked) = books.remove(&order.order_no).unwrap_or_default();
            let wanted = position_of(order);
            // A higher version means that the order moved on after it was read.
            if booked == wanted || version > order.version {
                continue;
            }
            let subject = format!("order {}", order.order_no);
            let detail = format!("booked {booked:?}, but the order says {wanted:?}");
            match version < order.version {
                true => findings.lag(kind, subject, detail, order.updated_at),
                false => findings.problem(kind, subject, detail),
            }
        }
        for (order_no, (_, booked)) in books.into_iter().filter(|(_, (_, booked))| *booked != P::default()) {
            let detail = format!("booked {booked:?}, but there is no such order");
            findings.lag(kind, format!("order {order_no}"), detail, Ids::made_at(order_no));
        }
        findings
    }
}
