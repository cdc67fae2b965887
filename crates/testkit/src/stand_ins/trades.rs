//! A payment provider's books, and what its buyers do.

use std::{collections::BTreeMap, ops::Deref};

use serde_json::Value;
use url::{Position, Url};

use super::StandIn;
use crate::{Client, Fields, Reply};

#[derive(Default)]
pub struct Trades {
    pub(super) by_number: BTreeMap<String, Trade>,
    /// The merchant's balance is too low to refund.
    pub(super) lacks_funds: bool,
}

#[derive(Clone, Default)]
pub(super) struct Trade {
    pub number: String,
    pub amount: i64,
    pub notify_url: String,
    pub qr_code: String,
    /// The buyer has scanned the code or opened the cashier.
    pub is_seen: bool,
    pub is_paid: bool,
    pub is_closed: bool,
    pub refunds: BTreeMap<String, i64>,
}

impl Trade {
    pub fn refunded(&self) -> i64 {
        self.refunds.values().sum()
    }
}

#[derive(Clone, Copy)]
pub enum Notice<'a> {
    Paid,
    /// With Alipay's form fields or WeChat Pay's headers added or replaced.
    PaidWith(&'a [(&'a str, &'a str)]),
    WronglySigned,
    OtherMerchant,
    /// One fen less.
    OtherAmount,
    /// About the latest refund.
    Refunded,
}

pub(super) struct Notification {
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

pub struct PaymentStandIn {
    pub(super) server: StandIn<Trades>,
    pub(super) write: fn(&Trade, Notice) -> Notification,
    /// Whether the shop's answer stops the repeats. Panics on one that is neither yes nor no.
    pub(super) is_accepted: fn(&Reply) -> bool,
}

impl PaymentStandIn {
    pub fn with_option(self, name: &str, value: &str) -> Self {
        Self { server: self.server.with_option(name, value), ..self }
    }

    /// The buyer follows the address of a prepared payment, or scans its code.
    pub async fn present(&self, prepared: &Value) {
        if let Some(cashier) = prepared["redirect_url"].as_str() {
            let (client, path) = on_loopback(cashier);
            assert_eq!(client.get(&path).await.text(), "cashier");
        }
        let mut trades = self.state();
        let trade = trades.by_number.get_mut(prepared.text("payment_no")).unwrap();
        assert_eq!(trade.qr_code, prepared["qr_code"].as_str().unwrap_or_default());
        trade.is_seen = true;
    }

    /// The money is taken, even for a closed trade, and the shop is not told.
    pub fn pay(&self, payment_no: &str) {
        self.state().by_number.get_mut(payment_no).unwrap().is_paid = true;
    }

    /// Returns whether the shop accepted it.
    pub async fn notify(&self, payment_no: &str, notice: Notice<'_>) -> bool {
        self.notify_altered(payment_no, notice, |body| body).await
    }

    /// The body is changed after it was signed.
    pub async fn notify_altered(
        &self,
        payment_no: &str,
        notice: Notice<'_>,
        alter: fn(String) -> String,
    ) -> bool {
        let trade = self.state().by_number[payment_no].clone();
        let (Notification { headers, body }, (client, path)) =
            ((self.write)(&trade, notice), on_loopback(&trade.notify_url));
        let client = headers.iter().fold(client, |client, (name, value)| client.with_header(name, value));
        (self.is_accepted)(&client.send("POST", &path, alter(body)).await)
    }

    /// Paid, and refunded.
    pub fn books(&self, payment_no: &str) -> (i64, i64) {
        let trade = &self.state().by_number[payment_no];
        (if trade.is_paid { trade.amount } else { 0 }, trade.refunded())
    }

    pub fn is_closed(&self, payment_no: &str) -> bool {
        self.state().by_number[payment_no].is_closed
    }

    pub fn lack_funds(&self, lacks: bool) {
        self.state().lacks_funds = lacks;
    }
}

impl Deref for PaymentStandIn {
    type Target = StandIn<Trades>;

    fn deref(&self) -> &Self::Target {
        &self.server
    }
}

fn on_loopback(address: &str) -> (Client, String) {
    let url = Url::parse(address).unwrap();
    assert_eq!(url.host_str(), Some("127.0.0.1"));
    (Client::new(url.port().unwrap(), ""), url[Position::BeforePath..].into())
}
