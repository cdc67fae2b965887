//! `suanpan records import`

use super::*;

const CSV: &str = include_str!("orders.csv");

fn import(shop: &Shop, content: impl AsRef<[u8]>, book: &str) -> (i32, String) {
    let file = shop.folder().join("orders");
    std::fs::write(&file, content).unwrap();
    shop.command(&["records", "import", file.to_str().unwrap(), "--book", book])
}

#[tokio::test]
async fn a_file_keeps_its_cells_and_replaces_its_orders_whole() {
    let (shop, book) = works().await;
    book.write("KD2001", [5, 1_000_001]).await;
    book.write("KD1999", [6]).await;
    let counts = |text: &str| (0, format!("Orders: 2. Records {text}.\n"));
    assert_eq!(import(&shop, CSV, "works"), counts("added: 2, updated: 1, removed: 1, unchanged: 0"));
    let records = book.follow().await.records;
    assert_eq!(Vec::from_iter(records.keys().copied()), [6, 1_000_001, 1_000_002, 1_000_003]);
    assert_eq!(
        records[&1_000_003],
        json!({
            "ID": 1_000_003, "BianHaoID": "KD2002", "KhID": "KH002", "customer": {"KhName": "样例纺织"},
            "HpName": "全棉府绸", "YanSe": "藏青", "ShuLiang": "1200.00", "JiJiaDW": "/米", "BeiZhu": "先打样\n再大货",
            "KdRiQi": "2026-02-03", "area": "外地", "批次": "009",
        })
    );

    let (gbk, shouted) =
        (encoding_rs::GBK.encode(CSV).0, format!("订单明细\n\n{}合计：,,,,,,1212.50\n", CSV.to_uppercase()));
    for same in [&gbk, shouted.as_bytes(), include_bytes!("orders.xlsx")] {
        assert_eq!(import(&shop, same, "works"), counts("added: 0, updated: 0, removed: 0, unchanged: 3"));
    }

    assert_eq!(import(&shop, "ID,BianHaoID,KhID\n1,A,K1\n2,A,K2\n", "new").0, 0);
    assert_eq!(shop.book("new").await.snapshot("A").await.code(), "ambiguous");
    shop.balanced().await;
}

#[tokio::test]
async fn a_fault_anywhere_is_named_and_changes_nothing() {
    let (shop, book) = works().await;
    book.write("B", [9]).await;
    for (rest, cause) in [
        ("x,A,K1", "Line 3: The ID \"x\""),
        ("1,C,K1", "Line 3: The ID 1 is on line 2 too"),
        ("2,,K1", "Line 3: An order's number"),
        ("2,2.02604E+11,K1", "Line 3: A spreadsheet has shortened the BianHaoID"),
        ("2,A,K2\n3,A,", "Line 4: several customers"),
        ("9,A,K1", "belongs to another order, B"),
    ] {
        let (code, output) = import(&shop, format!("ID,BianHaoID,KhID\n1,A,K1\n{rest}\n"), "works");
        assert!(code == 2 && output.contains(cause), "{output}");
    }
    assert!(import(&shop, "ID,Order\n1,A\n", "works").1.contains("no column BianHaoID"));
    assert!(import(&shop, CSV, "shop").1.contains("cannot be written"));
    assert_eq!(ids(&book.get("").await.ok()), [9]);
}
