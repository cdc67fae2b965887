//! Background work that needs a person, and the audit.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin/messages", both(messages)).route("/admin/audit", get(audit))
}

async fn messages(page: Page) -> Shown {
    let services = page.services();
    if let Some(id) = page.pressed("replay") {
        services.replay_dead_letter(id).await?;
        return page.back_saying(text!("It will be delivered again.", "已重新投递。"));
    }
    if let Some(id) = page.pressed("discard") {
        services.discard_dead_letter(id).await?;
        return super::deleted(&page, &page.here);
    }
    let mut backlogs = Vec::new();
    for service in Service::ALL {
        backlogs.push((service, services.operations(service).get_backlog(Empty {}).await?.messages));
    }
    let (letters, failures) =
        (services.dead_letters(page.paging()).await?, services.sweep_failures().await?.items);
    let dead = Table::of(&letters.items)
        .titled(("Dead letters", "死信"))
        .column(("Group", "消费组"), |it| code(&it.consumer_group).above(time(it.failed_at)))
        .prose(("Error and message", "错误与消息"), |it| {
            Cell::from(&it.error)
                .above(styled("code quiet", it.content.chars().take(400).collect::<String>()))
        })
        .bare(|it| {
            button("replay", it.id, ("Replay", "重新投递")) + risky("discard", it.id, ("Discard", "丢弃"))
        })
        .or(("Every message has been handled.", "所有消息均已处理。"));
    let sweeps = Table::of(&failures)
        .titled(("Sweep failures", "扫描失败"))
        .column(("Sweep", "扫描任务"), |it| code(&it.sweep).above(time(it.failed_at)))
        .column(("Item", "对象"), |it| code(it.item_id))
        .prose(("Error", "错误"), |it| &it.error)
        .figures(("Attempts", "次数"), |it| it.attempts)
        .or(("No sweep is failing.", "没有失败的扫描。"));
    let waiting = Table::of(&backlogs)
        .titled(("Messages under way", "处理中的消息"))
        .column(("Service", "服务"), |(service, _)| code(service.name()))
        .figures(("Waiting", "等待中"), |(_, count)| *count);
    Screen::new(&page, ("Messages and sweeps", "消息与扫描"))
        .main(dead.paged(letters.next_cursor))
        .main(sweeps)
        .aside(waiting)
        .show()
}

async fn audit(page: Page) -> Shown {
    let report = page.services().auditor().audit(Empty {}).await?;
    let problems = Table::of(&report.problems)
        .column(("Books", "账目"), |problem| code(&problem.kind))
        .column(("Subject", "对象"), |problem| &problem.subject)
        .prose(("Problem", "问题"), |problem| &problem.detail);
    let (is_ok, pending) = (report.ok, report.pending);
    Screen::new(&page, ("Audit", "对账"))
        .main(part!(page, "console/audit.html", is_ok: bool, pending: i64))
        .main(problems)
        .show()
}
