//! What every express company's adapter must withstand.

use stand_ins::{Call, CarrierStandIn, Fault, Stage, sf::Sf, sto::Sto};

use super::*;

contract! {
    subjects: {
        sf: Depot::new("sf", Sf::default().start().await).await,
        sto: Depot::new("sto", Sto::default().start().await).await,
        jd: Depot::new("jd", stand_ins::jd::start().await).await,
    }
    cases: [
        a_waybill_declares_the_units_that_were_not_refunded,
        shipping_again_after_a_time_out_makes_no_second_parcel,
        a_shipment_that_is_abandoned_cancels_its_waybill,
        a_refusal_tells_staff_why_and_frees_the_order,
        repeated_and_unordered_scans_are_shown_once_in_order,
        parcels_are_tracked_in_batches_until_they_are_delivered,
    ]
}

struct Depot {
    shop: Shop,
    member: Member,
    code: &'static str,
    carrier: CarrierStandIn,
}

impl Depot {
    async fn new(code: &'static str, carrier: CarrierStandIn) -> Self {
        let shop = open(Setup::new(SUANPAN).with(&carrier.args)).await;
        shop.settings(json!({"tracking_sweep_seconds": MINUTE})).await;
        Self { member: shop.member().await, shop, code, carrier }
    }

    async fn paid_order(&self) -> String {
        self.member.buy(&[(&self.shop.sku(100, 1).await, 1)], 100).await
    }

    async fn ship(&self, order_no: &str) -> Reply {
        self.shop.staff.post(&format!("/orders/{order_no}/ship"), json!({"carrier": self.code})).await
    }

    /// The numbers of a new order and of its waybill.
    async fn parcel(&self) -> (String, String) {
        let order_no = self.paid_order().await;
        let number = self.ship(&order_no).await.ok().text("tracking_no").into();
        (order_no, number)
    }

    /// Whether each waybill is cancelled.
    fn cancellations(&self) -> Vec<bool> {
        self.carrier.waybills().iter().map(|waybill| waybill.is_cancelled).collect()
    }
}

async fn cancelled(shop: &Shop) -> i64 {
    shop.database("shipping").count("shipments WHERE state = 'cancelled'").await
}

/// State, description and time of what the carrier reported.
async fn scans(shop: &Shop, order_no: &str) -> Vec<String> {
    let events = shop.staff.get(&format!("/orders/{order_no}/tracking")).await.ok();
    let scans = events.list("items").iter().filter(|event| event["state"] != "shipped");
    scans
        .map(|event| {
            [event.text("state"), event.text("description"), &event.text("occurred_at")[..16]].join(" ")
        })
        .collect()
}

async fn a_waybill_declares_the_units_that_were_not_refunded(depot: Depot) {
    let Depot { shop, member, carrier, code } = &depot;
    assert_eq!(shop.staff.get("/carriers").await.ok()["items"], json!(["local", "manual", code]));
    let products = join_all(["茶壶", "绿茶🍵", "茶杯"].map(|name| shop.product(name, 100, 3))).await;
    let units: Vec<_> = products.iter().map(|product| (product["skus"][0].text("id"), 3)).collect();
    let order_no = member.buy(&units, 900).await;
    shop.refund(member, &order_no, &[(1, 3), (2, 1)]).await;

    let order = depot.ship(&order_no).await.ok();
    let [waybill] = &carrier.waybills()[..] else { panic!("{:?}", carrier.waybills()) };
    assert_eq!(
        ["status", "carrier", "tracking_no"].map(|name| order.text(name)),
        ["shipped", code, &waybill.number]
    );
    assert_eq!(
        [&waybill.receiver, &waybill.goods],
        ["收件人 13800000000 浙江省某市某区示例路 1 号", "绿茶×2；茶杯×3"]
    );
    shop.balanced().await;
}

