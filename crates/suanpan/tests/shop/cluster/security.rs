//! The cluster secret, and TLS to every server.

use super::*;

fn certificate(name: &str) -> String {
    format!("{}/{name}", std::env::var("SUANPAN_TEST_FOLDER").unwrap())
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn a_shop_runs_over_tls_and_serves_no_call_without_the_secret() {
    let mut host = VirtualHost::claim().await;
    let name = host.url.rsplit('/').next().unwrap();
    host.url = format!("{}/{name}", std::env::var("SUANPAN_TEST_RABBITMQ_TLS").unwrap());
    let authority = format!("--ca-file={}", certificate("ca.crt"));
    let setup =
        Setup { broker: Some(host), grpc_origin: "https://localhost", ..shaped(Shape::Split) }.with(&[
            &authority,
            "--grpc-certificate",
            &certificate("server.crt"),
            "--grpc-key",
            &certificate("server.key"),
        ]);
    let mut shop = setup.lay_out().await;
    for arg in shop
        .processes
        .iter_mut()
        .flat_map(|process| &mut process.args)
        .filter(|arg| arg.starts_with("postgres:"))
    {
        *arg = arg.replace("127.0.0.1", "localhost") + "?sslmode=verify-full";
    }
    shop.start().await;
    shop.log_in().await;
    shop.member().await.buy(&[(&shop.sku(100, 1).await, 1)], 100).await;
    shop.balanced().await;
    assert!(shop.database("order").count("pg_stat_ssl WHERE ssl").await > 0);

    assert_eq!(shop.command(&["audit", &authority]).0, 0);
    let (code, output) = shop.command(&["audit"]);
    assert!(code == 2 && output.contains("UnknownIssuer"), "{output}");
    let remote = shop.processes[0].args.iter().find_map(|arg| arg.strip_prefix("--remote=admin=")).unwrap();
    let (code, output) =
        run(&["audit", &authority, "--remote", remote, "--cluster-secret=not-the-cluster-secret"]);
    assert!(code == 2 && output.contains("secret is missing or wrong"), "{output}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
async fn a_database_with_an_unknown_authority_or_another_name_is_refused() {
    let server = std::env::var("SUANPAN_TEST_POSTGRES").unwrap();
    let by_address = format!("--database={server}/postgres?sslmode=require");
    for (args, cause) in [
        (vec![by_address.replace("127.0.0.1", "localhost")], "UnknownIssuer"),
        (vec![by_address, format!("--ca-file={}", certificate("ca.crt"))], "not valid for name"),
    ] {
        let (code, output) = run(&[vec!["serve".into(), "--listen=127.0.0.1:0".into()], args].concat());
        assert!(code == 2 && output.contains(cause), "{output}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ; scripts/test runs it"]
async fn a_live_process_and_a_sandbox_process_do_not_talk() {
    let mut shop = Setup { movable_clock: false, ..shaped(Shape::Split) }.lay_out().await;
    shop.process("product").args.retain(|arg| arg != "--sandbox");
    shop.start().await;
    shop.api.get("/products").await.refused(503, "unavailable");
    assert!(shop.process("gateway").output().contains("has --sandbox and the other does not"));
}
