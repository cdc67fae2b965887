//! What goes where on an invoice.

use kernel::{Currency, Result};

use crate::{
    Fonts, Invoice, capitals,
    pages::{Column, LEFT, Pages, RIGHT, Row},
};

const TITLE: f32 = 20.0;
const LARGE: f32 = 12.0;
const BODY: f32 = 9.5;
const SMALL: f32 = 8.0;

const ACROSS: Column = Column::Left(LEFT, RIGHT);
const CORNER: Column = Column::Right(RIGHT - 130.0, RIGHT);
const LABEL: Column = Column::Left(LEFT, LEFT + 115.0);
const VALUE: Column = Column::Left(LEFT + 120.0, RIGHT);

const POSITION: Column = Column::Left(LEFT, LEFT + 45.0);
const ITEM: Column = Column::Left(LEFT + 48.0, RIGHT - 175.0);
const QUANTITY: Column = Column::Right(RIGHT - 170.0, RIGHT - 120.0);
const AMOUNT: Column = Column::Right(RIGHT - 118.0, RIGHT);

const SUM_LABEL: Column = Column::Right(LEFT, RIGHT - 150.0);
const SUM: Column = Column::Right(RIGHT - 145.0, RIGHT);

const NOTICE: [&str; 2] = [
    "本单据为商业发票，不是税务机关监制的发票，不能用于抵扣税款。",
    "This is a commercial invoice. It is not a fapiao issued through the tax bureau.",
];

pub fn render(invoice: &Invoice, fonts: &Fonts) -> Result<Vec<u8>> {
    let currency = Currency::from_code(&invoice.currency)?;
    let has_symbol = fonts.check(&currency.display(0)).is_ok();
    let money = |amount| if has_symbol { currency.display(amount) } else { currency.decimal(amount) };
    let typesetter = fonts.typesetter();
    let row = |size, cells: &[(Column, &str)]| Row::new(&typesetter, size, cells);
    let void = if invoice.is_void { "已作废 VOID" } else { "" };

    let mut pages = Pages::new();
    pages.add(&[row(TITLE, &[(ACROSS, "商业发票 Commercial Invoice"), (CORNER, void)])]);
    pages.add(&NOTICE.map(|notice| row(SMALL, &[(ACROSS, notice)])));
    pages.skip(LARGE);
    for (label, value) in particulars(invoice).into_iter().filter(|(_, value)| !value.is_empty()) {
        pages.add(&[row(BODY, &[(LABEL, label), (VALUE, &value)])]);
    }
    pages.skip(BODY);

    let table_row = |[position, item, quantity, amount]: [&str; 4]| {
        row(BODY, &[(POSITION, position), (ITEM, item), (QUANTITY, quantity), (AMOUNT, amount)])
    };
    pages.start_table(table_row(["序号 No.", "项目 Item", "数量 Qty", "含税金额 Amount"]));
    for (position, line) in (1_u32..).zip(&invoice.lines) {
        let (position, quantity) = (position.to_string(), line.quantity.to_string());
        pages.add(&[table_row([&position, &line.name, &quantity, &money(line.amount)])]);
        pages.skip(2.0);
    }
    pages.end_table();

    let sum = |size, label: &str, amount| row(size, &[(SUM_LABEL, label), (SUM, &money(amount))]);
    let in_capitals = format!("大写 In words: {}", in_capitals(invoice, currency));
    pages.add(&[
        sum(BODY, "不含税金额 Net", invoice.net),
        sum(BODY, &format!("税额 Tax ({}%)", invoice.tax_percent), invoice.tax),
        sum(LARGE, "价税合计 Total", invoice.total),
        row(BODY, &[(Column::Right(LEFT, RIGHT), &in_capitals)]),
    ]);

    let title = format!("商业发票 Commercial Invoice {}", invoice.number);
    pages.finish(title.clone(), |number, count| {
        let page = format!("第 {number} 页 Page {number} / {count}");
        row(SMALL, &[(ACROSS, &format!("{title}  {void}")), (CORNER, &page)])
    })
}

