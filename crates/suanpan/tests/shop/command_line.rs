//! Starting, stopping and auditing from the command line.

use std::path::Path;

use crate::*;

async fn serve(folder: &Path, args: &[&str]) -> Process {
    let (port, data) = (free_port(), folder.join("data"));
    let listen = format!("127.0.0.1:{port}");
    let args = [&["serve", "--listen", &listen, "--data", data.to_str().unwrap()], args].concat();
    let args = args.into_iter().map(String::from).collect();
    let mut process = Process::new("shop", port, SUANPAN, args, folder.join(unique()));
    process.spawn();
    process.wait_until_ready("/readyz").await;
    process
}

fn password_in(output: &str) -> &str {
    output.split("Password: ").nth(1).expect(output).split_whitespace().next().unwrap()
}

#[tokio::test]
async fn the_first_start_prints_a_password_once_and_offers_no_sandbox() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = serve(folder.path(), &[]).await;
    let output = first.output();
    let password = password_in(&output);
    let http = Client::new(first.port, "");
    let session =
        http.post("/api/v1/admin/auth/login", json!({"login": "admin", "password": password})).await.ok();
    assert_eq!(http.get("/api/v1/payment-methods").await.ok()["items"], json!([]));
    assert!(!http.get("/openapi.json").await.text().contains("/sandbox/"));
    assert!(first.end(Signal::TERM).await.success());

    let second = serve(folder.path(), &["--admin-password", "too late to matter"]).await;
    assert!(!second.output().contains("Password"));
    Client::new(second.port, "").with_token(session.text("token")).get("/api/v1/admin/settings").await.ok();
}

#[tokio::test]
async fn a_database_is_sandbox_or_live_for_good_and_has_one_server() {
    for (created, then, advice) in
        [("--sandbox", "--log=info", "Add --sandbox"), ("--log=info", "--sandbox", "live shop")]
    {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data");
        let again = |flag| run(&["serve", "--listen", "127.0.0.1:0", "--data", data.to_str().unwrap(), flag]);
        let mut running = serve(folder.path(), &[created]).await;
        let (code, output) = again(created);
        assert!(code == 2 && output.contains("another server is running"), "{output}");
        running.end(Signal::TERM).await;
        let (code, output) = again(then);
        assert!(code == 2 && output.contains(advice), "{output}");
    }
}

#[tokio::test]
async fn the_demo_fills_an_empty_shop_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut counts = Vec::new();
    for _ in 0..2 {
        let demo = serve(folder.path(), &["--demo"]).await;
        let http = Client::new(demo.port, "");
        let products = http.items("/api/v1/products").await;
        for product in &products {
            assert_eq!(http.get(&format!("/images/{}", product.text("image_id"))).await.status, 200);
        }
        assert!(demo.output().contains(&format!("http://127.0.0.1:{}/admin", demo.port)));
        counts.push(products.len());
    }
    assert_eq!(counts, [12, 12]);
}

#[tokio::test]
async fn options_come_from_a_file_below_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("suanpan.toml");
    std::fs::write(
        &file,
        format!("sandbox = true\nadmin-password = \"{PASSWORD}\"\nlisten = \"127.0.0.1:1\""),
    )
    .unwrap();
    let shop = serve(folder.path(), &["--config", file.to_str().unwrap()]).await;
    let api = Client::new(shop.port, "/api/v1");
    api.post("/admin/auth/login", json!({"login": "admin", "password": PASSWORD})).await.ok();
    assert_eq!(api.get("/payment-methods").await.ok()["items"], json!(["sandbox"]));
    assert!(!run(&["serve", "--config", file.to_str().unwrap(), "--help"]).1.contains(PASSWORD));

    for (content, cause) in [
        ("sandbax = true", "no option \"sandbax\""),
        ("\nadmin_password = secret words", "line 2"),
        ("smtp = 'smtp://127.0.0.1:1'", "--mail-from"),
        ("grpc_certificate = \"Cargo.toml\"", "--grpc-key"),
    ] {
        std::fs::write(&file, content).unwrap();
        let (code, output) = run(&["serve", "--config", file.to_str().unwrap()]);
        assert!(code == 2 && output.contains(cause) && !output.contains("secret words"), "{output}");
    }
}

#[tokio::test]
async fn the_audit_runs_beside_the_server_and_its_exit_code_tells() {
    let shop = shop().await;
    let (sku, member) = (shop.sku(1_000, 10).await, shop.member().await);
    member.buy(&[(&sku, 1)], 1_000).await;
    shop.balanced().await;
    let audit = || shop.command(&["audit"]);
    assert_eq!(audit(), (0, "The books balance. Pending: 0.\n".into()));

    shop.database("member").run("UPDATE members SET points = 99").await;
    let (code, output) = audit();
    assert!(code == 1 && output.contains(&member.login), "{output}");

    let nowhere = shop.folder().join("nowhere");
    assert_eq!(run(&["audit", "--data", nowhere.to_str().unwrap()]).0, 2);
    assert!(!nowhere.exists());
}

