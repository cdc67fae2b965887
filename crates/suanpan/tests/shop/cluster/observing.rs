//! Request ids, traces and metrics.

use std::sync::{Arc, Mutex};

use axum::{Router, body::Bytes, routing::post};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn one_trace_and_one_request_id_cross_http_grpc_and_messages() {
    let spans = Arc::new(Mutex::new(Vec::new()));
    let received = spans.clone();
    let collect = async move |body: Bytes| {
        let processes = ExportTraceServiceRequest::decode(body).unwrap().resource_spans;
        received
            .lock()
            .unwrap()
            .extend(processes.into_iter().flat_map(|it| it.scope_spans).flat_map(|it| it.spans));
    };
    let collector = serve(Router::new().route("/v1/traces", post(collect))).await;
    let shop = without_daily_points(shaped(Shape::Split).with(&[
        "--otlp-endpoint",
        &collector,
        "--log-format=json",
    ]))
    .await;
    let (sku, member) = (shop.sku(1_000, 10).await, shop.member().await);
    let payment_no = member.prepare(&member.order(&[(&sku, 1)], 1_000).await).await;

    shop.database("member").break_on("INSERT ON member_orders", "TRUE").await;
    let traced =
        shop.http.with_header("traceparent", &format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8)));
    let paid = traced.post(&format!("/sandbox/payments/{payment_no}/pay"), json!({})).await;
    let wanted = [
        "POST /sandbox/payments/{payment_no}/pay",
        "/suanpan.v1.Sandbox/PayInSandbox",
        "product-order-status",
    ];
    eventually("the trace", [true; 3], async || {
        let spans = spans.lock().unwrap();
        wanted.map(|name| spans.iter().any(|span| span.name == name && span.trace_id == [0xab; 16]))
    })
    .await;

    let log = shop.processes.iter().find(|process| process.name == "member").unwrap().output();
    let line: Value = log.lines().find(|line| line.contains("planted fault")).unwrap().parse().unwrap();
    assert_eq!(line["span"]["request_id"], paid.header("x-request-id"));
}

#[tokio::test]
async fn metrics_are_on_their_own_address_only() {
    let port = free_port();
    let shop =
        without_daily_points(shaped(Shape::Sqlite).with(&[format!("--metrics-listen=127.0.0.1:{port}")]))
            .await;
    shop.member().await.buy(&[(&shop.sku(100, 1).await, 1)], 100).await;
    shop.balanced().await;
    assert_eq!(shop.http.get("/metrics").await.status, 404);
    assert_eq!(shop.http.get("/livez").await.status, 200);

    let metrics = Client::new(port, "").get("/metrics").await.text();
    for line in [
        r#"suanpan_http_duration_seconds_count{route="POST /api/v1/orders",status="2xx"} 1"#,
        r#"suanpan_outbox_age_seconds{topic="order.status.changed"} 0"#,
        r#"suanpan_consumer_lag_seconds_count{group="member-order-status"}"#,
        r#"suanpan_dead_letters{group="member-order-status"} 0"#,
        r#"suanpan_sweep_failures{service="order"} 0"#,
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
}
