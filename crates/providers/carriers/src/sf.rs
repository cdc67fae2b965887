//! SF Express (顺丰), through its open platform (丰桥).

use base64::prelude::*;
use contracts::{Address, ParcelState, TrackingEvent, async_trait};
use kernel::{Clock, Result};
use md5::{Digest, Md5};
use outside::{Endpoint, Party, Refusal, text, twice};
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::{
    Carrier, Parcel, Sender, Tracked,
    express::{goods, items, phone, scan},
};

pub const GATEWAY: &str = "https://bspgw.sf-express.com/std/service";

const MOST_PER_QUERY: usize = 10;
const PASSED_ON: &str = "A1000";
/// The gateway turned the call away: a field, the time, the address, the permission, the rate or the signature.
const TURNED_AWAY: [&str; 7] = ["A1001", "A1002", "A1003", "A1004", "A1005", "A1006", "A1011"];
const SYSTEM_ERRORS: [&str; 3] = ["S0001", "S0003", "4001"];
const DUPLICATE: &str = "8016";
/// Not found, not placed, or cancelled already.
const NOTHING_TO_CANCEL: [&str; 4] = ["8018", "6150", "8024", "8037"];

pub struct Credentials {
    pub partner_id: String,
    pub check_word: String,
    /// The application was set up for 简易MD5, which hashes without encoding first.
    pub is_simple_md5: bool,
    pub monthly_card: Option<String>,
    /// `expressTypeId`.
    pub product: u32,
}

pub struct Sf {
    credentials: Credentials,
    sender: Sender,
    party: Party,
}

impl Sf {
    pub fn new(credentials: Credentials, sender: Sender, endpoint: Endpoint) -> Result<Self> {
        let party = Party::new(("SF Express", "顺丰"), endpoint, &[&credentials.check_word])?;
        Ok(Self { credentials, sender, party })
    }

    async fn call(&self, service: &str, request: &Value) -> Result<Result<Value, Refusal>> {
        let Credentials { partner_id, check_word, is_simple_md5, .. } = &self.credentials;
        let (data, now) = (request.to_string(), Clock::System.now().to_string());
        let fields = [
            ("partnerID", &**partner_id),
            ("requestID", &hex::encode(rand::random::<[u8; 16]>())),
            ("serviceCode", service),
            ("timestamp", &now),
            ("msgData", &data),
            ("msgDigest", &digest(&format!("{data}{now}{check_word}"), *is_simple_md5)),
        ];
        let answer = self.party.post_form(self.party.url.clone(), &fields).await?;
        let envelope = answer.json();
        let result: Value = serde_json::from_str(&text(&envelope["apiResultData"])).unwrap_or_default();
        let refusal =
            |code: String, message| Ok(Err(Refusal { reason: format!("{code} {}", text(message)), code }));
        let (gateway_code, code) = (text(&envelope["apiResultCode"]), text(&result["errorCode"]));
        match (&*gateway_code, &*text(&result["success"])) {
            (PASSED_ON, "true") => Ok(Ok(result["msgData"].clone())),
            (PASSED_ON, "false") if !SYSTEM_ERRORS.contains(&&*code) => refusal(code, &result["errorMsg"]),
            (code, _) if TURNED_AWAY.contains(&code) => refusal(gateway_code, &envelope["apiErrorMsg"]),
            _ => Err(self.party.unreadable(&answer)),
        }
    }

    /// The order that an earlier attempt placed.
    async fn search(&self, reference: i64) -> Result<Value> {
        let request = json!({"orderId": reference.to_string(), "searchType": "1", "language": "zh-CN"});
        self.call("EXP_RECE_SEARCH_ORDER_RESP", &request)
            .await?
            .map_err(|refusal| self.party.unknown(refusal.reason))
    }
}