#[tokio::test]
async fn the_example_configuration_starts_a_shop_and_names_only_real_options() {
    let folder = tempfile::tempdir().unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../packaging/suanpan.toml");
    serve(folder.path(), &["--config", example]).await;

    // A comment has a space after its sign, and an option that is switched off has none.
    let text = std::fs::read_to_string(example).unwrap();
    let switched_on: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix('#'))
        .filter(|line| !line.starts_with(' '))
        .collect();
    assert!(switched_on.contains(&"sandbox = true"));
    let file = folder.path().join("everything.toml");
    std::fs::write(&file, switched_on.join("\n")).unwrap();
    let (code, output) = run(&["serve", "--config", file.to_str().unwrap(), "--help"]);
    assert_eq!(code, 0, "{output}");
}

#[test]
fn the_file_can_give_an_option_that_a_command_requires() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("suanpan.toml");
    std::fs::write(&file, format!("broker = 'amqp://127.0.0.1:1'\ndata = {:?}", folder.path())).unwrap();
    let (code, output) = run(&["leave-broker", "--config", file.to_str().unwrap()]);
    assert!(code == 2 && output.contains("there is no shop"), "{output}");
}

#[test]
fn bash_completes_commands_and_options() {
    let complete = |words: &str, previous: &str, current: &str| {
        let script = format!(
            "source <('{SUANPAN}' completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _suanpan suanpan {current} {previous}; echo ${{COMPREPLY[*]}}"
        );
        run_program("bash", &["--norc", "-c", &script]).1
    };
    assert_eq!(complete("suanpan bac", "suanpan", "bac"), "backup\n");
    assert_eq!(complete("suanpan serve --publ", "serve", "--publ"), "--public-url\n");
}

#[tokio::test]
async fn products_are_imported_beside_the_server_whole_or_not_at_all() {
    let shop = shop().await;
    let file = shop.folder().join("products.csv");
    std::fs::write(&file, "Name,SKU,Price,Stock\nTea,00420,12.50,7\nCup,C1,free,3\n").unwrap();
    let import =
        |flags: &[&str]| shop.command(&[&["import", "products", file.to_str().unwrap()], flags].concat());
    for (flags, expected) in [(&[][..], 2), (&["--skip-bad-rows", "--dry-run"], 1)] {
        let (code, output) = import(flags);
        assert!(code == expected && output.contains("Line 3") && output.contains("Nothing was"), "{output}");
    }
    assert!(shop.api.items("/products").await.is_empty());

    assert_eq!(import(&["--skip-bad-rows"]).0, 1);
    let id = shop.api.items("/products").await[0].text("id").to_owned();
    let sku = shop.api.get(&format!("/products/{id}")).await.ok()["skus"][0].clone();
    assert_eq!(json!([sku["code"], sku["price"], sku["available"]]), json!(["00420", 1250, 7]));

    std::fs::write(&file, "Name,SKU,Price,Stock\nTea,00420,12.50,9\n").unwrap();
    for (flags, on_hand) in [(&[][..], 7), (&["--stocktake"], 9)] {
        assert_eq!(import(flags).0, 0);
        assert_eq!(shop.stock(sku.text("id")).await, (on_hand, 0));
    }
    let log = shop.staff.get("/log?staff=command+line").await.ok();
    assert_eq!(log.column("path"), ["import products"; 4]);
    assert_eq!(log.column("status"), [200, 200, 200, 422]);
    shop.balanced().await;
}

#[tokio::test]
async fn a_reset_password_replaces_the_old_one_and_ends_its_sessions() {
    let shop = shop().await;
    let (code, output) = shop.command(&["reset-password", "nobody"]);
    assert!(code == 2 && output.contains("nobody") && !output.contains("Password: "), "{output}");
    shop.staff.get("/settings").await.ok();

    let (code, output) = shop.command(&["reset-password", "Admin"]);
    assert_eq!(code, 0, "{output}");
    let log_in =
        |password| shop.api.post("/admin/auth/login", json!({"login": "admin", "password": password}));
    let staff = shop.staff.with_token(log_in(password_in(&output)).await.ok().text("token"));
    let log = staff.get("/log?staff=command+line").await.ok();
    assert_eq!(log.column("path"), ["reset-password"; 2]);
    assert_eq!(log.column("detail"), [r#"{"login":"Admin"}"#, r#"{"login":"nobody"}"#]);
    log_in(PASSWORD).await.refused(401, "unauthenticated");
    shop.staff.get("/settings").await.refused(401, "unauthenticated");
}
