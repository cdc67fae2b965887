//! STO Express (申通), through its open platform.

use base64::prelude::*;
use contracts::{Address, ParcelState, TrackingEvent, async_trait};
use kernel::Result;
use md5::{Digest, Md5};
use outside::{Answer, Endpoint, Party, text, twice};
use serde_json::{Value, json};

use crate::{
    Carrier, Parcel, Sender, Tracked,
    express::{contents, goods, items, packing_list, phone, scan},
};

pub const GATEWAY: &str = "https://cloudinter-linkgateway.sto.cn/gateway/link.do";

/// An API's name, and the application at STO that serves it.
type Api = (&'static str, &'static str);
const CREATE: Api = ("OMS_EXPRESS_ORDER_CREATE", "sto_oms");
const CANCEL: Api = ("EDI_MODIFY_ORDER_CANCEL", "edi_modify_order");
const TRACE: Api = ("STO_TRACE_QUERY_COMMON", "sto_trace_query");

const MOST_PER_QUERY: usize = 10;
/// No courier is dispatched for it.
const ORDINARY_ORDER: &str = "01";
// STO's error codes are not public, so its messages decide.
const SYSTEM_ERRORS: [&str; 3] = ["超时", "系统异常", "系统错误"];
const NOTHING_TO_CANCEL: [&str; 2] = ["不存在", "已取消"];

pub struct Credentials {
    pub app_key: String,
    pub secret: String,
    pub resource_code: String,
    pub order_source: String,
    /// The e-waybill account at a branch.
    pub site_code: String,
    pub customer: String,
    pub site_password: String,
}

pub struct Sto {
    credentials: Credentials,
    sender: Sender,
    party: Party,
}

impl Sto {
    pub fn new(credentials: Credentials, sender: Sender, endpoint: Endpoint) -> Result<Self> {
        let party =
            Party::new(("STO", "申通"), endpoint, &[&credentials.secret, &credentials.site_password])?;
        Ok(Self { credentials, sender, party })
    }

    async fn call(&self, (api, server): Api, request: &Value) -> Result<Value> {
        let content = request.to_string();
        let fields = [
            ("api_name", api),
            ("content", &content),
            ("from_appkey", &self.credentials.app_key),
            ("from_code", &self.credentials.resource_code),
            ("to_appkey", server),
            ("to_code", server),
            ("data_digest", &digest(&content, &self.credentials.secret)),
        ];
        let answer = self.party.post_form(self.party.url.clone(), &fields).await?;
        let [success, needs_retry, code, message] =
            outcome(&answer, ["success", "needRetry", "errorCode", "errorMsg"]);
        let is_passing = needs_retry == "true" || SYSTEM_ERRORS.iter().any(|words| message.contains(words));
        match &*success {
            "true" => Ok(answer.json()["data"].take()),
            "false" if !is_passing => Err(self.party.refused(format!("{code} {message}"))),
            _ => Err(self.party.unreadable(&answer)),
        }
    }
}

#[async_trait]
impl Carrier for Sto {
    fn code(&self) -> &'static str {
        "sto"
    }

    fn tracks(&self) -> bool {
        true
    }

    async fn create_waybill(&self, parcel: &Parcel<'_>) -> Result<String> {
        let Credentials { order_source, site_code, customer, site_password, .. } = &self.credentials;
        let goods = goods(parcel);
        let request = json!({
            "orderNo": parcel.reference.to_string(),
            "orderSource": order_source,
            "billType": "00",
            "orderType": ORDINARY_ORDER,
            "sender": contact(&self.sender.address),
            "receiver": contact(parcel.receiver()?),
            "cargo": {
                "battery": "10",
                "goodsType": "小件",
                "goodsName": contents(&goods),
                "goodsCount": goods.iter().map(|(_, units)| units).sum::<i64>(),
                "weight": self.sender.kilograms(),
            },
            "remark": packing_list(&goods),
            "customer": {"siteCode": site_code, "customerName": customer, "sitePwd": site_password},
        });
        // If STO refuses a repeat instead of answering it, giving the shipment up cancels the first by its
        // reference.
        let number = text(&twice(|| self.call(CREATE, &request)).await?["waybillNo"]);
        if number.is_empty() { Err(self.party.unknown("an order without a waybill")) } else { Ok(number) }
    }

    async fn cancel_waybill(&self, reference: i64, tracking_no: Option<&str>) -> Result<()> {
        let (kind, number) = tracking_no
            .map_or(("sourceOrderId", reference.to_string()), |number| ("billCode", number.into()));
        let request =
            json!({kind: number, "orderSource": self.credentials.order_source, "orderType": ORDINARY_ORDER});
        match twice(|| self.call(CANCEL, &request)).await {
            Err(error)
                if error.is_refusal()
                    && NOTHING_TO_CANCEL.iter().any(|words| error.to_string().contains(words)) =>
            {
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }

    async fn track(&self, parcels: &[Tracked]) -> Result<Vec<(i64, TrackingEvent)>> {
        let mut scans = Vec::new();
        for batch in parcels.chunks(MOST_PER_QUERY) {
            let numbers: Vec<_> = batch.iter().map(|parcel| &parcel.tracking_no).collect();
            let request = json!({"order": "asc", "waybillNoList": numbers});
            let found = twice(|| self.call(TRACE, &request)).await?;
            for parcel in batch {
                for trace in items(&found[&parcel.tracking_no]) {
                    let state = state(&text(&trace["scanType"]));
                    scans.push((
                        parcel.reference,
                        scan(&self.party, state, &trace["opTime"], &trace["memo"])?,
                    ));
                }
            }
        }
        Ok(scans)
    }
}

fn digest(content: &str, secret: &str) -> String {
    BASE64_STANDARD.encode(Md5::digest(format!("{content}{secret}")))
}

/// Fields of the answer. The gateway writes its own errors as flat XML, even to a request in JSON.
fn outcome<const N: usize>(answer: &Answer, names: [&str; N]) -> [String; N] {
    let (json, xml) = (answer.json(), answer.text());
    let element =
        |name| Some(xml.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.into());
    names.map(|name| if json.is_object() { text(&json[name]) } else { element(name).unwrap_or_default() })
}

fn contact(address: &Address) -> Value {
    let (kind, number) = phone(address, "tel");
    // Some cities have no districts, and STO wants one all the same.
    let area = if address.district.is_empty() { &address.city } else { &address.district };
    json!({
        "name": address.name,
        kind: number,
        "province": address.province,
        "city": address.city,
        "area": area,
        "address": address.street,
    })
}

fn state(scan_type: &str) -> ParcelState {
    match scan_type {
        "收件" => ParcelState::Collected,
        // A locker or a station is not the buyer yet.
        "派件" | "第三方代派" | "派件入柜" | "柜机代收" | "驿站代收" | "第三方代收" => {
            ParcelState::OutForDelivery
        }
        "签收" | "客户签收" | "快件取出" => ParcelState::Delivered,
        "问题件" | "留仓件" => ParcelState::Problem,
        "退回件" => ParcelState::Returned,
        _ => ParcelState::InTransit,
    }
}
