//! Slow clients, too many clients, and clients that lie about their address.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::*;

async fn begin(shop: &Shop, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", shop.http.port)).await.unwrap();
    stream.write_all(bytes.as_bytes()).await.unwrap();
    stream
}

fn head(length: usize) -> String {
    format!("POST /api/v1/auth/login HTTP/1.1\r\nhost: shop\r\ncontent-length: {length}\r\n\r\n")
}

/// The status for a body that does not say beforehand how long it is.
async fn status_when_chunked(shop: &Shop, length: usize) -> String {
    let head = "POST /api/v1/auth/login HTTP/1.1\r\nhost: shop\r\ntransfer-encoding: chunked";
    let request = format!("{head}\r\n\r\n{length:x}\r\n{}\r\n0\r\n\r\n", " ".repeat(length));
    let mut start = [0; 12];
    begin(shop, &request).await.read_exact(&mut start).await.unwrap();
    String::from_utf8_lossy(&start[9..]).into()
}

#[tokio::test]
async fn a_client_that_falls_silent_loses_its_connection() {
    let shop = shaped(Shape::Sqlite).with(&["--client-timeout=1"]).start().await;
    join_all(["", "GET / HTTP/1.1\r\n", &head(100)].map(async |sent| {
        let mut answer = String::new();
        begin(&shop, sent).await.read_to_string(&mut answer).await.unwrap();
        assert!(answer.is_empty() || answer.starts_with("HTTP/1.1 4"), "{answer}");
    }))
    .await;
}

#[tokio::test]
async fn large_bodies_crowd_out_only_each_other() {
    let shop = shaped(Shape::Sqlite).start().await;
    let (sku, member) = (shop.sku(100, 1).await, shop.member().await);
    let large = async || shop.api.send("POST", "/auth/login", " ".repeat(20_000)).await.status;
    let mut stalled = Vec::new();
    eventually("a large body", 503, async || {
        stalled.push(begin(&shop, &head(4 << 20)).await);
        large().await
    })
    .await;
    member.buy(&[(&sku, 1)], 100).await;
    assert_eq!(status_when_chunked(&shop, 100).await, "422");
    assert_eq!(status_when_chunked(&shop, 20_000).await, "503");
    drop(stalled);
    eventually("a large body", 422, large).await;
    assert_eq!(status_when_chunked(&shop, 20_000).await, "422");
}

#[tokio::test]
async fn a_flood_of_password_hashes_is_refused_while_checkout_goes_on() {
    let shop = shaped(Shape::Sqlite).start().await;
    let (sku, member) = (shop.sku(100, 1).await, shop.member().await);
    let register = |number| {
        shop.api.post("/auth/register", json!({"login": format!("13800{number:06}"), "password": PASSWORD}))
    };
    let mut flood: futures_util::stream::FuturesUnordered<_> = (0..600).map(register).collect();
    while futures_util::StreamExt::next(&mut flood).await.expect("a refusal").code() != "unavailable" {}
    member.buy(&[(&sku, 1)], 100).await;
}

#[tokio::test]
async fn a_forwarded_address_counts_only_behind_a_trusted_proxy() {
    for (args, outcome) in
        [(&[][..], "20 ok, 2 too_many_requests"), (&["--trusted-proxy=127.0.0.0/8"], "22 ok")]
    {
        let shop = shaped(Shape::Sqlite).live().with(args).start().await;
        let register = async |number| {
            let client = shop.api.with_header("x-forwarded-for", &format!("192.0.2.1, 198.51.100.{number}"));
            client
                .post("/auth/register", json!({"login": format!("138000000{number}"), "password": PASSWORD}))
                .await
        };
        assert_eq!(tally(&join_all((10..32).map(register)).await), outcome);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_refuses_writes_and_loses_nothing() {
    let shop = without_daily_points(shaped(Shape::Sqlite)).await;
    let (sku, member) = (shop.sku(100, 5).await, shop.member().await);
    let order_no = member.buy(&[(&sku, 1)], 100).await;
    shop.processes[0].limit_file_size(Some(0));
    member.submit(member.basket(&[(&sku, 1)], 100)).await.refused(503, "unavailable");
    assert_eq!(member.status(&order_no).await, "paid");
    shop.processes[0].limit_file_size(None);
    member.buy(&[(&sku, 1)], 100).await;
    shop.balanced().await;
    assert_eq!(shop.stock(&sku).await, (3, 0));
}

#[tokio::test]
async fn an_answer_arrives_whole_although_the_body_of_its_request_was_not_read() {
    let shop = shaped(Shape::Sqlite).start().await;
    let head =
        "GET /openapi.json HTTP/1.1\r\nhost: shop\r\nconnection: close\r\ncontent-length: 200000\r\n\r\n";
    let (mut stream, mut answer) =
        (begin(&shop, &format!("{head}{}", " ".repeat(200_000))).await, Vec::new());
    stream.read_to_end(&mut answer).await.unwrap();
    assert!(answer.ends_with(&shop.http.get("/openapi.json").await.body));
}
