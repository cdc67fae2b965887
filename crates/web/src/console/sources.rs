//! Printing sources, and what failed to sync from them.

use super::{deleted, editor, saved};
use crate::{console::printing::reason, prelude::*};

const LIST: (&str, Words) = ("/admin/printing/sources", ("Printing sources", "印染来源"));

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(LIST.0, both(list))
        .route("/admin/printing/sources/{id}", both(source))
        .route("/admin/printing/failures", both(failures))
}

async fn list(page: Page) -> Shown {
    let services = page.services();
    if let Some(source_id) = page.pressed("sync") {
        let PollReport { read, failed, .. } =
            services.sync_source(PollRequest { source_id, start_over: false }, |_| ()).await?;
        return page.back_saying(text!(
            "Records read: {read}. Failed: {failed}.",
            "已读取 {read} 条记录，失败 {failed} 条。"
        ));
    }
    if let Some(source_id) = page.pressed("reconcile") {
        let report =
            services.reconcile_source(ReconcileRequest { source_id, ..Default::default() }, |_| ()).await?;
        let (checked, drifted, problems) = (report.checked, report.drifted.len(), report.problems.len());
        return page.back_saying(text!(
            "Orders checked: {checked}. Different: {drifted}. Not readable: {problems}.",
            "已核对 {checked} 张订单，{drifted} 张不一致，{problems} 张无法读取。"
        ));
    }
    let sources = services.printing_sources().list_printing_sources(Empty {}).await?.items;
    let lag = |at: i64| {
        let seconds = (page.shop.clock.now() - at).max(0) / kernel::time::SECOND;
        quiet(text!("at most {seconds} s behind", "延迟不超过 {seconds} 秒"))
    };
    let table = Table::of(&sources)
        .column(("Name", "名称"), |it| {
            link(format!("{}/{}", LIST.0, it.id), &it.name).above(styled("code quiet", &it.url))
        })
        .column(("Synced", "最近同步"), |it| {
            time(it.synced_at).above(it.synced_at.map(lag).unwrap_or_default())
        })
        .column(("Reconciled", "最近对账"), |it| time(it.reconciled_at))
        .prose(("Last error", "最近错误"), |it| reason(&it.last_error))
        .bare(|it| {
            button("sync", it.id, ("Sync now", "立即同步"))
                + button("reconcile", it.id, ("Reconcile", "对账"))
        })
        .or((
            "A source is an ERP whose printing orders are copied here. There are none yet.",
            "来源是提供印染订单的 ERP。暂无来源。",
        ));
    Screen::new(&page, LIST.1)
        .suggest(format!("{}/new", LIST.0), ("New source", "新建来源"))
        .main(table)
        .show()
}

