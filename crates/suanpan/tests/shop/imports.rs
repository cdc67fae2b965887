//! Products in and out as files, and pictures.

use crate::*;

/// A GIF of one pixel.
pub const PICTURE: &[u8] =
    b"GIF89a\x01\0\x01\0\x80\0\0\x40\x80\x40\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

async fn import(shop: &Shop, file: impl Into<Vec<u8>>, how: Value) -> Reply {
    let upload = shop.staff.send("POST", "/imports", file.into()).await.ok();
    shop.staff.post(&format!("/imports/{}", upload.text("id")), how).await
}

fn counts(report: &Value) -> [i64; 4] {
    ["new_products", "changed_products", "new_skus", "changed_skus"].map(|count| report.number(count))
}

#[tokio::test]
async fn an_update_with_bad_rows_creates_nothing_and_applies_only_when_told_to_skip_them() {
    let shop = shop().await;
    let rows = |row: fn(i64) -> String| (1..=8).map(row).collect::<String>();
    import(
        &shop,
        format!("Name,SKU,Price,Stock,Description\n{}", rows(|n| format!("Tea {n},T{n},10,5,Kept\n"))),
        json!({}),
    )
    .await
    .ok();
    let update = format!("SKU,Price,Stock\n{},9,\nT9,ask us,\n", rows(|n| format!("T{n},12.5,99\n")));
    let listed = async |field| shop.api.get("/products").await.ok().column(field);

    let refusal = import(&shop, update.clone(), json!({})).await.refused(422, "invalid_input");
    assert_eq!(
        Vec::from_iter(refusal.list("problems").iter().map(|problem| problem.number("line"))),
        [10, 11]
    );
    assert_eq!(counts(&import(&shop, update.clone(), json!({"dry_run": true})).await.ok()), [0, 0, 0, 8]);
    assert_eq!(listed("price").await, [1_000; 8]);

    import(&shop, update.clone(), json!({"skip_bad_rows": true})).await.ok();
    assert_eq!(
        (listed("price").await, listed("available").await),
        (vec![json!(1_250); 8], vec![json!(5); 8])
    );
    let product = shop.api.get(&format!("/products/{}", listed("id").await[0].as_str().unwrap())).await.ok();
    assert_eq!((product.text("name"), product.text("description")), ("Tea 8", "Kept"));
    import(&shop, update, json!({"skip_bad_rows": true, "stocktake": true})).await.ok();
    assert_eq!(listed("available").await, [99; 8]);
    shop.balanced().await;
}

#[tokio::test]
async fn an_export_comes_back_unchanged_with_or_without_its_mark_and_as_gbk() {
    let (shop, empty) = (shop().await, shop().await);
    for (name, code) in [("龙井, \"明前\"\n一级", "00420"), ("=1+1", "12.50"), ("Plain", "12.5")] {
        let sku =
            json!({"code": code, "price": 1_250, "stock": 3, "options": [{"name": "Size", "value": "1-2"}]});
        shop.create("/products", json!({"name": name, "description": "-a\nb", "skus": [sku]})).await;
    }
    let export = shop.staff.get("/products/export").await.text();
    assert!(export.contains("\"'=1+1\"") && export.contains("\"'00420\""), "{export}");
    let bare = export.strip_prefix('\u{FEFF}').unwrap();
    for file in [export.as_bytes(), bare.as_bytes(), &encoding_rs::GBK.encode(bare).0] {
        let report = import(&shop, file, json!({})).await.ok();
        assert_eq!((counts(&report), report.number("unchanged_skus")), ([0; 4], 3));
    }
    assert_eq!(counts(&import(&empty, export, json!({})).await.ok()), [3, 0, 3, 0]);
    for field in ["code", "name", "options", "on_hand"] {
        assert_eq!(
            empty.staff.get("/stock").await.ok().column(field),
            shop.staff.get("/stock").await.ok().column(field)
        );
    }
}

#[tokio::test]
async fn a_shopify_file_becomes_products_with_variants_and_its_html_becomes_text() {
    let shop = shop().await;
    let file = "Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price,Image Src\n\
                cup,Cup,<p>Thin &amp; <b>white</b></p><script>x()</script>,Kiln,Tableware,Size,S,,2,8.00,https://example.com/a.jpg\n\
                cup,,,,,,L,,3,9.50,\n\
                cup,,,,,,,,,,https://example.com/b.jpg\n";
    assert_eq!(counts(&import(&shop, file, json!({})).await.ok()), [1, 0, 2, 0]);
    let brand = shop.api.items("/brands").await.remove(0);
    let found = shop.api.items(&format!("/products?brand_id={}", brand.text("id"))).await.remove(0);
    let product = shop.api.get(&format!("/products/{}", found.text("id"))).await.ok();
    assert_eq!((brand.text("name"), product.text("description")), ("Kiln", "Thin & white"));
    assert_eq!(
        (product["skus"][1].text("code"), &product["skus"][1]["options"]),
        ("cup-L", &json!([{"name": "Size", "value": "L"}]))
    );
}

#[tokio::test]
async fn short_and_chinese_terms_find_products_and_filters_and_sorting_page() {
    let shop = shop().await;
    import(&shop, "Name,SKU,Price\n华为智能手机,P1,3000\n手机壳,P2,20\n绿茶,茶A-1024,50\n", json!({}))
        .await
        .ok();
    let names = async |query: &str| {
        let query = url::Url::parse(&format!("http://shop/?limit=1&{query}")).unwrap();
        let found = shop.api.items(&format!("/products?{}", query.query().unwrap())).await;
        found.iter().map(|product| product.text("name").to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names("q=手机").await, ["手机壳", "华为智能手机"]);
    for term in ["茶", "茶A-1024", "茶a-1024", "1024"] {
        assert_eq!(names(&format!("q={term}")).await, ["绿茶"], "{term}");
    }
    assert_eq!(names("sort=price_ascending").await, ["手机壳", "绿茶", "华为智能手机"]);
    assert_eq!(names("sort=price_descending&min_price=2000&max_price=5000").await, ["绿茶", "手机壳"]);
}

#[tokio::test]
async fn only_whole_pictures_of_a_sane_size_are_kept() {
    let shop = shop().await;
    let upload = async |file: Vec<u8>| shop.staff.send("POST", "/images", file).await;
    upload(PICTURE.into()).await.ok();
    upload(b"<svg onload=\"x()\"/>".into()).await.refused(422, "invalid_input");
    upload(PICTURE[..20].into()).await.refused(422, "invalid_input");
    upload([&PICTURE[..6], &[0xFF; 4], &PICTURE[10..]].concat()).await.refused(413, "too_large");
}
