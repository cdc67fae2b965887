//! JD Logistics (京东物流), through its open platform. JD finds an order only by its own numbers,
//! so the waybill's is drawn first: after a time-out, that is what we ask about.

use contracts::{Address, ParcelState, TrackingEvent, async_trait};
use futures_util::future::try_join_all;
use kernel::{Clock, OrInternal, Result};
use md5::{Digest, Md5};
use outside::{Endpoint, Party, Refusal, china, text, twice};
use serde_json::{Value, json};

use crate::{
    Carrier, Parcel, Sender, Tracked,
    express::{contents, goods, items, packing_list, phone, scan},
};

pub const GATEWAY: &str = "https://api.jdl.com";

/// JD traces one waybill to a call.
const QUERIES_AT_ONCE: usize = 5;
const BUSINESS_TO_CONSUMER: u8 = 1;
const MONTHLY_SETTLEMENT: u8 = 3;
const NOT_JDS_MARKETPLACE: &str = "0030001";
/// Couriers weigh this many cubic centimetres as a gram, so the declared volume never raises the price.
const VOLUME_PER_GRAM: u32 = 5;
const NO_SUCH_ORDER: &str = "1206002";
const CANCELLED: &str = "690";

pub struct Credentials {
    pub app_key: String,
    pub app_secret: String,
    pub access_token: String,
    pub customer_code: String,
    pub product: String,
}

pub struct Jd {
    credentials: Credentials,
    sender: Sender,
    party: Party,
}

impl Jd {
    pub fn new(credentials: Credentials, sender: Sender, endpoint: Endpoint) -> Result<Self> {
        let secrets = [&*credentials.app_secret, &credentials.access_token];
        Ok(Self {
            party: Party::new(("JD Logistics", "京东物流"), endpoint, &secrets)?, credentials, sender
        })
    }

    async fn call(&self, operation: &str, mut request: Value) -> Result<Result<Value, Refusal>> {
        request["orderOrigin"] = BUSINESS_TO_CONSUMER.into();
        request["customerCode"] = self.credentials.customer_code.clone().into();
        let (path, body) = (format!("/ecap/v1/orders/{operation}"), json!([request]).to_string());
        twice(|| self.post(&path, &body)).await
    }

    async fn post(&self, path: &str, body: &str) -> Result<Result<Value, Refusal>> {
        let (mut url, now) = (self.party.url.join(path).or_internal()?, china::plain(Clock::System.now())?);
        url.query_pairs_mut().extend_pairs([
            ("LOP-DN", "ECAP"),
            ("app_key", &self.credentials.app_key),
            ("access_token", &self.credentials.access_token),
            ("timestamp", &now),
            ("v", "2.0"),
            ("algorithm", "md5-salt"),
            ("sign", &signature(&self.credentials, path, body, &now)),
        ]);
        let answer = self.party.post(url, "application/json", body.into()).await?;
        let mut json = answer.json();
        let code = text(&json["code"]);
        let is_passing = code.parse().is_ok_and(|code: u32| (4_000..5_000).contains(&code));
        match &*text(&json["success"]) {
            "true" => Ok(Ok(json["data"].take())),
            "false" if !is_passing => {
                let reason = format!("{code} {} {}", text(&json["msg"]), text(&json["subMsg"]));
                Ok(Err(Refusal { code, reason }))
            }
            // The gateway's own errors, such as an expired token, have no settled shape.
            "" if json.is_object() && !answer.status.is_server_error() => {
                Ok(Err(Refusal { code, reason: json.to_string() }))
            }
            _ => Err(self.party.unreadable(&answer)),
        }
    }

    /// `None` if JD shows no order under that waybill.
    async fn status(&self, number: &str) -> Result<Option<String>> {
        let order = self.call("status/get", json!({"waybillCode": number})).await?.unwrap_or_default();
        Ok(Some(text(&order["status"])).filter(|status| !status.is_empty()))
    }

    async fn trace(&self, parcel: &Tracked) -> Result<Vec<(i64, TrackingEvent)>> {
        let found = self.call("trace/query", json!({"waybillCode": parcel.tracking_no})).await?;
        let found = found.map_err(|refusal| self.party.refused(refusal.reason))?;
        let read = |trace: &Value| {
            let state = state(&text(&trace["category"]));
            Ok((
                parcel.reference,
                scan(&self.party, state, &trace["operationTime"], &trace["operationRemark"])?,
            ))
        };
        items(&found["traceDetails"]).map(read).collect()
    }
}

