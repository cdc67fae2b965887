//! Members (会员): their accounts, addresses, points and growth.

mod accounts;
mod addresses;
mod audit;
mod expiry;
mod holds;
mod ledger;
mod levels;
mod login;
mod position;
mod visits;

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
        workers.hold(&service, topics::MEMBER_ORDER_STATUS, topics::MEMBER_CHECKOUT_FAILED);
        workers.sweep(contracts::Service::Member, expiry::DUE, Handler::each(&service, Self::expire_points));
        service
    }
}
