//! A book (账簿) is a set of orders made of records. `shop` follows the shop; the others are written from outside.

use bus::Change;
use contracts::*;
use kernel::{OrInternal, Result, limits, refusal, refuse};
use serde::Deserialize;
use store::{Db, params};

use crate::{RecordsService, draft::Draft, feed, import, snapshot};

/// The versions that a reader sees when the head is `$1`. The sum keeps planners off the index of positions.
pub(crate) const VISIBLE: &str = "position + 0 <= $1 AND (ended IS NULL OR ended > $1)";

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Head {
    pub book_id: i64,
    pub position: i64,
}

pub(crate) async fn head(db: &Db, name: &str) -> Result<Head> {
    let sql = "SELECT id AS book_id, head AS position FROM records_books WHERE name = $1";
    let head = db.optional(sql, params![name]).await?;
    head.ok_or_else(|| refusal!(NotFound, "There is no book “{name}”.", "账簿“{name}”不存在。"))
}

/// Creates the book unless it exists.
pub(crate) async fn open(tx: &Change, name: &str) -> Result<()> {
    let sql = "INSERT INTO records_books (id, name) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING";
    tx.run(sql, params![tx.next_id(), name]).await
}

pub(crate) fn valid_name(name: &str) -> Result<String> {
    let name = name.trim();
    let is_plain = name.chars().all(|sign| sign.is_alphanumeric() || "-_ ".contains(sign));
    if !is_plain || !(1..=64).contains(&name.chars().count()) {
        refuse!(
            InvalidInput,
            "A book's name is 1 to 64 letters, digits, spaces, - and _.",
            "账簿名称由 1 到 64 个文字、数字、空格、- 或 _ 组成。"
        );
    }
    Ok(name.into())
}

pub(crate) fn check_writable(name: &str) -> Result<()> {
    if name == SHOP_BOOK {
        refuse!(
            InvalidInput,
            "The book “shop” follows the shop's orders and cannot be written.",
            "账簿“shop”跟随店铺订单，不能写入。"
        );
    }
    Ok(())
}

#[async_trait]
impl RecordBooks for RecordsService {
    async fn get_feed(&self, query: FeedQuery) -> Result<FeedPage> {
        feed::read(&self.context, query).await
    }

    async fn get_snapshot(&self, query: SnapshotQuery) -> Result<OrderSnapshot> {
        snapshot::take(&self.context, query).await
    }

    async fn write_book_order(&self, order: BookOrderDraft) -> Result<BookOrderWritten> {
        check_writable(&order.book)?;
        let book = head(&self.context.store, &order.book).await?;
        let draft = tokio::task::spawn_blocking(|| Draft::checked(order)).await.or_internal()??;
        let (external_order_id, status, total_count) =
            (draft.number.clone(), draft.status.into(), draft.records.len() as i64);
        let outcome = self.publish(book.book_id, vec![draft]).await?;
        let (changes, revision) = (Some(outcome.changes), outcome.revision.to_string());
        Ok(BookOrderWritten { external_order_id, status, total_count, changes, revision })
    }

    async fn import_book(&self, BookImport { book, file }: BookImport) -> Result<BookChanges> {
        let book = valid_name(&book)?;
        check_writable(&book)?;
        let drafts = kernel::heavy(move || import::read(&file)).await?;
        let opened = self.context.write(move |tx| async move {
            open(&tx, &book).await?;
            head(&tx, &book).await
        });
        Ok(self.publish(opened.await?.book_id, drafts).await?.changes)
    }

    async fn list_books(&self, _: Empty) -> Result<BookList> {
        let sql = "SELECT name, updated_at, COALESCE(staged, 0) AS staged, COALESCE(to_stage, 0) AS to_stage
                   FROM records_books ORDER BY id LIMIT $1";
        Ok(BookList { items: self.context.store.all(sql, params![limits::PAGE_ITEMS]).await? })
    }

    async fn list_book_orders(&self, query: BookOrderQuery) -> Result<BookOrderList> {
        let window = Window::new(query.cursor, query.limit)?;
        let db = self.context.store.snapshot().await?;
        let head = head(&db, &query.book).await?;
        let mut params =
            params![head.position, head.book_id, window.before.min(head.position + 1), window.rows];
        let chosen = match query.external_order_id {
            Some(number) => {
                params.push(number.into());
                "number = $5 AND position + 0 < $3 ORDER BY position + 0"
            }
            None => "position < $3 ORDER BY position",
        };
        let sql = format!(
            "SELECT number AS external_order_id, customer AS customer_id, status, total_count, updated_at,
                    position
             FROM records_orders WHERE {VISIBLE} AND book_id = $2 AND {chosen} DESC LIMIT $4"
        );
        let (items, next_cursor) =
            window.cut(db.all(&sql, params).await?, |order: &BookOrder| order.position);
        Ok(BookOrderList { items, next_cursor })
    }
}
