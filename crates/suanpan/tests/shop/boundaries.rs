//! A service never imports another service or reads its tables.

use std::{fs, path::Path};

fn text_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The words that follow any of the keywords.
fn after<'a>(text: &'a str, keywords: &[&str]) -> Vec<&'a str> {
    let words: Vec<_> = text
        .split(|sign: char| !sign.is_alphanumeric() && sign != '_')
        .filter(|word| !word.is_empty())
        .collect();
    words.windows(2).filter(|pair| keywords.contains(&pair[0])).map(|pair| pair[1]).collect()
}

#[test]
fn services_keep_to_themselves() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let services: Vec<_> =
        fs::read_dir(crates.join("services")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(services.len() >= 6);
    for user in services.iter().chain(&[crates.join("gateway"), crates.join("web")]) {
        let (manifest, code) = (text_under(&user.join("Cargo.toml")), text_under(&user.join("src")));
        let imported: Vec<_> = manifest.lines().filter_map(|line| line.split(['.', ' ']).next()).collect();
        for other in services.iter().filter(|other| *other != user) {
            assert!(
                !imported.contains(&other.file_name().unwrap().to_str().unwrap()),
                "{user:?} imports {other:?}"
            );
            let schema = text_under(&other.join("migrations"));
            let tables = after(&schema, &["TABLE"]);
            let read = after(&code, &["FROM", "JOIN", "INTO", "UPDATE"])
                .into_iter()
                .find(|name| tables.contains(name));
            assert_eq!(read, None, "{user:?} uses a table of {other:?}");
        }
    }
}
