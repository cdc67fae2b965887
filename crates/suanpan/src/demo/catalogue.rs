//! The sample catalogue.

use contracts::*;
use kernel::Result;

struct Sample {
    name: &'static str,
    description: &'static str,
    picture: &'static [u8],
    option: &'static str,
    /// The option's value, the price and the stock of each SKU.
    skus: &'static [(&'static str, i64, i64)],
}

macro_rules! sample {
    ($picture:literal, $name:literal, $description:literal, $option:literal: $($sku:expr),+) => {
        Sample {
            name: $name,
            description: $description,
            picture: include_bytes!(concat!("../../demo/", $picture, ".svg")),
            option: $option,
            skus: &[$($sku),+],
        }
    };
}

/// Lists show the newest first, so the last here leads.
#[rustfmt::skip]
const SHELVES: [(&str, &str, [Sample; 4]); 3] = [
    ("文房雅物 Study", "墨池 Inkwell", [
        sample!("fan", "山水折扇 Folding fan", "竹骨宣纸，手绘远山。\nBamboo ribs and painted paper.",
            "尺寸 Size": ("23 cm", 5_800, 60), ("30 cm", 7_800, 0)),
        sample!("brush", "兼毫毛笔 Writing brush", "软硬适中，宜楷宜行。\nA mixed-hair brush for everyday practice.",
            "笔锋 Tip": ("小楷 Fine", 3_600, 120), ("中楷 Medium", 4_500, 90)),
        sample!("notebook", "线装本 Thread-bound notebook", "八十页，可平摊书写。\nEighty pages that lie flat.",
            "内页 Paper": ("空白 Plain", 2_800, 200), ("竖格 Ruled", 2_800, 150)),
        sample!("abacus", "七珠算盘 Abacus", "上二下五，分毫不差。\nTwo beads above and five below. It always balances.",
            "木料 Wood": ("榉木 Beech", 16_800, 40), ("胡桃木 Walnut", 26_800, 8)),
    ]),
    ("器皿 Homeware", "窑火 Kiln", [
        sample!("lantern", "绢面灯笼 Silk lantern", "可折叠，带流苏。\nIt folds flat and has a tassel.",
            "直径 Width": ("30 cm", 6_900, 45)),
        sample!("vase", "霁蓝梅瓶 Plum vase", "一枝花就够了。\nMade for a single branch.",
            "高度 Height": ("18 cm", 19_800, 15)),
        sample!("gaiwan", "青花盖碗 Gaiwan", "薄胎白瓷，水波纹。\nThin white porcelain with a wave pattern.",
            "容量 Volume": ("120 ml", 8_800, 70), ("160 ml", 9_800, 55)),
        sample!("cups", "青瓷对杯 Celadon cups", "一对两只，釉色温润。\nA pair, in a soft green glaze.",
            "容量 Volume": ("80 ml", 7_600, 80)),
    ]),
    ("茶 Tea", "云雾 Mist", [
        sample!("puer", "普洱熟饼 Pu'er cake", "醇厚顺滑，越陈越香。\nRipe, smooth and better with age.",
            "净重 Weight": ("357 g", 21_800, 36)),
        sample!("teapot", "紫砂壶 Clay teapot", "出水利落，越用越润。\nUnglazed clay that pours cleanly.",
            "容量 Volume": ("180 ml", 38_000, 12), ("260 ml", 46_000, 5)),
        sample!("oolong", "大红袍 Rock oolong", "炭火慢焙，回甘悠长。\nRoasted slowly over charcoal.",
            "净重 Weight": ("100 g", 15_800, 90), ("250 g", 35_800, 30)),
        sample!("longjing", "龙井 Longjing green tea", "春茶头采，豆香清甜。\nThe first spring picking, sweet and nutty.",
            "净重 Weight": ("100 g", 12_800, 100), ("250 g", 28_800, 50)),
    ]),
];

pub(super) async fn fill(services: &Directory) -> Result<Vec<Product>> {
    let mut products = Vec::new();
    let mut codes = (1001..).map(|number| format!("SP-{number}"));
    for (category, brand, samples) in SHELVES {
        let brand = services.brands().save_brand(Brand { id: 0, name: brand.into() }).await?;
        let category = services
            .categories()
            .save_category(CategoryForm { name: category.into(), ..Default::default() })
            .await?;
        for sample in samples {
            let picture = Image { content_type: "image/svg+xml".into(), content: sample.picture.into() };
            let skus = sample.skus.iter().zip(&mut codes).map(|(&(value, price, stock), code)| {
                let options = vec![SkuOption { name: sample.option.into(), value: value.into() }];
                NewSku { code, options, price, stock, weight_grams: 400, ..NewSku::default() }
            });
            let product = NewProduct {
                name: sample.name.into(),
                description: sample.description.into(),
                category_id: Some(category.id),
                brand_id: Some(brand.id),
                skus: skus.collect(),
                image_ids: vec![services.images().add_image(picture).await?.id],
                ..NewProduct::default()
            };
            products.push(services.catalogue().create_product(product).await?);
        }
    }
    Ok(products)
}
