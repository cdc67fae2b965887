//! Compares a file with the catalogue. It writes nothing, so a preview and an import are the same reading.

use std::collections::HashMap;

use contracts::*;
use kernel::{Currency, Error, Ids, Result, limits, refusal, refuse, validate};
use store::{Db, params};

use super::{
    columns::{Column, Layout, Line},
    names::Names,
    step::{Head, ProductEdit, SkuEdit, Step},
};
use crate::skus;

const MOST_ROWS: usize = 500_000;
const ROWS_IN_PREVIEW: usize = 50;
const KEYS_AT_ONCE: usize = 2_000;

/// A file's readable rows by line, and a report with the others.
pub(super) struct Reading(Vec<(i64, Line)>, ProductImportReport);

pub(super) fn read(file: &[u8], currency: Currency) -> Result<Reading> {
    let (mut lines, mut report) = (Vec::new(), ProductImportReport::default());
    let (mut layout, mut unread, mut rows) = (None, Vec::new(), 0);
    sheets::read(file, Column::Code.names(), |header, row| {
        let layout = match &layout {
            Some(layout) => layout,
            None => {
                let new = layout.insert(Layout::of(header, currency)?);
                unread.extend((0..header.names.len()).filter(|column| !new.reads(*column)));
                new
            }
        };
        rows += 1;
        if rows > MOST_ROWS {
            refuse!(TooLarge, "The file has more than {MOST_ROWS} rows.", "文件超过 {MOST_ROWS} 行。");
        }
        let filled = unread.extract_if(.., |column| !row.cells[*column].is_empty());
        report
            .ignored_columns
            .extend(filled.map(|column| header.names[column].clone()).filter(|name| !name.is_empty()));
        match layout.read(&row) {
            Ok(line) => lines.extend(line.map(|line| (row.line, line))),
            Err(error) => note_problem(&mut report, row.line, &error),
        }
        Ok(())
    })?;
    if rows == 0 {
        refuse!(InvalidInput, "The file has no rows below its header.", "文件的表头下没有数据。");
    }
    Ok(Reading(lines, report))
}

fn note_problem(report: &mut ProductImportReport, line: i64, error: &Error) {
    report.bad_rows += 1;
    if report.problems.len() < limits::PAGE_ITEMS as usize {
        let message = error.message().clone();
        report.problems.push(RowProblem { line, detail: message.en, detail_zh: message.zh });
    }
}

/// A product while the file's rows are laid over it.
#[derive(Default)]
struct Draft {
    old: Option<Head>,
    head: Head,
    sku_count: usize,
    skus: Vec<SkuEdit>,
    /// The line that gave each of the product's own columns, and the names of its options.
    said_on: [Option<i64>; 5],
    option_names: Vec<(usize, String)>,
}

struct Planner {
    ids: Ids,
    stocktake: bool,
    names: Names,
    known_skus: HashMap<String, StockedSku>,
    /// The product of each handle or, in a row without one, of each name.
    groups: HashMap<String, i64>,
    drafts: HashMap<i64, Draft>,
    lines_by_code: HashMap<String, i64>,
    report: ProductImportReport,
}

pub(super) async fn plan(
    db: Db,
    reading: Reading,
    ids: Ids,
    stocktake: bool,
) -> Result<(ProductImportReport, Vec<Step>)> {
    let Reading(lines, report) = reading;
    let known_skus = known_skus(&db, &lines).await?;
    let drafts = known_products(&db, &known_skus).await?;
    let groups = lines
        .iter()
        .rev()
        .filter_map(|(_, line)| Some((group(line)?, known_skus.get(&line.code)?.product_id)));
    let (groups, names, lines_by_code) = (groups.collect(), Names::load(&db).await?, HashMap::new());
    let mut planner = Planner { ids, stocktake, names, known_skus, groups, drafts, lines_by_code, report };
    // Those of the reading are kept aside, so that the first problems by line are the ones reported.
    let unreadable = std::mem::take(&mut planner.report.problems);
    for (number, line) in lines {
        if let Err(error) = planner.take(number, line) {
            note_problem(&mut planner.report, number, &error);
        }
    }
    planner.report.problems.extend(unreadable);
    planner.report.problems.sort_by_key(|problem| problem.line);
    planner.report.problems.truncate(limits::PAGE_ITEMS as usize);
    Ok(planner.finish())
}

fn group(line: &Line) -> Option<String> {
    let by_handle = line.handle.as_ref().map(|handle| format!("handle {handle}"));
    by_handle.or_else(|| line.name.as_ref().map(|name| format!("name {name}")))
}