async fn shipping_again_after_a_time_out_makes_no_second_parcel(mut depot: Depot) {
    let order_no = depot.paid_order().await;
    depot.carrier.plan(Call::Create, &[Fault::Delayed, Fault::GatewayError]);
    depot.ship(&order_no).await.refused(503, "unavailable");
    assert_eq!((&*depot.member.status(&order_no).await, depot.cancellations()), ("paid", vec![false]));

    depot.shop.kill();
    depot.shop.start().await;
    depot.carrier.plan(Call::Create, &[Fault::Garbled]);
    assert_eq!(depot.ship(&order_no).await.ok()["tracking_no"], depot.carrier.waybills()[0].number);
    assert_eq!(depot.cancellations(), [false]);
    depot.shop.balanced().await;
}

async fn a_shipment_that_is_abandoned_cancels_its_waybill(mut depot: Depot) {
    let (made, lost) = (depot.paid_order().await, depot.paid_order().await);
    depot.carrier.plan(Call::Create, &[Fault::Garbled, Fault::Lost, Fault::Lost, Fault::Lost]);
    for order_no in [&made, &lost] {
        depot.ship(order_no).await.refused(503, "unavailable");
    }
    depot.carrier.plan(Call::Cancel, &[Fault::Garbled; 2]);
    in_time(&mut depot.shop, "the shipments", 2, cancelled).await;

    assert_eq!(depot.ship(&made).await.ok()["tracking_no"], depot.carrier.waybills()[1].number);
    assert_eq!(depot.cancellations(), [true, false]);
    depot.shop.balanced().await;
}

async fn a_refusal_tells_staff_why_and_frees_the_order(depot: Depot) {
    let order_no = depot.paid_order().await;
    depot.carrier.refuse_orders(Some("该地区暂停收派"));
    let problem = depot.ship(&order_no).await.refused(409, "provider_refused");
    assert!(
        ["detail", "detail_zh"].iter().all(|name| problem.text(name).contains("该地区暂停收派")),
        "{problem}"
    );
    depot.shop.balanced().await;

    depot.carrier.refuse_orders(None);
    depot.shop.staff.put(&format!("/orders/{order_no}/address"), Member::address("江苏省")).await.ok();
    depot.ship(&order_no).await.ok();
    assert!(depot.cancellations() == [false] && depot.carrier.waybills()[0].receiver.contains("江苏省"));
}

async fn repeated_and_unordered_scans_are_shown_once_in_order(mut depot: Depot) {
    let (order_no, number) = depot.parcel().await;
    let scan = |stage, hour: u8, remark| {
        depot.carrier.scan(&number, stage, &format!("2026-03-01 {hour}:30:00"), remark)
    };
    scan(Stage::Delivering, 14, "派送中");
    scan(Stage::Moving, 11, "发往杭州");
    scan(Stage::Moving, 11, "发往杭州");
    depot.carrier.plan(Call::Track, &[Fault::Garbled, Fault::Lost]);
    in_time(&mut depot.shop, "the scans", 2, async |shop| scans(shop, &order_no).await.len()).await;

    scan(Stage::Failed, 13, "联系不上");
    scan(Stage::PickedUp, 10, "已揽收");
    scan(Stage::Unlisted, 12, "已称重");
    let journey = [
        "collected 已揽收 2026-03-01T02:30",
        "in_transit 发往杭州 2026-03-01T03:30",
        "in_transit 已称重 2026-03-01T04:30",
        "problem 联系不上 2026-03-01T05:30",
        "out_for_delivery 派送中 2026-03-01T06:30",
    ];
    in_time(&mut depot.shop, "the scans", journey, async |shop| scans(shop, &order_no).await).await;
}

async fn parcels_are_tracked_in_batches_until_they_are_delivered(mut depot: Depot) {
    let mut parcels = Vec::new();
    for _ in 0..11 {
        let (order_no, number) = depot.parcel().await;
        depot.carrier.scan(&number, Stage::Signed, "2026-03-02 09:00:00", &number);
        parcels.push((order_no, number));
    }
    let tracked = async |shop: &Shop| shop.database("shipping").count("shipments WHERE tracked").await;
    in_time(&mut depot.shop, "the parcels under way", 0, tracked).await;
    for (order_no, number) in &parcels {
        assert_eq!(scans(&depot.shop, order_no).await, [format!("delivered {number} 2026-03-02T01:00")]);
    }
    // JD traces one waybill to a call.
    assert!(depot.code == "jd" || depot.carrier.count(Call::Track) < parcels.len());
}