async fn source(page: Page, Id(id): Id) -> Shown {
    let sources = page.services().printing_sources();
    if page.pressed("delete").is_some() {
        sources.delete_printing_source(Ref { id }).await?;
        return deleted(&page, LIST.0);
    }
    let old =
        if id == 0 { PrintingSource::default() } else { sources.get_printing_source(Ref { id }).await? };
    let mut draft = PrintingSourceDraft { id: (id != 0).then_some(id), ..PrintingSourceDraft::default() };
    let mut form = Form::saving(&page);
    form.text("name", ("Name", "名称"), draft.name.insert(old.name.clone()));
    form.text("url", ("Address", "地址"), draft.url.insert(old.url))
        .hint(("Such as https://erp.example.com", "例如 https://erp.example.com"));
    form.password("key", ("Key", "密钥"), "new-password", &mut draft.key)
        .required(id == 0)
        .hint(("It is never shown again.", "保存后不再显示。"));
    form.text("image_path", ("Image path", "图片路径"), draft.image_path.insert(old.image_path))
        .optional()
        .hint(("Such as /images/{ID}", "例如 /images/{ID}"));
    if id != 0 {
        form.heading(("Timetable", "同步计划")).hint(("0s means only when asked.", "0s 表示仅手动触发。"));
        form.duration("poll", ("Poll every", "同步间隔"), draft.poll_seconds.insert(old.poll_seconds));
        form.duration(
            "reconcile",
            ("Reconcile every", "对账间隔"),
            draft.reconcile_seconds.insert(old.reconcile_seconds),
        );
        form.number(
            "rate",
            ("Snapshots a second", "每秒快照数"),
            draft.reconcile_per_second.insert(old.reconcile_per_second),
        );
        form.duration("timeout", ("Time-out", "超时时间"), draft.timeout_seconds.insert(old.timeout_seconds));
        form.flag(
            "repair",
            ("Repair the drift that reconcile finds", "对账发现不一致时自动修复"),
            draft.repair.insert(old.repair),
        );
        form.heading(("Protocol", "接口约定"));
        for (name, label, slot, value) in [
            ("feed_path", ("Feed path", "增量接口路径"), &mut draft.feed_path, old.feed_path),
            ("snapshot_path", ("Snapshot path", "快照接口路径"), &mut draft.snapshot_path, old.snapshot_path),
            ("auth_header", ("Header for the key", "认证请求头"), &mut draft.auth_header, old.auth_header),
            ("auth_scheme", ("Word before the key", "认证前缀"), &mut draft.auth_scheme, old.auth_scheme),
            (
                "cursor_parameter",
                ("Cursor parameter", "游标参数名"),
                &mut draft.cursor_parameter,
                old.cursor_parameter,
            ),
            ("cursor_field", ("Cursor field", "游标字段名"), &mut draft.cursor_field, old.cursor_field),
            ("first_cursor", ("First cursor", "起始游标"), &mut draft.first_cursor, old.first_cursor),
            (
                "limit_parameter",
                ("Limit parameter", "条数参数名"),
                &mut draft.limit_parameter,
                old.limit_parameter,
            ),
        ] {
            form.text(name, label, slot.insert(value)).optional();
        }
        form.number("page_size", ("Records on a page", "每页条数"), draft.page_size.insert(old.page_size));
        form.flag(
            "keeps_cursor",
            ("The source keeps the cursor itself", "游标由来源自行保存"),
            draft.keeps_cursor.insert(old.keeps_cursor),
        );
    }
    if form.is_sent()? {
        return saved(&page, &format!("{}/{}", LIST.0, sources.save_printing_source(draft).await?.id));
    }
    editor(&page, LIST, id, &old.name).main(form).show()
}

async fn failures(page: Page) -> Shown {
    let sync = page.services().printing_sync();
    let settled = match (page.pressed("retry"), page.pressed("dismiss")) {
        (Some(id), _) => Some(sync.retry_printing_failure(Ref { id }).await?),
        (_, Some(id)) => Some(sync.dismiss_printing_failure(Ref { id }).await?),
        _ => None,
    };
    if let Some(failure) = settled {
        let (en, zh) = failure.status().label();
        return page.back_saying(text!("{en}.", "{zh}。"));
    }
    let list = sync
        .list_printing_failures(PrintingFailureQuery { cursor: page.cursor(), ..Default::default() })
        .await?;
    let table = Table::of(&list.items)
        .column(("Order", "订单编号"), |it| {
            let order = it
                .external_order_id
                .as_ref()
                .map(|number| link(super::printing::resync_address(it.source_id, number), number));
            order.unwrap_or_default().above(time(it.failed_at))
        })
        .column(("Kind", "类型"), |it| badge(it.kind()) + code(it.external_record_id))
        .prose(("Reason and data", "原因与原始数据"), |it| {
            reason(&it.reason).above(styled("code quiet", it.raw.chars().take(400).collect::<String>()))
        })
        .figures(("Attempts", "次数"), |it| it.attempts)
        .bare(|it| button("retry", it.id, ("Retry", "重试")) + risky("dismiss", it.id, ("Dismiss", "忽略")))
        .or(("Every record has been applied.", "所有记录均已同步。"));
    Screen::new(&page, ("Sync failures", "同步失败")).main(table.paged(list.next_cursor)).show()
}