#[async_trait]
impl Carrier for Sf {
    fn code(&self) -> &'static str {
        "sf"
    }

    fn tracks(&self) -> bool {
        true
    }

    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String> {
        let cargo = |(name, units)| json!({"name": name, "count": units, "unit": "件"});
        let mut request = json!({
            "language": "zh-CN",
            "orderId": parcel.reference.to_string(),
            "cargoDetails": goods(parcel).into_iter().map(cargo).collect::<Value>(),
            "contactInfoList": [contact(1, &self.sender.address), contact(2, parcel.receiver()?)],
            "payMethod": 1,
            "expressTypeId": self.credentials.product,
            "parcelQty": 1,
            "totalWeight": self.sender.kilograms(),
        });
        if let Some(card) = &self.credentials.monthly_card {
            request["monthlyCard"] = card.clone().into();
        }
        let order = match twice(|| self.call("EXP_RECE_CREATE_ORDER", &request)).await? {
            Ok(order) => order,
            Err(refusal) if refusal.code == DUPLICATE => self.search(parcel.reference).await?,
            Err(refusal) => return Err(self.party.refused(refusal.reason)),
        };
        let main = items(&order["waybillNoInfoList"]).find(|waybill| text(&waybill["waybillType"]) == "1");
        let (number, remark) = (main.map(|waybill| text(&waybill["waybillNo"])), text(&order["remark"]));
        match (&*text(&order["filterResult"]), number.filter(|number| !number.is_empty())) {
            ("3", _) => Err(self.party.refused(format!("不可收派 (outside the service area) {remark}"))),
            (_, Some(number)) => Ok(number),
            ("1", None) => {
                Err(self.party.refused(format!("需人工确认 (the address needs SF's review) {remark}")))
            }
            _ => Err(self.party.unknown("an order without a waybill")),
        }
    }

    async fn cancel_waybill(&self, reference: i64, _: Option<&str>) -> Result<()> {
        let request = json!({"orderId": reference.to_string(), "dealType": 2});
        match twice(|| self.call("EXP_RECE_UPDATE_ORDER", &request)).await? {
            Ok(outcome) if text(&outcome["resStatus"]) == "1" => {
                Err(self.party.refused("the order and its waybill do not match"))
            }
            Err(refusal) if !NOTHING_TO_CANCEL.contains(&&*refusal.code) => {
                Err(self.party.refused(refusal.reason))
            }
            _ => Ok(()),
        }
    }

    async fn track(&self, parcels: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>> {
        let mut scans = Vec::new();
        for batch in parcels.chunks(MOST_PER_QUERY) {
            // Asking by our own numbers needs neither a monthly card nor the buyer's phone number.
            let references: Vec<_> = batch.iter().map(|parcel| parcel.reference.to_string()).collect();
            let request = json!({
                "language": "zh-CN",
                "trackingType": 2,
                "trackingNumber": references,
                "methodType": 1,
            });
            let found = twice(|| self.call("EXP_RECE_SEARCH_ROUTES", &request)).await?;
            let found = found.map_err(|refusal| self.party.refused(refusal.reason))?;
            for parcel in batch {
                let journeys =
                    items(&found["routeResps"]).filter(|journey| journey["mailNo"] == parcel.tracking_no);
                for route in journeys.flat_map(|journey| items(&journey["routes"])) {
                    let state = state(&text(&route["opCode"]));
                    scans.push((
                        parcel.reference,
                        scan(&self.party, state, &route["acceptTime"], &route["remark"])?,
                    ));
                }
            }
        }
        Ok(scans)
    }
}

/// The standard way encodes as Java's `URLEncoder` does, which leaves `*` alone and escapes `~`.
fn digest(message: &str, is_simple: bool) -> String {
    let encoded: String = form_urlencoded::byte_serialize(message.as_bytes()).collect();
    BASE64_STANDARD.encode(Md5::digest(if is_simple { message } else { &encoded }))
}

fn contact(role: u8, address: &Address) -> Value {
    let (kind, number) = phone(address, "tel");
    json!({
        "contactType": role,
        "contact": address.name,
        kind: number,
        "country": "CN",
        "province": address.province,
        "city": address.city,
        "county": address.district,
        "address": address.street,
    })
}

fn state(operation: &str) -> ParcelState {
    match operation {
        "50" | "54" => ParcelState::Collected,
        "44" => ParcelState::OutForDelivery,
        "80" | "8000" => ParcelState::Delivered,
        "33" | "70" | "99" | "648" => ParcelState::Problem,
        _ => ParcelState::InTransit,
    }
}
