//! The columns that an import knows, and one row read from them.

use kernel::{Currency, Result, refusal, refuse};
use sheets::{Header, Row};

use crate::products;

const MOST_OPTIONS: usize = 10;

#[derive(Clone, Copy)]
pub(crate) enum Column {
    Handle,
    Name,
    Code,
    Price,
    Stock,
    Weight,
    OrderLimit,
    Category,
    Brand,
    OnSale,
    Description,
    Html,
    Status,
}

use Column::*;

impl Column {
    /// In the order of an export.
    pub const OURS: [Self; 11] =
        [Handle, Name, Code, Price, Stock, Weight, OrderLimit, Category, Brand, OnSale, Description];

    /// Ours in English and in Chinese, then other names for it, Shopify's among them.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Handle => &["Handle", "商品编号", "URL handle"],
            Name => &["Name", "商品名称", "Title", "Product name", "Product", "名称", "商品", "品名"],
            Code => &["SKU", "SKU 编码", "SKU code", "Variant SKU", "商家编码", "货号", "编码"],
            Price => &["Price", "价格", "Variant Price", "售价", "单价", "价格（元）"],
            Stock => &["Stock", "库存", "Variant Inventory Qty", "Inventory quantity", "库存数量"],
            Weight => &["Weight (g)", "重量（克）", "Variant Grams", "Weight value (grams)", "重量（g）"],
            OrderLimit => &["Order limit", "每单限购"],
            Category => &["Category", "分类", "Type", "Product category", "商品分类"],
            Brand => &["Brand", "品牌", "Vendor"],
            OnSale => &["On sale", "上架", "Published", "Published on online store", "是否上架"],
            Description => &["Description", "商品描述", "描述"],
            Html => &["Body (HTML)"],
            Status => &["Status", "状态"],
        }
    }
}

/// The columns of an option's name and of its value, each in English and in Chinese.
pub(crate) fn option_names(number: usize) -> [[String; 2]; 2] {
    [("Name", "名称"), ("Value", "值")]
        .map(|(en, zh)| [format!("Option{number} {en}"), format!("规格{number}{zh}")])
}

/// What a row says. An empty cell or an absent column says nothing.
#[derive(Default)]
pub(super) struct Line {
    pub handle: Option<String>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub category: Option<String>,
    pub brand: Option<String>,
    pub on_sale: Option<bool>,
    pub code: String,
    /// Each value with its position, and its name unless an earlier row gave that.
    pub options: Vec<(usize, Option<String>, String)>,
    pub price: Option<i64>,
    pub stock: Option<i64>,
    pub weight_grams: Option<i64>,
    pub order_limit: Option<i64>,
}

pub(super) struct Layout {
    columns: Vec<Option<usize>>,
    options: Vec<[Option<usize>; 2]>,
    is_shopify: bool,
    currency: Currency,
}

impl Layout {
    pub fn of(header: &Header, currency: Currency) -> Result<Self> {
        let columns = Column::OURS.iter().chain(&[Html, Status]).map(|column| header.find(column.names()));
        let find = |[en, zh]: &[String; 2]| header.find(&[en, zh]);
        let options =
            (1..=MOST_OPTIONS).map(option_names).map(|[name, value]| Ok([find(&name)?, find(&value)?]));
        Ok(Self {
            columns: columns.collect::<Result<_>>()?,
            options: options.collect::<Result<_>>()?,
            is_shopify: header.find(&["Variant SKU", "URL handle"])?.is_some(),
            currency,
        })
    }

    pub fn reads(&self, column: usize) -> bool {
        self.columns.iter().chain(self.options.iter().flatten()).any(|read| *read == Some(column))
    }

    /// `None` for a row that only adds a picture, as Shopify writes them.
    pub fn read(&self, row: &Row) -> Result<Option<Line>> {
        if row.cells.iter().any(|cell| cell.contains('\0')) {
            refuse!(InvalidInput, "A cell contains the character U+0000.", "单元格中含有字符 U+0000。");
        }
        let at = |column: Option<usize>| Some(row.cells[column?].as_str()).filter(|cell| !cell.is_empty());
        let cell = |column: Column| at(self.columns[column as usize]);
        let options: Vec<_> = (self.options.iter().enumerate())
            .filter_map(|(position, [name, value])| {
                Some((position, at(*name).map(String::from), at(*value)?.to_owned()))
            })
            .filter(|(.., value)| !(self.is_shopify && value == "Default Title"))
            .collect();
        let code = match (cell(Code), cell(Handle).filter(|_| self.is_shopify)) {
            (Some(code), _) => code.into(),
            (None, Some(_)) if options.is_empty() && cell(Name).or(cell(Price)).is_none() => return Ok(None),
            (None, Some(handle)) => {
                options.iter().fold(handle.to_owned(), |code, (.., value)| format!("{code}-{value}"))
            }
            (None, None) => refuse!(InvalidInput, "The row has no SKU code.", "该行没有 SKU 编码。"),
        };
        let description = match cell(Html).or(cell(Description).filter(|_| self.is_shopify)) {
            Some(html) => Some(products::description(&nanohtml2text::html2text(html))?),
            None => cell(Description).map(products::description).transpose()?,
        };
        let flags = [cell(OnSale).map(flag).transpose()?, cell(Status).map(flag).transpose()?];
        let whole = |column| cell(column).map(|text| whole_number(column, text)).transpose();
        Ok(Some(Line {
            handle: cell(Handle).map(Into::into),
            name: cell(Name).map(products::name).transpose()?,
            description,
            category: cell(Category).map(Into::into),
            brand: cell(Brand).map(Into::into),
            on_sale: flags.into_iter().flatten().min(),
            code,
            options,
            price: cell(Price).map(|text| self.price(text)).transpose()?,
            stock: whole(Stock)?,
            weight_grams: whole(Weight)?,
            order_limit: whole(OrderLimit)?,
        }))
    }

    fn price(&self, text: &str) -> Result<i64> {
        let (zero, example) = (self.currency.display(0), self.currency.decimal(128_050));
        let symbol = zero.trim_end_matches(['0', '.']);
        let signs: &[char] = if symbol == "¥" { &['￥', '元', ' '] } else { &[' '] };
        let bare = text.trim_start_matches(symbol).trim_matches(signs);
        sheets::scaled(bare, self.currency.unit().ilog10()).ok_or_else(|| {
            refusal!(
                InvalidInput,
                "The price “{text:.40}” is not an amount such as {example}.",
                "价格“{text:.40}”不是有效的金额，格式如 {example}。"
            )
        })
    }
}

fn whole_number(column: Column, text: &str) -> Result<i64> {
    let (en, zh) = (column.names()[0], column.names()[1]);
    sheets::scaled(text, 0).ok_or_else(|| {
        refusal!(InvalidInput, "{en}: “{text:.40}” is not a whole number.", "{zh}“{text:.40}”不是整数。")
    })
}

fn flag(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" | "1" | "active" | "是" | "上架" | "在售" => Ok(true),
        "no" | "n" | "false" | "0" | "draft" | "archived" | "unlisted" | "否" | "下架" => Ok(false),
        _ => refuse!(
            InvalidInput,
            "On sale must be yes or no, not “{text:.40}”.",
            "上架须填“是”或“否”，而不是“{text:.40}”。"
        ),
    }
}