async fn known_skus(db: &Db, lines: &[(i64, Line)]) -> Result<HashMap<String, StockedSku>> {
    let sql = "SELECT id, product_id, code, options, price, weight_grams, order_limit,
                      on_hand, held, on_hand - held AS available
               FROM product_skus WHERE code = ANY($1) AND NOT deleted";
    let mut known = HashMap::new();
    for lines in lines.chunks(KEYS_AT_ONCE) {
        let codes: Vec<_> = lines.iter().map(|(_, line)| line.code.clone()).collect();
        db.for_each(sql, params![codes], |sku: StockedSku| drop(known.insert(sku.code.clone(), sku))).await?;
    }
    Ok(known)
}

async fn known_products(db: &Db, skus: &HashMap<String, StockedSku>) -> Result<HashMap<i64, Draft>> {
    let sql = "SELECT p.id, p.name, d.description, p.category_id, p.brand_id, p.on_sale,
                      (SELECT COUNT(*) FROM product_skus WHERE product_id = p.id AND NOT deleted)
               FROM products p JOIN product_details d ON d.product_id = p.id WHERE p.id = ANY($1)";
    let (mut ids, mut drafts) = (skus.values().map(|sku| sku.product_id).collect::<Vec<_>>(), HashMap::new());
    ids.sort_unstable();
    ids.dedup();
    for ids in ids.chunks(KEYS_AT_ONCE) {
        db.for_each(
            sql,
            params![ids],
            |(id, name, description, category_id, brand_id, on_sale, sku_count)| {
                let head = Head { name, description, category_id, brand_id, on_sale };
                drafts.insert(id, Draft { old: Some(head.clone()), head, sku_count, ..Draft::default() });
            },
        )
        .await?;
    }
    Ok(drafts)
}

impl Planner {
    /// A row that is refused changes no draft.
    fn take(&mut self, number: i64, line: Line) -> Result<()> {
        let (code, group) = (&line.code, group(&line));
        if let Some(first) = self.lines_by_code.get(code) {
            refuse!(
                InvalidInput,
                "SKU “{code}” is also on line {first}.",
                "SKU“{code}”与第 {first} 行重复。"
            );
        }
        let known = self.known_skus.get(code);
        let product_id =
            known.map(|sku| sku.product_id).or_else(|| self.groups.get(group.as_ref()?).copied());
        let blank = Draft { head: Head { on_sale: true, ..Head::default() }, ..Draft::default() };
        let draft = product_id.map_or(&blank, |id| &self.drafts[&id]);
        if product_id.is_none() && line.name.is_none() {
            refuse!(
                InvalidInput,
                "The shop has no SKU “{code:.128}”, and a new product needs a name.",
                "店铺中没有 SKU“{code:.128}”，新建商品须填写商品名称。"
            );
        }
        validate::at_most(("SKUs", "SKU"), draft.sku_count + usize::from(known.is_none()), limits::LINES)?;
        let (sku, stock) = sku_of(&line, known, draft, self.stocktake)?;
        self.names.check(line.category.as_deref(), line.brand.as_deref())?;
        let (head, said_on) = head_of(number, &line, draft, &mut self.names, &self.ids)?;

        let is_changed = stock.is_some() || known.is_none_or(|old| is_different(old, &sku));
        if (is_changed || head != draft.head) && self.report.preview.len() < ROWS_IN_PREVIEW {
            let (name, code, old_price) = (head.name.clone(), code.clone(), known.map(|old| old.price));
            self.report.preview.push(RowPreview {
                line: number,
                name,
                code,
                price: sku.price,
                old_price,
                stock,
            });
        }
        match (known, is_changed) {
            (None, _) => self.report.new_skus += 1,
            (_, true) => self.report.changed_skus += 1,
            (_, false) => self.report.unchanged_skus += 1,
        }
        let product_id = product_id.unwrap_or_else(|| self.ids.next());
        let draft = self.drafts.entry(product_id).or_default();
        (draft.head, draft.said_on) = (head, said_on);
        draft.sku_count += usize::from(known.is_none());
        if draft.option_names.is_empty() {
            draft.option_names =
                line.options.into_iter().filter_map(|(at, name, _)| Some((at, name?))).collect();
        }
        if is_changed {
            let id = known.map_or_else(|| self.ids.next(), |old| old.id);
            draft.skus.push(SkuEdit { id, is_new: known.is_none(), sku, stock });
        }
        if let Some(group) = group {
            self.groups.entry(group).or_insert(product_id);
        }
        self.lines_by_code.insert(line.code, number);
        Ok(())
    }

