//! Whatever a person reads on a page is written in both languages, side by side in the source.

use super::sources;

fn is_chinese(text: &str) -> bool {
    text.chars()
        .any(|sign| ('\u{3000}'..='\u{9fff}').contains(&sign) || ('\u{ff00}'..='\u{ffef}').contains(&sign))
}

/// A capital and then small letters, as no name, path or class has.
fn is_english(text: &str) -> bool {
    text.starts_with(|sign: char| sign.is_ascii_uppercase())
        && text.contains(|sign: char| sign.is_ascii_lowercase())
        && !is_chinese(text)
}

/// The English string literals that no Chinese one follows.
fn untranslated(code: &str) -> Vec<String> {
    // The fields of a record, and a language's name in its own words.
    const NAMES: [&str; 8] =
        ["BianHaoID", "KhID", "HpName", "YanSe", "ShuLiang", "JiJiaDW", "BeiZhu", "English"];
    let code: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n").replace("\\\"", "").replace("'\"'", "");
    let parts: Vec<_> = code.split('"').collect();
    let has_twin =
        |at: usize| parts[at + 1].trim() == "," && parts.get(at + 2).is_some_and(|next| is_chinese(next));
    let lacking = (1..parts.len() - 1).step_by(2).filter(|at| is_english(parts[*at]) && !has_twin(*at));
    lacking
        .map(|at| parts[at].to_owned())
        .filter(|text| {
            !NAMES.contains(&text.as_str())
                && !text.starts_with("User-agent")
                && !text.starts_with("Disallow")
        })
        .collect()
}

/// What is between the delimiters, and what is outside them.
fn apart(text: &str, open: &str, close: &str) -> (String, String) {
    let (first, rest) = text.split_once(open).unwrap_or((text, ""));
    let parts = rest.split(open).map(|part| part.split_once(close).unwrap_or((part, "")));
    [("", first)].into_iter().chain(parts).map(|(inside, outside)| (format!("{inside}\n"), outside)).collect()
}

fn untranslated_in_template(template: &str) -> Vec<String> {
    let (expressions, rest) = apart(&apart(template, "{#", "#}").1, "{{", "}}");
    let (statements, markup) = apart(&rest, "{%", "%}");
    let labels =
        ["alt", "aria-label", "placeholder", "title"].map(|name| crate::attributes(&markup, name).join(" "));
    let text = format!("{} {}", apart(&markup, "<", ">").1, labels.join(" "));
    let bare = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).map(String::from);
    bare.chain(untranslated(&format!("{expressions}{statements} "))).collect()
}

#[test]
fn nothing_on_a_page_lacks_a_translation() {
    assert_eq!(
        untranslated(r#"a(("Save", "保存"), ("Undo", "Undo it"), "Help")"#),
        ["Undo", "Undo it", "Help"]
    );
    assert_eq!(
        untranslated_in_template(r#"<b alt="Logo">Hello {{ t("Yes", "是") }} {{ t("No", "") }}</b>"#),
        ["Hello", "Logo", "No"]
    );
    for (file, code) in sources("src") {
        assert_eq!(untranslated(&code), [""; 0], "{file}");
    }
    for (file, template) in sources("templates") {
        assert_eq!(untranslated_in_template(&template), [""; 0], "{file}");
    }
}
