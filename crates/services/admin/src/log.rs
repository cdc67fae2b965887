//! The audit log of staff's writes. It is never pruned.

use contracts::*;
use kernel::{Result, refusal};
use store::{Select, params};

use crate::AdminService;

#[async_trait]
impl StaffLog for AdminService {
    async fn begin_staff_action(&self, action: StaffAction) -> Result<Ref> {
        let StaffAction { staff, method, path, detail, once, .. } = action;
        self.context
            .write(move |tx| async move {
                let id = tx.next_id();
                let sql = "INSERT INTO admin_log (id, staff, method, path, detail, created_at, once)
                           VALUES ($1, $2, $3, $4, $5, $6, $7)
                           ON CONFLICT (once) WHERE once IS NOT NULL DO NOTHING";
                if tx.changed(sql, params![id, staff, method, path, detail, tx.now, once.as_ref()]).await? {
                    return Ok(Ref { id });
                }
                let sql = "SELECT status FROM admin_log WHERE once = $1";
                let (first_status,): (Option<i64>,) = tx.one(sql, params![once]).await?;
                let repeat = refusal!(
                    IdempotencyConflict,
                    "This was already sent. Check what came of it before you send it again.",
                    "该请求已提交过，请先确认结果再重新提交。"
                );
                Err(repeat.with("first_status", first_status))
            })
            .await
    }

    async fn end_staff_action(&self, StaffAction { id, status, .. }: StaffAction) -> Result<Empty> {
        let sql = "UPDATE admin_log SET status = $2 WHERE id = $1 AND status IS NULL";
        self.context
            .write(move |tx| async move { tx.run(sql, params![id, status]).await.map(|()| Empty {}) })
            .await
    }

    async fn list_staff_actions(&self, query: StaffActionQuery) -> Result<StaffActionList> {
        let window = Window::new(query.cursor, query.limit)?;
        let mut select =
            Select::new("SELECT id, staff, method, path, detail, status, created_at FROM admin_log");
        select.and_maybe("staff = $", query.staff);
        let rows = select.page(&self.context.store, "id", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |action: &StaffAction| action.id);
        Ok(StaffActionList { items, next_cursor })
    }
}
