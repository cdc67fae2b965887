//! Where a source keeps a record's image: a template such as `/images/{ID}`.

use contracts::Record;
use kernel::{Result, refuse};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const LONGEST_PATH: usize = 2_000;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub(crate) fn check_template(template: &str) -> Result<()> {
    let mut parts = template.split('{');
    let is_field =
        |part: &str| part.split_once('}').is_some_and(|(name, rest)| !name.is_empty() && !rest.contains('}'));
    if parts.next().is_some_and(|start| start.contains('}'))
        || !template.contains('{')
        || !parts.all(is_field)
    {
        refuse!(
            InvalidInput,
            "The image_path must name fields in braces, such as /images/{{ID}}.",
            "图片路径须用花括号引用字段，如 /images/{{ID}}。"
        );
    }
    Ok(())
}

/// A field's value is data, never structure: it cannot leave its segment of the path. A record that lacks one
/// has no image.
pub(crate) fn of(template: &str, record: &Record) -> Option<String> {
    let mut parts = template.split('{');
    let mut path = parts.next().filter(|start| !start.is_empty())?.to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}')?;
        let value = Some(record.text(name)).filter(|value| !value.trim_matches('.').is_empty())?;
        path.extend(utf8_percent_encode(&value, ESCAPED));
        path += rest;
    }
    (path.len() <= LONGEST_PATH).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_stays_within_its_segment() {
        let record = Record::read(r#"{"ID": 7, "a": "../x?y#色", "b": "..", "c": {"d": "e.png"}}"#).unwrap();
        assert_eq!(of("/i/{ID}/{c.d}", &record).unwrap(), "/i/7/e.png");
        assert_eq!(of("/i/{a}", &record).unwrap(), "/i/..%2Fx%3Fy%23%E8%89%B2");
        for template in ["/i/{b}", "/i/{absent}", ""] {
            assert_eq!(of(template, &record), None);
        }
        for template in ["/i/{ID", "/i/{}", "/i/ID}", "/i", "/{a}}"] {
            assert!(check_template(template).is_err(), "{template}");
        }
    }
}