#[async_trait]
impl Carrier for Jd {
    fn code(&self) -> &'static str {
        "jd"
    }

    fn tracks(&self) -> bool {
        true
    }

    async fn draw_number(&self) -> Result<Option<String>> {
        let drawn = self.call("pregetwaybillcodes", json!({"sum": 1})).await?;
        let drawn = drawn.map_err(|refusal| self.party.refused(refusal.reason))?;
        let number =
            waybill_in(&drawn).ok_or_else(|| self.party.unknown(format!("no waybill number in {drawn}")))?;
        Ok(Some(number.into()))
    }

    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String> {
        let number = parcel.tracking_no.ok_or("JD's number was not drawn first").or_internal()?;
        let goods = goods(parcel);
        let request = json!({
            "orderId": parcel.reference.to_string(),
            "waybillCode": number,
            "senderContact": contact(&self.sender.address),
            "receiverContact": contact(parcel.receiver()?),
            "productsReq": {"productCode": self.credentials.product},
            "settleType": MONTHLY_SETTLEMENT,
            "cargoes": [{
                "name": contents(&goods),
                // Parcels, not units.
                "quantity": 1,
                "weight": self.sender.kilograms(),
                "volume": self.sender.parcel_grams * VOLUME_PER_GRAM,
            }],
            "remark": packing_list(&goods),
            "CommonChannelInfo": {"channelCode": NOT_JDS_MARKETPLACE},
        });
        match self.call("create", request).await? {
            Ok(order) => Ok(order["waybillCode"].as_str().unwrap_or(number).into()),
            // A repeat is refused too.
            Err(_) if self.status(number).await?.is_some_and(|status| status != CANCELLED) => {
                Ok(number.into())
            }
            Err(refusal) => Err(self.party.refused(refusal.reason)),
        }
    }

    async fn cancel_waybill(&self, _: i64, tracking_no: Option<&str>) -> Result<()> {
        let Some(number) = tracking_no else { return Ok(()) };
        let request = json!({
            "waybillCode": number,
            "cancelReason": "商家取消发货",
            "cancelReasonCode": "1",
            "cancelType": 1,
        });
        match self.call("cancel", request).await? {
            Err(refusal)
                if refusal.code != NO_SUCH_ORDER
                    && self.status(number).await?.as_deref() != Some(CANCELLED) =>
            {
                Err(self.party.refused(refusal.reason))
            }
            _ => Ok(()),
        }
    }

    async fn track(&self, parcels: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>> {
        let mut scans = Vec::new();
        for batch in parcels.chunks(QUERIES_AT_ONCE) {
            scans.extend(try_join_all(batch.iter().map(|parcel| self.trace(parcel))).await?.concat());
        }
        Ok(scans)
    }
}

fn signature(credentials: &Credentials, path: &str, body: &str, now: &str) -> String {
    let Credentials { app_key, app_secret, access_token, .. } = credentials;
    hex::encode(Md5::digest(format!(
        "{app_secret}access_token{access_token}app_key{app_key}method{path}param_json{body}timestamp{now}v2.0{app_secret}"
    )))
}

/// The field's name is not public, but every number begins with JD.
fn waybill_in(drawn: &Value) -> Option<&str> {
    match drawn {
        Value::Array(list) => list.iter().find_map(waybill_in),
        Value::Object(fields) => fields.values().find_map(waybill_in),
        other => other.as_str().filter(|text| text.starts_with("JD")),
    }
}

fn contact(address: &Address) -> Value {
    let ((kind, number), Address { name, province, city, district, street, .. }) =
        (phone(address, "phone"), address);
    json!({"name": name, kind: number, "fullAddress": format!("{province}{city}{district}{street}")})
}

fn state(category: &str) -> ParcelState {
    match category {
        "100" | "390" => ParcelState::Shipped,
        "420" => ParcelState::Collected,
        "440" => ParcelState::OutForDelivery,
        "510" => ParcelState::Delivered,
        "530" | CANCELLED => ParcelState::Problem,
        "700" => ParcelState::Returned,
        _ => ParcelState::InTransit,
    }
}
