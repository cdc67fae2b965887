//! Members (会员): their accounts, addresses, points and growth.

mod accounts;
mod addresses;
mod audit;
mod expiry;
mod holds;
mod ledger;
mod levels;
mod login;
mod mail;
mod mailer;
mod position;
mod resets;
mod visits;

use bus::{Context, Handler, Workers};
use contracts::topics;
pub use mailer::Mailer;
use store::Migrations;

pub const MIGRATIONS: Migrations =
    Migrations { owner: "member", steps: &[include_str!("../migrations/1.sql")] };

#[derive(Clone)]
pub struct MemberService {
    context: Context,
    public_url: String,
    mailer: Option<Mailer>,
}

impl MemberService {
    pub fn new(context: Context, public_url: String, mailer: Option<Mailer>, workers: &mut Workers) -> Self {
        let service = Self { context, public_url, mailer };
        workers.consume(topics::MEMBER_ORDER_MAIL, Handler::batch(&service, Self::queue_order_mail));
        workers.consume(topics::MEMBER_MAIL, Handler::each(&service, Self::send_mail));
        workers.prune(mail::OLD_MARKS);
        workers.prune(resets::OLD_LINKS);
        workers.consume(topics::MEMBER_FIRST_ACCESS, Handler::batch(&service, Self::reward_visits));
        workers.hold(&service, topics::MEMBER_ORDER_STATUS, topics::MEMBER_CHECKOUT_FAILED);
        workers.sweep(contracts::Service::Member, expiry::DUE, Handler::each(&service, Self::expire_points));
        service
    }
}
