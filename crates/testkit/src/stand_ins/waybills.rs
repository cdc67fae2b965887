//! A carrier's books, and what its couriers do.

use serde_json::Value;

use super::{
    StandIn,
    server::{Protocol, require},
};
use crate::Fields;

pub type CarrierStandIn = StandIn<Waybills>;

#[derive(Default)]
pub struct Waybills {
    pub(super) all: Vec<Waybill>,
    /// Why new orders are turned down.
    pub(super) refusal: Option<String>,
    issued: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Waybill {
    pub number: String,
    /// The shop's number for it.
    pub reference: String,
    /// Name, phone and address, with a space between them.
    pub receiver: String,
    /// Such as `绿茶×1；茶杯×2`.
    pub goods: String,
    pub is_cancelled: bool,
    pub(super) scans: Vec<Scan>,
}

#[derive(Clone, Debug)]
pub(super) struct Scan {
    pub stage: Stage,
    pub time: String,
    pub remark: String,
}

#[derive(Clone, Copy, Debug)]
pub enum Stage {
    PickedUp,
    Moving,
    /// A code that no list explains.
    Unlisted,
    Failed,
    Delivering,
    Signed,
}

impl Waybills {
    pub(super) fn issue(&mut self, prefix: &str) -> String {
        let number = format!("{prefix}{:012}", self.issued.len() + 1);
        self.issued.push(number.clone());
        number
    }

    pub(super) fn has_issued(&self, number: &str) -> bool {
        self.issued.iter().any(|issued| issued == number)
    }

    /// By the carrier's number or by the shop's.
    pub(super) fn find(&mut self, key: &str) -> Option<&mut Waybill> {
        self.all.iter_mut().find(|waybill| waybill.number == key || waybill.reference == key)
    }
}

impl CarrierStandIn {
    pub(super) async fn with_sender(
        protocol: impl Protocol<Waybills>,
        gateway: (&str, &str),
        options: &[(&str, &str)],
    ) -> Self {
        let sender = [
            ("sender-name", "茶铺"),
            ("sender-phone", "0571-88888888"),
            ("sender-province", "浙江省"),
            ("sender-city", "杭州市"),
            // These signs are where the ways to URL-encode differ.
            ("sender-street", "龙井路 1*2~3 号 (A+B&C)"),
        ];
        Self::start(protocol, gateway, &[options, &sender].concat()).await
    }

    pub fn waybills(&self) -> Vec<Waybill> {
        self.state().all.clone()
    }

    pub fn refuse_orders(&self, reason: Option<&str>) {
        self.state().refusal = reason.map(Into::into);
    }

    /// Scans are reported in the order in which they were added. The time is Beijing's.
    pub fn scan(&self, number: &str, stage: Stage, time: &str, remark: &str) {
        self.state().find(number).unwrap().scans.push(Scan {
            stage,
            time: time.into(),
            remark: remark.into(),
        });
    }
}

/// A [`Waybill::receiver`], from a contact with these names for its fields.
pub(super) fn contact(contact: &Value, name: &str, landline: &str, address: &[&str]) -> String {
    require(contact, &[name]);
    let mobile = contact["mobile"].as_str().inspect(|mobile| assert_eq!(mobile.len(), 11));
    let address: String = address.iter().filter_map(|part| contact[part].as_str()).collect();
    format!("{} {} {address}", contact.text(name), mobile.unwrap_or_else(|| contact.text(landline)))
}
