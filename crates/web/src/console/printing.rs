//! Printing orders and their jobs, and resync by order number.

use axum::{http::header, response::IntoResponse};
use kernel::{Result, Text};

use crate::{input::address, prelude::*};

const LIST: (&str, Words) = ("/admin/printing/orders", ("Printing orders", "印染订单"));
const JOBS_ON_A_PAGE: i64 = 100;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(LIST.0, get(list))
        .route("/admin/printing/orders/one", both(order))
        .route("/admin/printing/orders/resync", both(resync))
        .route("/admin/printing/images/{id}", get(image))
}

fn order_address(source_id: i64, number: &str) -> String {
    address("/admin/printing/orders/one", &[("source", &source_id.to_string()), ("number", number)])
}

pub(super) fn resync_address(source_id: i64, number: &str) -> String {
    order_address(source_id, number).replacen("/one", "/resync", 1)
}

pub(super) fn reason(reason: &Option<PrintingReason>) -> Cell {
    styled("warning", reason.clone().map(|PrintingReason { en, zh }| Text { en, zh }))
}

fn state(order: &PrintingOrder) -> Cell {
    badge(order.status())
        + styled("badge bad", ("Differs from its source", "与来源不一致")).when(order.drifted)
        + styled("badge waiting", ("A job needs a look", "有任务待确认")).when(order.flagged)
        + reason(&order.problem)
}

async fn source_names(page: &Page) -> Result<Vec<(i64, String)>> {
    let sources = page.services().printing_sources().list_printing_sources(Empty {}).await?.items;
    Ok(sources.into_iter().map(|source| (source.id, source.name)).collect())
}

async fn list(page: Page) -> Shown {
    let (mut filter, mut query) =
        (Form::filter(&page), PrintingOrderListQuery { cursor: page.cursor(), ..Default::default() });
    let sources = source_names(&page).await?;
    filter.text("number", ("Order number", "订单编号"), &mut query.external_order_id);
    filter.pick("source", ("Source", "来源"), &mut query.source_id, sources.clone());
    filter.flag("attention", ("Only those to check", "仅看待核对的"), query.attention.insert(false));
    let orders = page.services().printing_orders().list_printing_orders(query).await?;
    let table = Table::of(&orders.items)
        .column(("Order", "订单编号"), |it| {
            link(order_address(it.source_id, &it.external_order_id), &it.external_order_id)
        })
        .column(("Source", "来源"), |it| {
            sources.iter().find(|source| source.0 == it.source_id).map(|source| &source.1)
        })
        .column(("Customer", "客户"), |it| it.header.as_ref().map(|header| &header.customer_name))
        .prose(("Status", "状态"), state)
        .figures(("Jobs", "任务数"), |it| it.job_count)
        .column(("Last change", "最近变更"), |it| time(it.updated_at))
        .or(("There are no printing orders here.", "暂无印染订单。"));
    let screen = Screen::new(&page, LIST.1)
        .suggest("/admin/printing/orders/resync", ("Resync an order", "按单号重同步"));
    screen.main(filter).main(table.paged(orders.next_cursor)).show()
}

