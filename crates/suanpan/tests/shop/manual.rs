//! The pages under `docs/` keep up with the program.

use std::{collections::BTreeSet, fs};

use crate::*;

/// The words of all the pages.
fn documented() -> BTreeSet<String> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs")).unwrap();
    let pages = files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    let text: String = pages.map(|page| fs::read_to_string(page).unwrap()).collect();
    text.split(|sign: char| !sign.is_ascii_alphanumeric() && !"-_".contains(sign)).map(Into::into).collect()
}

/// The options of a command and of all the commands below it.
fn options_of(command: &[&str]) -> BTreeSet<String> {
    let (code, help) = run(&[command, &["--help"]].concat());
    assert_eq!(code, 0, "{help}");
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let below = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let own =
        help.lines().filter_map(|line| line.split_whitespace().take(2).find(|word| word.starts_with("--")));
    own.map(Into::into).chain(below.flat_map(|name| options_of(&[command, &[name]].concat()))).collect()
}

#[test]
fn every_option_is_on_some_page() {
    let (options, documented) = (options_of(&[]), documented());
    assert!(["--version", "--listen", "--stocktake"].iter().all(|option| options.contains(*option)));
    let missing: Vec<_> = options.difference(&documented).collect();
    assert!(missing.is_empty(), "no page under docs/ has {missing:?}");
}

#[tokio::test]
async fn every_setting_is_on_some_page() {
    let (settings, documented) = (shop().await.staff.get("/settings").await.ok(), documented());
    let missing: Vec<_> =
        settings.as_object().unwrap().keys().filter(|name| !documented.contains(*name)).collect();
    assert!(missing.is_empty(), "no page under docs/ has {missing:?}");
}

#[tokio::test]
#[ignore = "needs curl and jq; scripts/test runs it"]
async fn the_purchase_on_the_api_page_works() {
    let shop = pages::demo().await;
    let example =
        include_str!("../../../../docs/api.md").split("```").nth(1).unwrap().trim_start_matches("sh");
    let script = format!("set -eo pipefail; shop=http://127.0.0.1:{} token=\n{example}", shop.http.port);
    let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
    assert!(output.stdout.ends_with(b"paid\n"), "{output:?}");
}
