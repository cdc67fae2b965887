//! JD Logistics' open platform.

use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::{
    Call, CarrierStandIn, Waybill,
    server::{Answer, Protocol, Request, answer_with, beijing_time, require, require_now},
    waybills::{Scan, Waybills, contact},
};
use crate::Fields;

const APP_KEY: &str = "standin77";
const SECRET: &str = "theSecretOfTheStandIn";
const TOKEN: &str = "theTokenOfTheStandIn";
const CUSTOMER: &str = "010K000077";
/// For each `Stage`.
const CATEGORIES: [u16; 6] = [420, 430, 999, 530, 440, 510];

pub async fn start() -> CarrierStandIn {
    let options = [
        ("jd-app-key", APP_KEY),
        ("jd-app-secret", SECRET),
        ("jd-access-token", TOKEN),
        ("jd-customer-code", CUSTOMER),
    ];
    CarrierStandIn::with_sender(Jd, ("jd-gateway", ""), &options).await
}

struct Jd;

impl Protocol<Waybills> for Jd {
    fn call(&self, request: &Request) -> Call {
        match request.uri.path().strip_prefix("/ecap/v1/orders/").unwrap() {
            "pregetwaybillcodes" => Call::DrawNumber,
            "create" => Call::Create,
            "status/get" => Call::Query,
            "cancel" => Call::Cancel,
            "trace/query" => Call::Track,
            other => panic!("there is no {other}"),
        }
    }

    fn answer(&self, request: &Request, waybills: &mut Waybills) -> Answer {
        let query = request.query();
        assert_eq!(["LOP-DN", "app_key", "v"].map(|name| query.text(name)), ["ECAP", APP_KEY, "2.0"]);
        assert!(request.method == "POST" && request.header("content-type").starts_with("application/json"));
        require_now(beijing_time(query.text("timestamp")));
        if query.text("access_token") != TOKEN || query.text("sign") != signature(request) {
            let error = json!({"code": 19, "zh_desc": format!("令牌或签名无效 {}", query["access_token"])});
            return answer_with(401, json!({"error_response": error}).to_string());
        }
        let [body]: [Value; 1] = serde_json::from_slice(&request.body).unwrap();
        assert_eq!((body.number("orderOrigin"), body.text("customerCode")), (1, CUSTOMER));
        let outcome = match self.call(request) {
            Call::DrawNumber => Ok((0..body.number("sum")).map(|_| waybills.issue("JDV")).collect()),
            Call::Create => create(&body, waybills),
            call => match waybills.find(body.text("waybillCode")) {
                Some(waybill) => on_waybill(call, waybill, &body),
                // What a number that was only drawn gets is not public. This is the answer easiest to misread.
                None if call == Call::Query => Ok(Value::Null),
                None => Err((1_206_002, "订单不存在".into())),
            },
        };
        outcome.map_or_else(failure, |data| {
            answer_with(200, json!({"success": true, "code": 0, "data": data}).to_string())
        })
    }

    fn gateway_error(&self, _: &Request) -> Answer {
        failure((4_001, "系统繁忙".into()))
    }
}

fn signature(request: &Request) -> String {
    let query = request.query();
    let mut signed = vec![("method", request.uri.path()), ("param_json", request.text())];
    signed.extend(["access_token", "app_key", "timestamp", "v"].map(|name| (name, query.text(name))));
    signed.sort();
    let joined: String = signed.into_iter().flat_map(|(name, value)| [name, value]).collect();
    hex::encode(Md5::digest([SECRET, &joined, SECRET].concat()))
}

type Failure = (u32, String);

fn create(body: &Value, waybills: &mut Waybills) -> Result<Value, Failure> {
    require(body, &["orderId", "settleType"]);
    require(&body["productsReq"], &["productCode"]);
    require(&body["CommonChannelInfo"], &["channelCode"]);
    let [cargo] = body.list("cargoes") else { panic!("not one cargo in {body}") };
    require(cargo, &["name"]);
    assert!(
        cargo["quantity"] == 1 && ["weight", "volume"].iter().all(|name| cargo[name].as_f64() > Some(0.0))
    );
    let [_, receiver] = ["senderContact", "receiverContact"].map(|role| {
        assert!((1..=200).contains(&body[role].text("fullAddress").chars().count()));
        contact(&body[role], "name", "phone", &["fullAddress"])
    });
    let (number, reference) = (body.text("waybillCode"), body.text("orderId"));
    assert!(waybills.has_issued(number) && body.text("remark").chars().count() <= 200);
    if waybills.find(reference).is_some() || waybills.find(number).is_some() {
        return Err((1_100_001, "重复下单".into()));
    }
    if let Some(reason) = &waybills.refusal {
        return Err((1_100_002, reason.clone()));
    }
    let (reference, goods) = (reference.into(), body.text("remark").into());
    waybills.all.push(Waybill { number: number.into(), reference, receiver, goods, ..Waybill::default() });
    Ok(json!({"waybillCode": number, "orderCode": format!("ECO{number}")}))
}

fn on_waybill(call: Call, waybill: &mut Waybill, body: &Value) -> Result<Value, Failure> {
    let trace = |scan: &Scan| {
        json!({
            "category": CATEGORIES[scan.stage as usize],
            "operationTime": scan.time,
            "operationRemark": scan.remark,
        })
    };
    match call {
        Call::Query => Ok(json!({"status": if waybill.is_cancelled { "690" } else { "100" }})),
        Call::Track => Ok(json!({"traceDetails": Value::from_iter(waybill.scans.iter().map(trace))})),
        _ if waybill.is_cancelled => Err((1_100_003, "订单状态不允许取消".into())),
        _ => {
            require(body, &["cancelReason", "cancelReasonCode", "cancelType"]);
            waybill.is_cancelled = true;
            Ok(json!({"waybillCode": waybill.number}))
        }
    }
}

fn failure((code, message): Failure) -> Answer {
    answer_with(200, json!({"success": false, "code": code, "msg": message}).to_string())
}
