use std::io::{Cursor, Write};

use kernel::{Code, Result};
use proptest::{prelude::*, test_runner::RngSeed};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Writer, read, scaled};

/// Each row as `line: cell|cell`.
fn rows(file: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let mut rows = Vec::new();
    read(file.as_ref(), &["SKU"], |_, row| {
        rows.push(format!("{}: {}", row.line, row.cells.join("|")));
        Ok(())
    })?;
    Ok(rows)
}

fn workbook(rows: &str, shared: &str) -> Vec<u8> {
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/1.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>"#.into()),
        ("xl/sharedStrings.xml", format!("<sst><si><t>SKU</t></si><si><t>{shared}</t></si></sst>")),
        ("xl/worksheets/1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn separators_encodings_and_line_ends_make_no_difference() {
    let clean = "商品清单\n\nsku ,名称\n007,\"龙井\n绿茶\"\n,\n8, \"茶杯\"\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut files = vec![utf16, encoding_rs::GBK.encode(clean).0.into(), format!("\u{FEFF}{clean}").into()];
    files.extend(
        [(",", ";"), (",", "\t"), ("\n", "\r\n"), ("\n", "\r")].map(|(a, b)| clean.replace(a, b).into()),
    );
    for file in files {
        assert_eq!(rows(&file).unwrap(), ["4: 007|龙井\n绿茶", "7: 8|茶杯"], "{file:?}");
    }
}

#[test]
fn a_broken_file_is_refused_with_its_cause() {
    for (file, cause) in [
        (&b""[..], "empty"),
        (b"a,b\n1,2", "no header"),
        (b"SKU,Name\n1,cup, large", "Line 2 has more cells"),
        (b"SKU,Name\n1,\"cup\n2,pot\n", "Line 2 opens a quote"),
        (b"\xEF\xBB\xBFSKU\n\xFF", "Line 2 is not readable"),
        (b"PK\x03\x04 and no more", "not a readable .xlsx"),
    ] {
        let error = rows(file).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_workbook_reads_as_it_is_shown() {
    let cells = r#"<row r="2"><c r="A2" t="s"><v>0</v></c><c r="C2" t="str"><v>Price</v></c></row>
                   <row r="5"><c r="A5" t="s"><v>1</v></c><c r="C5"><v>0.30000000000000004</v></c></row>"#;
    assert_eq!(rows(workbook(cells, "00420")).unwrap(), ["5: 00420||0.3"]);
}

#[test]
fn bombs_are_refused() {
    let mut stated = workbook("", "");
    let directory = stated.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    stated[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(rows(stated).unwrap_err().code(), Code::TooLarge);

    let repeats = format!("<row>{}</row>", r#"<c t="s"><v>1</v></c>"#.repeat(2_000));
    assert_eq!(rows(workbook(&repeats, &"a".repeat(200_000))).unwrap_err().code(), Code::TooLarge);
}

#[test]
fn what_a_spreadsheet_would_run_or_retype_is_guarded() {
    let written = |text: &str| {
        let mut writer = Writer::default();
        writer.text(text).end_row();
        String::from_utf8(writer.finish()).unwrap()
    };
    for text in
        ["=1+1", " @SUM(A1)", "-2", "00420", "12.50", "1E5", "3-4", "MAR1", "5%", "TRUE", "3月1日", "'7"]
    {
        assert_eq!(written(text), format!("\"'{text}\"\r\n"));
    }
    for text in ["85123A", "龙井 250g", "'90s jacket"] {
        assert_eq!(written(text), format!("\"{text}\"\r\n"));
    }
}

#[test]
fn numbers_are_exact_or_refused() {
    for text in ["1280.5", "1,280.50", "1.280,50", "1\u{A0}280,5", "１２８０．５", "1.2805E+03", "1280.500"]
    {
        assert_eq!(scaled(text, 2), Some(128_050), "{text}");
    }
    assert_eq!(["1,200", "1200.0", "-3"].map(|text| scaled(text, 0)), [Some(1_200), Some(1_200), Some(-3)]);
    for text in ["", ".", "1.280", "0.001", "1,2,3", "1.2.3", "12 5", "NaN", "1e99", "ask us", "--1"] {
        assert_eq!(scaled(text, 2), None, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn written_text_reads_back(cells in prop::collection::vec("[-'=\",; \n\t0-9eA茶]{0,8}", 3)) {
        let cells: Vec<_> = cells.iter().map(|cell| cell.trim()).collect();
        let mut writer = Writer::with_header(["SKU", "a", "b", "c"]);
        writer.value(1).text(cells[0]).text(cells[1]).text(cells[2]).end_row();
        prop_assert_eq!(rows(writer.finish()).unwrap(), [format!("2: 1|{}", cells.join("|"))]);
    }

    #[test]
    fn no_file_causes_a_panic(tail in prop::collection::vec(prop::sample::select(&b"\",; \r\n'a1\xE8\x8C\xB6"[..]), 0..40)) {
        let outcome = rows([b"SKU,a\n", &tail[..]].concat());
        prop_assert!(outcome.err().is_none_or(|error| error.code() == Code::InvalidInput));
    }
}