async fn order(page: Page) -> Shown {
    let (orders, source_id) =
        (page.services().printing_orders(), page.query.id("source").unwrap_or_default());
    let states = JobState::ALL.iter().map(|state| (state.name(), Some((*state).into())));
    for (name, state) in states.chain([("seen", None)]) {
        if let Some(external_record_id) = page.pressed(name) {
            orders
                .update_printing_job(PrintingJobChange {
                    source_id,
                    external_record_id,
                    state,
                    clear_flag: state.is_none(),
                })
                .await?;
            return page.go(&page.here);
        }
    }
    let (external_order_id, after, limit) = (page.query.text("number"), page.cursor(), Some(JOBS_ON_A_PAGE));
    let order =
        orders.get_printing_order(PrintingOrderQuery { source_id, external_order_id, after, limit }).await?;
    let jobs = Table::of(&order.jobs)
        .bare(|job| {
            job.image_id.map(|id| picture_at(format!("/admin/printing/images/{id}"))).unwrap_or_default()
        })
        .column(("Record", "记录 ID"), |job| code(job.external_record_id))
        .prose(("Product", "品名"), |job| {
            (Cell::from(&job.product) + quiet(&job.pattern)).above(quiet(&job.note))
        })
        .prose(("Colour", "颜色"), |job| Cell::from(&job.colour) + quiet(&job.colour_code))
        .figures(("Quantity", "数量"), |job| Cell::from(&job.quantity) + quiet(&job.unit))
        .column(("Production", "生产状态"), |job| {
            badge(job.state()) + badge(job.flag()).when(job.flag.is_some())
        })
        .bare(|job| {
            let (next, words) = match job.state() {
                JobState::Pending => (JobState::InProduction, ("Begin", "开始生产")),
                JobState::InProduction => (JobState::Done, ("Finish", "完成")),
                JobState::Done => (JobState::InProduction, ("Reopen", "重新打开")),
            };
            let id = job.external_record_id;
            button("seen", id, ("Seen", "已知悉")).when(job.flag.is_some()) + button(next.name(), id, words)
        })
        .or(("This order has no jobs.", "该订单没有任务。"))
        .paged(order.jobs.get(JOBS_ON_A_PAGE as usize - 1).map(|job| job.external_record_id));
    let resyncs = Table::of(&order.resyncs)
        .titled(("Resyncs", "重同步记录"))
        .column(("When", "时间"), |it| time(it.created_at))
        .column(("Who", "操作人"), |it| page.name(&it.actor))
        .figures(("Added", "新增"), |it| it.added)
        .figures(("Updated", "更新"), |it| it.updated)
        .figures(("Removed", "删除"), |it| it.removed);
    let header = order.header.clone().unwrap_or_default();
    let facts = Facts::titled(("Header", "订单头"))
        .fact(("Customer", "客户"), Cell::from(header.customer_name) + code(header.customer_id))
        .fact(("Date", "开单日期"), header.order_date)
        .fact(("Clerk", "操作员"), header.clerk)
        .fact(("Area", "区域"), header.area)
        .fact(("Note", "备注"), header.note);
    Screen::new(&page, &order.external_order_id)
        .under(LIST.0, LIST.1)
        .status(state(&order))
        .suggest(resync_address(source_id, &order.external_order_id), ("Resync", "重同步"))
        .main(facts)
        .main(jobs)
        .main(resyncs)
        .show()
}

async fn resync(page: Page) -> Shown {
    let mut request =
        ResyncRequest { actor: format!("staff:{}", page.me()?.login), dry_run: true, ..Default::default() };
    let mut filter = Form::filter(&page);
    filter.text("number", ("Order number", "订单编号"), &mut request.external_order_id);
    filter.pick("source", ("Source", "来源"), &mut request.source_id, source_names(&page).await?);
    let screen = Screen::new(&page, ("Resync an order", "按单号重同步")).under(LIST.0, LIST.1).main(filter);
    if request.external_order_id.is_empty() {
        let note = (
            "It fetches the order from its source and shows the difference before anything changes.",
            "将从来源获取整单快照，确认差异后才会应用。",
        );
        return screen.main(quiet(note)).show();
    }
    let (sync, mut form) =
        (page.services().printing_sync(), Form::new(&page, "apply", ("Apply the difference", "应用差异")));
    if form.is_sent()? {
        let order = order_address(request.source_id, &request.external_order_id);
        sync.resync_order(ResyncRequest {
            dry_run: false,
            fingerprint: Some(page.input().text("fingerprint")),
            ..request
        })
        .await?;
        return page.go_saying(&order, text!("The order now equals its source.", "订单已与来源一致。"));
    }
    let mut difference = match sync.resync_order(request).await {
        Ok(difference) => difference,
        Err(error) => return screen.main(styled("message bad", error.message().clone())).show(),
    };
    form.hidden("fingerprint", &mut difference.fingerprint);
    let changes = |fields: &[FieldChange]| {
        let lines =
            fields.iter().map(|change| code(&change.field) + styled("old", &change.before) + &change.after);
        lines.reduce(Cell::above).unwrap_or_default()
    };
    let header = Table::of(&difference.header)
        .titled(("Header", "订单头"))
        .column(("Field", "字段"), |change| code(&change.field))
        .prose(("Here", "本地"), |change| styled("old", &change.before))
        .prose(("At the source", "来源"), |change| &change.after);
    let jobs = Table::of(&difference.jobs)
        .titled(("Jobs", "任务"))
        .column(("Change", "变更"), |job| {
            badge(job.kind()) + styled("badge waiting", ("Production has begun", "已投产")).when(job.started)
        })
        .column(("Record", "记录 ID"), |job| code(job.external_record_id))
        .prose(("Job", "任务"), |job| &job.summary)
        .prose(("Fields", "字段"), |job| changes(&job.fields))
        .or(("No job differs.", "任务没有差异。"));
    let more = difference.undescribed();
    screen
        .main(header)
        .main(jobs)
        .main((more > 0).then(|| quiet(text!("And {more} more.", "另有 {more} 项。"))))
        .main(form)
        .show()
}

async fn image(page: Page, Key(id): Key) -> Shown {
    let image = page.services().printing_orders().get_printing_image(Ref { id }).await?;
    Ok(([(header::CONTENT_TYPE, image.content_type)], image.content).into_response())
}
