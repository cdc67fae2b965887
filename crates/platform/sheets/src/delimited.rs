//! CSV. The separator is the one that makes a header appear.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use kernel::{OrInternal, Result, refuse};

use crate::table::Table;

const BYTES_TO_GUESS_FROM: usize = 256 << 10;

pub(crate) fn read(file: &[u8], table: &mut Table) -> Result<()> {
    let text = decode(file)?;
    for separator in [',', ';', '\t', '|'] {
        table.start_over();
        read_with(separator, &without_spaces_before_quotes(&text, separator), table)?;
        if table.header.is_some() {
            break;
        }
    }
    Ok(())
}

fn decode(file: &[u8]) -> Result<Cow<'_, str>> {
    let rest = &file[Encoding::ascii_valid_up_to(file)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(BYTES_TO_GUESS_FROM)], false);
    let (text, _, is_damaged) = detector.guess(Some(b"cn"), Utf8Detection::Allow).decode(file);
    if is_damaged {
        let line = text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1;
        refuse!(
            InvalidInput,
            "Line {line} is not readable text. Save the file as CSV UTF-8 or as .xlsx.",
            "第 {line} 行不是可读的文本。请将文件另存为 CSV UTF-8 或 .xlsx。"
        );
    }
    Ok(text)
}

/// People type `a, "b, c"`, where the parser would take the quotes for text.
fn without_spaces_before_quotes(text: &str, separator: char) -> Cow<'_, str> {
    if !text.contains(&format!("{separator} \"")) {
        return text.into();
    }
    let (mut tight, mut is_quoted) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        let before = piece.strip_suffix('"').unwrap_or_default().trim_end_matches(' ');
        match !is_quoted && before.ends_with(separator) {
            true => tight.extend([before, "\""]),
            false => tight.push_str(piece),
        }
        // A quote in the middle of a bare cell, as in `12" plate`, opens nothing.
        is_quoted = !is_quoted && (before.is_empty() || before.ends_with([separator, '\n', '\r']));
    }
    tight.into()
}

fn read_with(separator: char, text: &str, table: &mut Table) -> Result<()> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator as u8).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut line, mut start) = (csv::StringRecord::new(), 1, 0);
    while reader.read_record(&mut record).or_internal()? {
        // The parser's own count of lines misses empty ones and those that end in a bare CR.
        let end = reader.position().byte() as usize;
        let raw = text[start..end].trim_start_matches(['\r', '\n']);
        line += line_ends(text, start..end - raw.len());
        let cells: Vec<_> = record.iter().collect();
        if let Some(header) = &table.header {
            if cells.iter().skip(header.names.len()).any(|cell| !cell.trim().is_empty()) {
                refuse!(
                    InvalidInput,
                    "Line {line} has more cells than the header. Put quotes around text that contains {separator:?}.",
                    "第 {line} 行的单元格比表头多。含有 {separator:?} 的文本请加上双引号。"
                );
            }
            if end == text.len() && raw.matches('"').count() % 2 == 1 && raw.trim_end().contains(['\n', '\r'])
            {
                refuse!(
                    InvalidInput,
                    "Line {line} opens a quote that is never closed.",
                    "第 {line} 行的引号没有闭合。"
                );
            }
        }
        if !table.push(line, &cells)? {
            break;
        }
        line += line_ends(text, end - raw.len()..end);
        start = end;
    }
    Ok(())
}

fn line_ends(text: &str, range: std::ops::Range<usize>) -> i64 {
    let bytes = text.as_bytes();
    range.filter(|at| bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')).count()
        as i64
}