#[tokio::test]
async fn a_parcel_that_its_carrier_never_answers_for_is_reported_and_at_last_dropped() {
    let mut depot = Depot::new("sf", Sf::default().start().await).await;
    depot.carrier.plan(Call::Track, &[Fault::GatewayError; 999]);
    depot.parcel().await;
    let failing = async |shop: &Shop| shop.staff.get("/sweep-failures").await.ok().column("sweep");
    in_time(&mut depot.shop, "the failures", ["tracking"], failing).await;
    depot.shop.advance(60 * DAY).await;
    in_time(&mut depot.shop, "the failures", [""; 0], failing).await;
}

#[tokio::test]
async fn a_waybill_that_is_made_after_its_cancellation_is_cancelled_anew() {
    let carrier = Sf::default().start().await;
    let shop = open_with_deadline(Setup::new(SUANPAN).with(&carrier.args), 10).await;
    let mut depot = Depot { member: shop.member().await, shop, code: "sf", carrier };
    let (order_no, staff) = (depot.paid_order().await, depot.shop.staff.clone());
    let path = format!("/orders/{order_no}/ship");
    depot.carrier.plan(Call::Create, &[Fault::HeldUp; 2]);
    let shipping = tokio::spawn(async move { staff.post(&path, json!({"carrier": "sf"})).await });
    eventually("the order to SF", true, async || depot.carrier.count(Call::Create) > 0).await;
    in_time(&mut depot.shop, "the shipment", 1, cancelled).await;
    assert_eq!((depot.carrier.count(Call::Cancel), depot.cancellations()), (1, vec![]));

    depot.carrier.let_through();
    shipping.await.unwrap().refused(409, "invalid_transition");
    eventually("the late waybill", [true], async || depot.cancellations()).await;
    assert_eq!(depot.member.status(&order_no).await, "paid");
    depot.shop.balanced().await;
}

#[tokio::test]
async fn if_sto_refuses_a_repeat_the_first_waybill_is_cancelled() {
    let depot = Depot::new("sto", Sto { refuses_repeats: true }.start().await).await;
    let order_no = depot.paid_order().await;
    depot.carrier.plan(Call::Create, &[Fault::Garbled]);
    depot.ship(&order_no).await.refused(409, "provider_refused");
    depot.ship(&order_no).await.ok();
    assert_eq!(depot.cancellations(), [true, false]);
}

#[tokio::test]
async fn sf_can_be_signed_for_with_simple_md5() {
    let mut carrier = Sf { with_simple_md5: true }.start().await;
    carrier.args.push("--sf-simple-md5".into());
    let depot = Depot::new("sf", carrier).await;
    assert_eq!(depot.parcel().await.1, depot.carrier.waybills()[0].number);
}

#[tokio::test]
async fn a_wrong_secret_is_reported_and_never_shown() {
    const WRONG: &str = "aSecretThatIsWrong";
    let sf = Sf::default().start().await.with_option("sf-check-word", WRONG);
    let sto = Sto::default().start().await.with_option("sto-site-password", WRONG);
    let mut jd = stand_ins::jd::start().await.with_option("jd-access-token", WRONG);
    jd.args.extend([&sf.args[..], &sto.args].concat().into_iter().filter(|arg| !arg.starts_with("--sender")));
    let mut depot = Depot::new("jd", jd).await;
    let order_no = depot.paid_order().await;
    for (code, reason) in [("sf", "数字签名无效"), ("sto", "密码错误"), ("jd", "令牌或签名无效")]
    {
        depot.code = code;
        let problem = depot.ship(&order_no).await.refused(409, "provider_refused").to_string();
        assert!(problem.contains(reason) && !problem.contains(WRONG), "{problem}");
    }
    depot.carrier.plan(Call::DrawNumber, &[Fault::Delayed, Fault::Lost]);
    depot.ship(&order_no).await.refused(503, "unavailable");
    let logs = logs(&depot.shop);
    assert!(logs.contains("JD Logistics") && !logs.contains(WRONG), "{logs}");
}
