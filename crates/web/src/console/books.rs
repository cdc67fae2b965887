//! Books of records: their orders, to view, import and edit.

use std::collections::BTreeMap;

use kernel::{OrInternal, Result};
use serde_json::value::{RawValue, to_raw_value};

use crate::{input::address, prelude::*};

const RECORDS_ON_A_PAGE: usize = 200;
/// What a new record offers, beside the fields of the order's last one.
const USUAL_FIELDS: [&str; 6] = ["KhID", "HpName", "YanSe", "ShuLiang", "JiJiaDW", "BeiZhu"];

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/admin/books", both(books))
        .route("/admin/books/orders", get(orders))
        .route("/admin/books/order", both(order))
        .route("/admin/books/record", both(record))
}

fn orders_address(book: &str) -> String {
    address("/admin/books/orders", &[("book", book)])
}

async fn books(page: Page) -> Shown {
    let (mut book, mut files) = (String::new(), Vec::new());
    let mut form = Form::new(&page, "import", ("Import", "导入")).titled(("Import orders", "导入订单")).noting((
        "A row for each record, with the columns ID and BianHaoID. An order in the file replaces that order whole.",
        "每行一条记录，须包含 ID 和 BianHaoID 列。文件中的订单会整单替换原有订单。",
    ));
    form.text("book", ("Book", "账簿"), &mut book)
        .hint(("A new name creates the book.", "填写新名称会创建账簿。"));
    form.sheet(&mut files);
    if form.is_sent()? {
        let import = BookImport { book: book.clone(), file: files.pop().unwrap_or_default().content };
        let BookChanges { added, updated, removed, .. } =
            page.services().record_books().import_book(import).await?;
        return page.go_saying(
            &orders_address(book.trim()),
            text!(
                "Records added: {added}, updated: {updated}, removed: {removed}.",
                "新增 {added} 条记录，更新 {updated} 条，删除 {removed} 条。"
            ),
        );
    }
    let books = page.services().record_books().list_books(Empty {}).await?.items;
    let table = Table::of(&books)
        .prose(("Book", "账簿"), |book| {
            link(orders_address(&book.name), &book.name)
                + quiet(("follows the shop's paid orders", "跟随本店已支付订单")).when(book.name == SHOP_BOOK)
        })
        .column(("Last change", "最近变更"), |book| time(book.updated_at))
        .or(("There are no books yet.", "暂无账簿。"));
    Screen::new(&page, ("Books", "账簿")).main(table).aside(form).show()
}

async fn orders(page: Page) -> Shown {
    let (mut filter, mut query) =
        (Form::filter(&page), BookOrderQuery { cursor: page.cursor(), ..Default::default() });
    filter.hidden("book", &mut query.book);
    filter.text("number", ("Order number", "订单编号"), &mut query.external_order_id);
    let book = query.book.clone();
    let list = page.services().record_books().list_book_orders(query).await?;
    let table = Table::of(&list.items)
        .column(("Order", "订单编号"), |it| {
            let names = [("book", &*book), ("number", &it.external_order_id), ("customer", &it.customer_id)];
            link(address("/admin/books/order", &names), &it.external_order_id)
        })
        .column(("Customer", "客户"), |it| &it.customer_id)
        .column(("Status", "状态"), |it| badge(it.status()))
        .figures(("Records", "记录数"), |it| it.total_count)
        .column(("Last change", "最近变更"), |it| time(it.updated_at))
        .or(("There are no orders here.", "暂无订单。"));
    let new = link(address("/admin/books/record", &[("book", &book)]), ("New order", "新建订单"))
        .class("button primary");
    let screen = Screen::new(&page, &book)
        .under("/admin/books", ("Books", "账簿"))
        .action(new.when(book != SHOP_BOOK));
    screen.main(filter).main(table.paged(list.next_cursor)).show()
}

/// The order that the query names, and a draft that would write it back as it is.
async fn read_order(page: &Page) -> Result<(BookOrderDraft, i64)> {
    let (book, external_order_id, customer_id) =
        (page.query.text("book"), page.query.text("number"), page.query.filled("customer"));
    let draft = BookOrderDraft { book, external_order_id, customer_id, ..BookOrderDraft::default() };
    if draft.external_order_id.is_empty() {
        return Ok((BookOrderDraft { if_new: true, ..draft }, 0));
    }
    let BookOrderDraft { book, external_order_id, customer_id, .. } = draft.clone();
    let query = SnapshotQuery { book, external_order_id, customer_id, known_revisions: Vec::new() };
    let OrderSnapshot { records, status, revision, order_updated_at, .. } =
        page.services().record_books().get_snapshot(query).await?;
    Ok((BookOrderDraft { records, status, if_revisions: vec![revision], ..draft }, order_updated_at))
}

