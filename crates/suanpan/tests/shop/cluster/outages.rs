//! A service that is down costs only the routes that need it.

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn the_others_go_on_without_a_service_and_find_it_again() {
    let mut shop = without_daily_points(Setup { doubled: &["order"], ..shaped(Shape::Split) }).await;
    let (sku, member) = (shop.sku(1_000, 100).await, shop.member().await);
    member.buy(&[(&sku, 1)], 1_000).await;

    for name in ["cart", "admin", "order"] {
        shop.process(name).kill();
    }
    member.get("/cart").await.refused(503, "unavailable");
    shop.staff.get("/orders").await.refused(503, "unavailable");
    shop.api.get("/products").await.ok();
    shop.start_only("admin").await;
    for _ in 0..4 {
        member.buy(&[(&sku, 1)], 1_000).await;
    }

    // A host that has gone closes no connection.
    shop.process("product").signal(Signal::STOP);
    shop.api.get("/products").await.refused(503, "unavailable");
    member.get("/orders").await.ok();
    shop.process("product").signal(Signal::CONT);

    shop.start().await;
    member.add_to_cart(&sku, 1).await;
    shop.balanced().await;
    assert_eq!((member.points().await, shop.stock(&sku).await), (50, (95, 0)));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn processes_start_in_any_order() {
    let mut shop = shaped(Shape::Split).lay_out().await;
    shop.start_only("gateway").await;
    shop.api.get("/products").await.refused(503, "unavailable");
    shop.start_only("order").await;
    shop.start().await;
    shop.log_in().await;
    shop.member().await.buy(&[(&shop.sku(100, 1).await, 1)], 100).await;
    shop.balanced().await;
}

#[test]
fn a_mix_that_cannot_work_is_refused_at_start_up() {
    let (database, broker) = ("--database=postgres://127.0.0.1:1/none", "--broker=amqp://127.0.0.1:1");
    for (args, advice) in [
        (&["--service=order", broker][..], "SQLite serves one process"),
        (&["--service=order", database], "need --broker"),
        (&["--service=order", database, broker], "need --grpc-listen"),
        (&["--service=gateway", broker], "--remote member="),
        (&["--service=gateway", broker, "--remote=http://127.0.0.1:1"], "need --cluster-secret"),
        (
            &["--service=gateway", broker, "--remote=http://127.0.0.1:1", "--cluster-secret=hidden"],
            "16 or more",
        ),
        (&["--remote=http://127.0.0.1:1"], "needs --service"),
        (&["--broker=http://user:hidden@127.0.0.1:1"], "amqp://"),
    ] {
        let (code, output) = run(&[&["serve"], args].concat());
        assert!(code == 2 && output.contains(advice) && !output.contains("hidden"), "{args:?}: {output}");
    }
}