    fn finish(mut self) -> (ProductImportReport, Vec<Step>) {
        let mut edits = Vec::new();
        for (id, Draft { old, head, skus, .. }) in self.drafts {
            let head = Some(head).filter(|head| old.as_ref() != Some(head));
            self.report.new_products += i64::from(old.is_none());
            self.report.changed_products += i64::from(old.is_some() && head.is_some());
            if head.is_some() || !skus.is_empty() {
                edits.push(ProductEdit { id, head, skus });
            }
        }
        edits.sort_unstable_by_key(|edit| edit.id);
        (self.report, Step::cut(self.names.new_categories, self.names.new_brands, edits))
    }
}

/// The SKU as the row leaves it, and the stock to set.
fn sku_of(
    line: &Line,
    known: Option<&StockedSku>,
    draft: &Draft,
    stocktake: bool,
) -> Result<(NewSku, Option<i64>)> {
    let option = |(position, name, value): &(usize, Option<String>, String)| {
        let earlier = draft.option_names.iter().find(|(at, _)| at == position).map(|(_, name)| name);
        let stored = known.and_then(|old| Some(&old.options.get(*position)?.name));
        SkuOption {
            name: name.as_ref().or(earlier).or(stored).cloned().unwrap_or_default(),
            value: value.clone(),
        }
    };
    let stock = match known {
        None => Some(line.stock.unwrap_or(0)),
        Some(old) => line.stock.filter(|count| stocktake && *count != old.on_hand),
    };
    let no_price = || refusal!(InvalidInput, "A new SKU needs a price.", "新 SKU 须填写价格。");
    let sku = skus::validated(NewSku {
        product_id: 0,
        code: line.code.clone(),
        options: match known {
            Some(old) if line.options.is_empty() => old.options.clone(),
            _ => line.options.iter().map(option).collect(),
        },
        price: line.price.or(known.map(|old| old.price)).ok_or_else(no_price)?,
        stock: stock.unwrap_or(0),
        weight_grams: line.weight_grams.or(known.map(|old| old.weight_grams)).unwrap_or(0),
        order_limit: line.order_limit.or(known.map(|old| old.order_limit)).unwrap_or(0),
    })?;
    if let Some((count, held)) = stock.zip(known.map(|old| old.held)).filter(|(count, held)| count < held) {
        refuse!(
            InvalidInput,
            "The stock cannot be {count}, since unpaid orders hold {held}.",
            "库存不能设为 {count}，待支付订单已占用 {held} 件。"
        );
    }
    Ok((sku, stock))
}

fn is_different(old: &StockedSku, new: &NewSku) -> bool {
    (&old.options, old.price, old.weight_grams, old.order_limit)
        != (&new.options, new.price, new.weight_grams, new.order_limit)
}

/// The product as the row leaves it. Rows of one product must not disagree.
fn head_of(
    number: i64,
    line: &Line,
    draft: &Draft,
    names: &mut Names,
    ids: &Ids,
) -> Result<(Head, [Option<i64>; 5])> {
    let (old, mut said_on) = (&draft.head, draft.said_on);
    let head = Head {
        name: line.name.as_ref().unwrap_or(&old.name).clone(),
        description: line.description.as_ref().unwrap_or(&old.description).clone(),
        category_id: line
            .category
            .as_ref()
            .map_or(old.category_id, |path| names.category(path, old.category_id, ids)),
        brand_id: line.brand.as_ref().map(|name| names.brand(name, ids)).or(old.brand_id),
        on_sale: line.on_sale.unwrap_or(old.on_sale),
    };
    let columns = [
        (Column::Name, line.name.is_some(), head.name != old.name),
        (Column::Description, line.description.is_some(), head.description != old.description),
        (Column::Category, line.category.is_some(), head.category_id != old.category_id),
        (Column::Brand, line.brand.is_some(), head.brand_id != old.brand_id),
        (Column::OnSale, line.on_sale.is_some(), head.on_sale != old.on_sale),
    ];
    for ((column, is_said, differs), said_on) in columns.into_iter().zip(&mut said_on) {
        if let Some(first) = said_on.filter(|_| differs) {
            let (en, zh) = (column.names()[0], column.names()[1]);
            refuse!(
                InvalidInput,
                "{en} differs from line {first}, which is the same product.",
                "{zh}与第 {first} 行不一致，而这两行属于同一商品。"
            );
        }
        *said_on = said_on.or(is_said.then_some(number));
    }
    Ok((head, said_on))
}
