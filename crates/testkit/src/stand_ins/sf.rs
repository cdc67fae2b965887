//! SF Express's open platform.

use base64::prelude::*;
use jiff::Timestamp;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::{
    Call, CarrierStandIn, Waybill,
    server::{Answer, Protocol, Request, answer_with, require, require_now},
    waybills::{Scan, Waybills, contact},
};
use crate::Fields;

const PARTNER_ID: &str = "STANDIN77";
const CHECK_WORD: &str = "theCheckWordOfTheStandIn";
/// For each `Stage`.
const OPERATIONS: [&str; 6] = ["50", "30", "9999", "70", "44", "80"];

#[derive(Default)]
pub struct Sf {
    pub with_simple_md5: bool,
}

impl Sf {
    pub async fn start(self) -> CarrierStandIn {
        let options = [("sf-partner-id", PARTNER_ID), ("sf-check-word", CHECK_WORD)];
        CarrierStandIn::with_sender(self, ("sf-gateway", "/std/service"), &options).await
    }

    fn digest(&self, form: &Value) -> String {
        let message = [form.text("msgData"), form.text("timestamp"), CHECK_WORD].concat();
        let as_java_encodes = |byte: u8| match byte {
            b' ' => "+".into(),
            _ if byte.is_ascii_alphanumeric() || b".-*_".contains(&byte) => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let hashed =
            if self.with_simple_md5 { message } else { message.bytes().map(as_java_encodes).collect() };
        BASE64_STANDARD.encode(Md5::digest(hashed))
    }
}

impl Protocol<Waybills> for Sf {
    fn call(&self, request: &Request) -> Call {
        match request.form().text("serviceCode") {
            "EXP_RECE_CREATE_ORDER" => Call::Create,
            "EXP_RECE_SEARCH_ORDER_RESP" => Call::Query,
            "EXP_RECE_UPDATE_ORDER" => Call::Cancel,
            "EXP_RECE_SEARCH_ROUTES" => Call::Track,
            other => panic!("there is no service {other}"),
        }
    }

    fn answer(&self, request: &Request, waybills: &mut Waybills) -> Answer {
        let form = request.form();
        assert_eq!((request.uri.path(), form.text("partnerID")), ("/std/service", PARTNER_ID));
        assert!(form.text("requestID").len() <= 40 && form["accessToken"].is_null());
        require_now(Timestamp::from_millisecond(form.text("timestamp").parse().unwrap()).unwrap());
        if form.text("msgDigest") != self.digest(&form) {
            return envelope("A1006", "数字签名无效", "");
        }
        let data: Value = serde_json::from_str(form.text("msgData")).unwrap();
        let outcome = match self.call(request) {
            Call::Create => create(&data, waybills),
            Call::Track => Ok(routes(&data, waybills)),
            call => match waybills.find(data.text("orderId")) {
                None => Err(("8018", "未获取到订单信息".into())),
                Some(waybill) if call == Call::Query => Ok(order(waybill, "2")),
                Some(waybill) if waybill.is_cancelled => Err(("8037", "已消单".into())),
                Some(waybill) => {
                    waybill.is_cancelled = data["dealType"] == 2;
                    Ok(json!({"orderId": waybill.reference, "resStatus": 2}))
                }
            },
        };
        let result = match outcome {
            Ok(data) => json!({"success": true, "errorCode": "S0000", "msgData": data}),
            Err((code, message)) => json!({"success": false, "errorCode": code, "errorMsg": message}),
        };
        envelope("A1000", "", &result.to_string())
    }

    fn gateway_error(&self, _: &Request) -> Answer {
        envelope("A1009", "目标服务器不可达", "")
    }
}

fn create(data: &Value, waybills: &mut Waybills) -> Result<Value, (&'static str, String)> {
    require(data, &["language", "orderId", "payMethod", "expressTypeId"]);
    let [_, receiver] = [1, 2].map(|role| {
        let party = data.list("contactInfoList").iter().find(|party| party["contactType"] == role).unwrap();
        require(party, &["country", "address"]);
        contact(party, "contact", "tel", &["province", "city", "county", "address"])
    });
    if waybills.find(data.text("orderId")).is_some() {
        return Err(("8016", "重复下单".into()));
    }
    if let Some(reason) = &waybills.refusal {
        return Err(("8057", reason.clone()));
    }
    let goods =
        data.list("cargoDetails").iter().map(|cargo| format!("{}×{}", cargo.text("name"), cargo["count"]));
    let waybill = Waybill {
        number: waybills.issue("SF1"),
        reference: data.text("orderId").into(),
        receiver,
        goods: goods.collect::<Vec<_>>().join("；"),
        ..Waybill::default()
    };
    let answer = order(&waybill, 2);
    waybills.all.push(waybill);
    Ok(answer)
}

/// Creating writes `filterResult` as a number, and searching as text.
fn order(waybill: &Waybill, serviceable: impl Into<Value>) -> Value {
    let numbers = json!([
        {"waybillType": 3, "waybillNo": "SF-RECEIPT"},
        {"waybillType": 1, "waybillNo": waybill.number},
    ]);
    json!({"orderId": waybill.reference, "filterResult": serviceable.into(), "waybillNoInfoList": numbers})
}

fn routes(data: &Value, waybills: &Waybills) -> Value {
    let asked = data.list("trackingNumber");
    assert!((1..=10).contains(&asked.len()) && data["methodType"] == 1, "{data}");
    assert_eq!(data["trackingType"], 2, "asking by waybill needs a monthly card or a phone number");
    let route = |scan: &Scan| {
        json!({
            "opCode": OPERATIONS[scan.stage as usize],
            "acceptTime": scan.time,
            "remark": scan.remark,
        })
    };
    let found = waybills.all.iter().rev().filter(|waybill| asked.contains(&json!(waybill.reference)));
    let journey = |waybill: &Waybill| {
        json!({
            "mailNo": waybill.number,
            "routes": Value::from_iter(waybill.scans.iter().map(route)),
        })
    };
    json!({"routeResps": Value::from_iter(found.map(journey))})
}

fn envelope(code: &str, message: &str, result: &str) -> Answer {
    answer_with(
        200,
        json!({"apiResultCode": code, "apiErrorMsg": message, "apiResultData": result}).to_string(),
    )
}
