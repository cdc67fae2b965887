//! Members (会员): their accounts, addresses, points and growth.

mod accounts;
mod addresses;
mod audit;
mod ledger;
mod login;
mod rewards;

use bus::{Context, Handler, Workers};
use contracts::topics;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "member", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct MemberService {
    context: Context,
}

impl MemberService {
    pub fn new(context: Context, workers: &mut Workers) -> Self {
        let service = Self { context };
        workers.consume(topics::MEMBER_FIRST_ACCESS, Handler::batch(&service, Self::reward_visits));
        workers.consume(topics::MEMBER_ORDER_STATUS, Handler::batch(&service, Self::follow_orders));
        service
    }
}