fn particulars(invoice: &Invoice) -> [(&'static str, String); 8] {
    let order_nos: Vec<_> = invoice.order_nos.iter().map(i64::to_string).collect();
    [
        ("发票号码 Number", invoice.number.clone()),
        ("开票日期 Date", invoice.issued_on.clone()),
        ("销售方 Seller", invoice.seller.name.clone()),
        ("销售方税号 Tax ID", invoice.seller.tax_id.clone()),
        ("购买方 Buyer", invoice.buyer.name.clone()),
        ("购买方税号 Tax ID", invoice.buyer.tax_id.clone()),
        ("订单号 Orders", order_nos.join(", ")),
        ("币种 Currency", invoice.currency.clone()),
    ]
}

fn in_capitals(invoice: &Invoice, currency: Currency) -> String {
    let (sign, total) = (if invoice.total < 0 { "负" } else { "" }, invoice.total.unsigned_abs());
    match &*invoice.currency {
        "CNY" => format!("人民币{sign}{}", capitals::yuan(total)),
        code => format!("{code} {sign}{}", capitals::decimal(total, currency.unit().unsigned_abs())),
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::Write,
        process::{Command, Stdio},
    };

    use super::*;
    use crate::{Line, Party};

    fn invoice(names: impl IntoIterator<Item = String>) -> Invoice {
        Invoice {
            number: "00000042".into(),
            issued_on: "2027-01-03".into(),
            is_void: false,
            seller: Party { name: "算盘茶行".into(), tax_id: "91330100MA0000000X".into() },
            buyer: Party { name: "示例贸易有限公司".into(), tax_id: String::new() },
            order_nos: vec![7_310_945_882_113, 7_310_945_990_021],
            lines: names.into_iter().map(|name| Line { name, quantity: 2, amount: 128_000 }).collect(),
            currency: "CNY".into(),
            tax_percent: 13,
            net: 113_274,
            tax: 14_726,
            total: 128_000,
        }
    }

    /// The text of each page, as Poppler reads it.
    fn read(invoice: &Invoice, fonts: &Fonts) -> Vec<String> {
        let mut command = Command::new("pdftotext");
        command.args(["-layout", "-", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut reader = command.spawn().expect("pdftotext, from poppler-utils");
        reader.stdin.take().unwrap().write_all(&render(invoice, fonts).unwrap()).unwrap();
        let text = String::from_utf8(reader.wait_with_output().unwrap().stdout).unwrap();
        text.split_terminator('\x0c').map(String::from).collect()
    }

    #[test]
    fn one_page_is_small() {
        let file = render(&invoice(["龍井茶 250g".into()]), &Fonts::new(None).unwrap()).unwrap();
        assert!(file.starts_with(b"%PDF") && file.len() < 100_000, "{} bytes", file.len());
    }

    #[test]
    #[ignore = "needs pdftotext; scripts/test runs it"]
    fn the_text_can_be_read_back() {
        let invoice = invoice(["龍井茶 250g".into(), "🍵 (Tj) \\ <b>".into()]);
        let [page] = &read(&invoice, &Fonts::new(None).unwrap())[..] else { panic!("not one page") };
        let expected = [
            "示例贸易有限公司",
            "龍井茶 250g",
            "¥1,280.00",
            "人民币壹仟贰佰捌拾元整",
            "[U+1F375] (Tj) \\ <b>",
        ];
        for text in expected.into_iter().chain(NOTICE) {
            assert!(page.contains(text), "no {text} in {page}");
        }
        assert!(!page.contains("VOID"));
    }

    #[test]
    #[ignore = "needs pdftotext; scripts/test runs it"]
    fn a_long_void_invoice_keeps_every_line_and_is_marked_on_every_page() {
        let names = (1..=600)
            .map(|line| format!("<{line}> {}", "茶".repeat(if line == 9 { 3_000 } else { line % 70 })));
        let invoice = Invoice { is_void: true, ..invoice(names) };
        let pages = read(&invoice, &Fonts::new(None).unwrap());
        assert!(pages.iter().all(|page| page.contains("已作废 VOID")));
        assert!(pages[..pages.len() - 1].iter().all(|page| page.contains("项目 Item")));
        let text = pages.concat();
        assert!((1..=600).all(|line| text.matches(&format!("<{line}>")).count() == 1));
        let written: usize = invoice.lines.iter().map(|line| line.name.matches('茶').count()).sum();
        assert_eq!(text.matches('茶').count(), written + invoice.seller.name.matches('茶').count());
    }
}