async fn order(page: Page) -> Shown {
    let (mut draft, updated_at) = read_order(&page).await?;
    if let Some(status) = page.pressed("end") {
        (draft.status, draft.records) =
            (if status == 1 { RecordStatus::Cancelled } else { RecordStatus::Deleted }.into(), Vec::new());
        page.services().record_books().write_book_order(draft).await?;
        return super::saved(&page, &page.here);
    }
    let (first, is_writable) = (page.cursor().unwrap_or(0).max(0) as usize, draft.book != SHOP_BOOK);
    let shown = draft
        .records
        .iter()
        .skip(first)
        .take(RECORDS_ON_A_PAGE)
        .map(|json| Record::read(json))
        .collect::<Result<Vec<_>>>()?;
    let edit = |id: String| format!("/admin/books/record{}", page.link("record", id));
    let table = Table::of(&shown)
        .column(("Record", "记录 ID"), |record| {
            link(edit(record.text("ID")), record.text("ID")).class("code")
        })
        .prose(("Product", "品名"), |record| record.text("HpName"))
        .prose(("Colour", "颜色"), |record| record.text("YanSe"))
        .figures(("Quantity", "数量"), |record| {
            Cell::from(record.text("ShuLiang")) + quiet(record.text("JiJiaDW"))
        })
        .prose(("Note", "备注"), |record| quiet(record.text("BeiZhu")))
        .or(("This order has no records.", "该订单没有记录。"))
        .paged((first + shown.len() < draft.records.len()).then_some((first + shown.len()) as i64));
    let ends = risky("end", 1, ("Cancel the order", "取消订单")) + risky("end", 2, ("Delete", "删除"));
    Screen::new(&page, &draft.external_order_id)
        .under(orders_address(&draft.book), &draft.book)
        .status(badge(draft.status()) + time(updated_at))
        .action(ends.when(is_writable && draft.status() == RecordStatus::Active))
        .action(
            link(edit(String::new()), ("Add a record", "添加记录")).class("button primary").when(is_writable),
        )
        .main(table)
        .show()
}

/// A field that is not text is edited as JSON. One that is left alone stays exactly as it was given.
async fn record(page: Page) -> Shown {
    let (mut draft, _) = read_order(&page).await?;
    let wanted = page.query.id("record");
    let place = draft
        .records
        .iter()
        .position(|json| wanted.is_some() && Record::read(json).and_then(|it| it.id()).ok() == wanted);
    let model =
        place.map(|place| &draft.records[place]).or(draft.records.last()).map_or("{}", String::as_str);
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_str(model).or_internal()?;
    for name in USUAL_FIELDS.into_iter().filter(|_| place.is_none()) {
        fields.entry(name.into()).or_insert(to_raw_value("").or_internal()?);
    }

    let mut form = Form::saving(&page);
    if place.is_some() {
        form = form.or("remove", ("Remove the record", "删除记录"), "risky");
    }
    let mut id = wanted.filter(|_| place.is_some());
    form.number("ID", ("Record", "记录 ID"), &mut id).required(true);
    match draft.if_revisions.first_mut() {
        Some(revision) => form.hidden("revision", revision),
        None => drop(form.text("number", ("Order number", "订单编号"), &mut draft.external_order_id)),
    }
    for (name, value) in fields.iter_mut().filter(|(name, _)| !["ID", "BianHaoID"].contains(&name.as_str())) {
        let as_text = serde_json::from_str::<String>(value.get()).ok();
        let before = as_text.clone().unwrap_or_else(|| value.get().into());
        let mut typed = before.clone();
        form.text(&format!("field:{name}"), name, &mut typed).optional();
        // A browser's field drops line breaks.
        if typed != before && typed.trim() != before.replace(['\r', '\n'], "").trim() {
            let not_json = |_| refusal!(InvalidInput, "{name} must be JSON.", "{name} 必须是 JSON。");
            *value = if as_text.is_some() { to_raw_value(&typed) } else { RawValue::from_string(typed) }
                .map_err(not_json)?;
        }
    }
    let names =
        [("book", &*draft.book), ("number", &draft.external_order_id), ("customer", draft.customer_id())];
    let order = if draft.external_order_id.is_empty() {
        orders_address(&draft.book)
    } else {
        address("/admin/books/order", &names)
    };
    if form.is_sent()? {
        fields.insert("ID".into(), to_raw_value(&id).or_internal()?);
        fields.insert("BianHaoID".into(), to_raw_value(&draft.external_order_id).or_internal()?);
        place.map(|place| draft.records.remove(place));
        draft
            .records
            .extend((form.action() != "remove").then_some(serde_json::to_string(&fields).or_internal()?));
        page.services()
            .record_books()
            .write_book_order(BookOrderDraft { status: RecordStatus::Active.into(), ..draft })
            .await?;
        return super::saved(&page, &order);
    }
    let screen = Screen::new(&page, ("Record", "记录")).under(order, ("Back", "返回"));
    if draft.book == SHOP_BOOK {
        let all = Record::read(model)?.texts().into_iter().collect::<Vec<_>>();
        return screen
            .main(
                Table::of(&all)
                    .column(("Field", "字段"), |it| code(&it.0))
                    .prose(("Value", "值"), |it| &it.1),
            )
            .show();
    }
    screen.main(form).show()
}
