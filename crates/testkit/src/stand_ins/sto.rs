//! STO's open platform.

use base64::prelude::*;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::{
    Call, CarrierStandIn, Waybill,
    server::{Answer, Protocol, Request, answer_with, require},
    waybills::{Scan, Waybills, contact},
};
use crate::Fields;

const APP_KEY: &str = "CAKstandin77";
const SECRET: &str = "theSecretOfTheStandIn";
const SOURCE: &str = "STANDIN";
const SITE_PASSWORD: &str = "thePasswordOfTheBranch";
/// For each `Stage`.
const SCAN_TYPES: [&str; 6] = ["收件", "发件", "称重", "问题件", "派件入柜", "客户签收"];

#[derive(Default)]
pub struct Sto {
    /// STO does not say what a repeated order gets: the same waybill, or an error.
    pub refuses_repeats: bool,
}

impl Sto {
    pub async fn start(self) -> CarrierStandIn {
        let options = [
            ("sto-app-key", APP_KEY),
            ("sto-secret", SECRET),
            ("sto-order-source", SOURCE),
            ("sto-site-code", "330077"),
            ("sto-customer", "330077000001"),
            ("sto-site-password", SITE_PASSWORD),
        ];
        CarrierStandIn::with_sender(self, ("sto-gateway", "/gateway/link.do"), &options).await
    }

    fn create(&self, content: &Value, waybills: &mut Waybills) -> Result<Value, String> {
        assert_eq!(
            ["orderSource", "billType", "orderType"].map(|name| content.text(name)),
            [SOURCE, "00", "01"]
        );
        require(&content["cargo"], &["battery", "goodsType", "goodsName", "goodsCount", "weight"]);
        require(&content["customer"], &["siteCode", "customerName", "sitePwd"]);
        let [_, receiver] = ["sender", "receiver"].map(|role| {
            let address = ["province", "city", "area", "address"];
            require(&content[role], &address);
            contact(&content[role], "name", "tel", &address)
        });
        if content["customer"]["sitePwd"] != SITE_PASSWORD {
            return Err(format!("电子面单密码错误 {}", content["customer"]));
        }
        let (reference, refusal) = (content.text("orderNo"), waybills.refusal.clone());
        let number = match (waybills.find(reference), refusal) {
            (Some(_), _) if self.refuses_repeats => return Err("订单号重复".into()),
            (Some(earlier), _) => earlier.number.clone(),
            (None, Some(reason)) => return Err(reason),
            (None, None) => {
                let (number, goods) = (waybills.issue("773"), content.text("remark").into());
                let reference = reference.into();
                waybills.all.push(Waybill {
                    number: number.clone(),
                    reference,
                    receiver,
                    goods,
                    ..Waybill::default()
                });
                number
            }
        };
        Ok(json!({"orderNo": reference, "waybillNo": number}))
    }
}

impl Protocol<Waybills> for Sto {
    fn call(&self, request: &Request) -> Call {
        let form = request.form();
        match ["api_name", "to_appkey", "to_code"].map(|name| form.text(name)) {
            ["OMS_EXPRESS_ORDER_CREATE", "sto_oms", "sto_oms"] => Call::Create,
            ["EDI_MODIFY_ORDER_CANCEL", "edi_modify_order", "edi_modify_order"] => Call::Cancel,
            ["STO_TRACE_QUERY_COMMON", "sto_trace_query", "sto_trace_query"] => Call::Track,
            other => panic!("there is no {other:?}"),
        }
    }

    fn answer(&self, request: &Request, waybills: &mut Waybills) -> Answer {
        let form = request.form();
        assert_eq!(request.uri.path(), "/gateway/link.do");
        assert_eq!([form.text("from_appkey"), form.text("from_code")], [APP_KEY; 2]);
        let digest = Md5::new().chain_update(form.text("content")).chain_update(SECRET).finalize();
        if BASE64_STANDARD.decode(form.text("data_digest")).unwrap() != digest[..] {
            return xml_error("S02", "非法的数字签名");
        }
        let (call, content): (_, Value) =
            (self.call(request), serde_json::from_str(form.text("content")).unwrap());
        let outcome = match call {
            Call::Create => self.create(&content, waybills),
            Call::Cancel => cancel(&content, waybills),
            _ => Ok(traces(&content, waybills)),
        };
        // Both spellings of a boolean occur.
        let success = if call == Call::Track { json!("true") } else { json!(true) };
        let answer = match outcome {
            Ok(data) => json!({"success": success, "data": data}),
            Err(message) => json!({"success": "false", "errorCode": "B01", "errorMsg": message}),
        };
        answer_with(200, answer.to_string())
    }

    fn gateway_error(&self, _: &Request) -> Answer {
        xml_error("S07", "系统异常，请重试")
    }
}

fn cancel(content: &Value, waybills: &mut Waybills) -> Result<Value, String> {
    assert_eq!([content.text("orderSource"), content.text("orderType")], [SOURCE, "01"]);
    let key = content["billCode"].as_str().unwrap_or_else(|| content.text("sourceOrderId"));
    let waybill = waybills.find(key).ok_or("订单不存在")?;
    if std::mem::replace(&mut waybill.is_cancelled, true) {
        Err("订单已取消".into())
    } else {
        Ok(json!("成功"))
    }
}

/// A waybill without scans is left out.
fn traces(content: &Value, waybills: &Waybills) -> Value {
    assert!(["asc", "desc"].contains(&content.text("order")));
    let trace = |scan: &Scan| {
        json!({
            "scanType": SCAN_TYPES[scan.stage as usize],
            "opTime": scan.time,
            "memo": scan.remark,
        })
    };
    let is_asked = |waybill: &&Waybill| content.list("waybillNoList").contains(&json!(waybill.number));
    let found = waybills.all.iter().filter(is_asked).filter(|waybill| !waybill.scans.is_empty());
    found.map(|waybill| (&waybill.number, Value::from_iter(waybill.scans.iter().map(trace)))).collect()
}

fn xml_error(code: &str, message: &str) -> Answer {
    let fields =
        format!("<success>false</success><errorCode>{code}</errorCode><errorMsg>{message}</errorMsg>");
    answer_with(200, format!("<response>{fields}</response>"))
}
