//! Runs the examples of the integrator's page, and compares what they print with what it shows.

use std::process::Command;

use super::*;

const PAGE: &str = include_str!("../../../../../docs/erp.md");
const BETWEEN: &str = "== next example ==";

/// Each `sh` block, and the block after it if that is its output.
fn examples() -> Vec<(&'static str, &'static str)> {
    let mut examples = Vec::new();
    for block in PAGE.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => examples.push((commands, "")),
            (_, output) => examples.last_mut().unwrap().1 = output,
        }
    }
    examples
}

/// Spacing does not count, and `…` stands for anything.
fn is_as_shown(printed: &str, shown: &str) -> bool {
    let [printed, shown] = [printed, shown].map(|text| text.split_whitespace().collect::<String>());
    let mut pieces = shown.split('…');
    let rest = printed.strip_prefix(pieces.next().unwrap());
    let rest = pieces.fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.is_empty() || shown.ends_with('…'))
}

#[tokio::test]
#[ignore = "needs curl and jq; scripts/test runs it"]
async fn every_example_prints_what_the_page_shows() {
    let (shop, examples) = (Setup::new(SUANPAN).live().start().await, examples());
    assert!(examples.len() >= 10);
    let mut script = format!(
        "set -euo pipefail\nsuanpan() {{ '{SUANPAN}' \"$@\" '{}'; }}\n",
        shop.with_access(&[]).join("' '")
    );
    script.extend(examples.iter().map(|(commands, _)| format!("{commands}echo '{BETWEEN}'\n")));
    let output = Command::new("bash")
        .args(["-c", &script])
        .current_dir(shop.folder())
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("SHOP", format!("http://127.0.0.1:{}", shop.http.port))
        .env("PASSWORD", PASSWORD)
        .output()
        .unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{printed}\n{errors}");
    for ((commands, shown), printed) in examples.iter().zip(printed.split(BETWEEN)) {
        assert!(is_as_shown(printed, shown), "{commands}printed {printed}\nbut the page shows {shown}");
    }
}
