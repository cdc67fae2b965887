//! A source (来源) and its settings.

use contracts::*;
use kernel::{
    Error, Result, limits, refusal, refuse,
    validate::{self, Field},
};
use reqwest::{
    Url,
    header::{HeaderName, HeaderValue},
};
use store::{Db, params};

use crate::{PrintingService, image_path};

const SELECT: &str = "SELECT id, name, url, image_path, feed_path, snapshot_path, auth_header, auth_scheme,
                             cursor_parameter, cursor_field, first_cursor, limit_parameter, page_size,
                             keeps_cursor, timeout_seconds, poll_seconds, reconcile_seconds,
                             reconcile_per_second, repair, cursor, synced_at, reconciled_at, last_error,
                             failed_at
                      FROM printing_sources";
const YEAR_SECONDS: i64 = 365 * 24 * 3600;

pub(crate) async fn get(db: &Db, id: i64) -> Result<PrintingSource> {
    db.optional(&format!("{SELECT} WHERE id = $1"), params![id]).await?.ok_or_else(|| not_found(id))
}

pub(crate) fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no source {id}.", "来源 {id} 不存在。")
}

/// Whatever changes a source's orders or jobs begins with this.
pub(crate) async fn lock(db: &Db, id: i64) -> Result<()> {
    let found = db.optional::<i64>("SELECT id FROM printing_sources WHERE id = $1 FOR UPDATE", params![id]);
    found.await?.map(drop).ok_or_else(|| not_found(id))
}

#[async_trait]
impl PrintingSources for PrintingService {
    async fn save_printing_source(&self, draft: PrintingSourceDraft) -> Result<PrintingSource> {
        let draft = checked(draft)?;
        self.context
            .write(move |tx| async move {
                let id = draft.id.unwrap_or_else(|| tx.next_id());
                if draft.id.is_none() {
                    let sql = "INSERT INTO printing_sources (id, poll_begun_at, reconcile_begun_at)
                               VALUES ($1, $2, $2)";
                    tx.run(sql, params![id, tx.now]).await?;
                }
                lock(&tx, id).await?;
                let before = get(&tx, id).await?;
                // Otherwise whoever may edit a source could have its key sent to a server of their own.
                if draft.key.is_none() && draft.url.as_ref().is_some_and(|url| *url != before.url) {
                    refuse!(
                        InvalidInput,
                        "Give the key together with a new url.",
                        "更换地址时必须同时填写密钥。"
                    );
                }
                update(&tx, id, draft).await?;
                get(&tx, id).await
            })
            .await
    }

    async fn get_printing_source(&self, Ref { id }: Ref) -> Result<PrintingSource> {
        get(&self.context.store, id).await
    }

    async fn list_printing_sources(&self, _: Empty) -> Result<PrintingSourceList> {
        let sql = format!("{SELECT} ORDER BY id LIMIT $1");
        Ok(PrintingSourceList { items: self.context.store.all(&sql, params![limits::PAGE_ITEMS]).await? })
    }

    async fn delete_printing_source(&self, Ref { id }: Ref) -> Result<Empty> {
        self.context
            .write(move |tx| async move {
                lock(&tx, id).await?;
                if tx
                    .one("SELECT EXISTS (SELECT 1 FROM printing_orders WHERE source_id = $1)", params![id])
                    .await?
                {
                    refuse!(
                        InUse,
                        "This source has orders. To stop syncing it, set its intervals to 0.",
                        "该来源已有订单。如要停止同步，请将同步和对账间隔设为 0。"
                    );
                }
                tx.run("DELETE FROM printing_failures WHERE source_id = $1", params![id]).await?;
                tx.run("DELETE FROM printing_pages WHERE source_id = $1", params![id]).await?;
                tx.run("DELETE FROM printing_sources WHERE id = $1", params![id]).await?;
                Ok(Empty {})
            })
            .await
    }
}

async fn update(tx: &store::Tx, id: i64, draft: PrintingSourceDraft) -> Result<()> {
    tx.run(
        "UPDATE printing_sources
         SET name = COALESCE($2, name), url = COALESCE($3, url), key = COALESCE($4, key),
             image_path = COALESCE($5, image_path), feed_path = COALESCE($6, feed_path),
             snapshot_path = COALESCE($7, snapshot_path), auth_header = COALESCE($8, auth_header),
             auth_scheme = COALESCE($9, auth_scheme), cursor_parameter = COALESCE($10, cursor_parameter),
             cursor_field = COALESCE($11, cursor_field), first_cursor = COALESCE($12, first_cursor),
             limit_parameter = COALESCE($13, limit_parameter), page_size = COALESCE($14, page_size),
             keeps_cursor = COALESCE($15, keeps_cursor), timeout_seconds = COALESCE($16, timeout_seconds),
             poll_seconds = COALESCE($17, poll_seconds), reconcile_seconds = COALESCE($18, reconcile_seconds),
             reconcile_per_second = COALESCE($19, reconcile_per_second), repair = COALESCE($20, repair)
         WHERE id = $1",
        params![
            id,
            draft.name,
            draft.url,
            draft.key,
            draft.image_path,
            draft.feed_path,
            draft.snapshot_path,
            draft.auth_header,
            draft.auth_scheme,
            draft.cursor_parameter,
            draft.cursor_field,
            draft.first_cursor,
            draft.limit_parameter,
            draft.page_size,
            draft.keeps_cursor,
            draft.timeout_seconds,
            draft.poll_seconds,
            draft.reconcile_seconds,
            draft.reconcile_per_second,
            draft.repair,
        ],
    )
    .await
}

fn checked(mut draft: PrintingSourceDraft) -> Result<PrintingSourceDraft> {
    if draft.id.is_none() && [&draft.name, &draft.url, &draft.key].contains(&&None) {
        refuse!(
            InvalidInput,
            "A new source needs a name, a url and a key.",
            "新来源必须填写名称、地址和密钥。"
        );
    }
    type Check = fn(Field, &str) -> Result<String>;
    let (required, optional): (Check, Check) =
        (|field, text| validate::required(field, text, 100), |field, text| validate::line(field, text, 100));
    let texts: [(Field, &mut Option<String>, Check); 12] = [
        (("name", "名称"), &mut draft.name, required),
        (("url", "地址"), &mut draft.url, origin),
        (("key", "密钥"), &mut draft.key, header_value),
        (("image_path", "图片路径"), &mut draft.image_path, image_path),
        (("feed_path", "增量路径"), &mut draft.feed_path, path),
        (("snapshot_path", "快照路径"), &mut draft.snapshot_path, path),
        (("auth_header", "认证请求头"), &mut draft.auth_header, header_name),
        (("auth_scheme", "认证前缀"), &mut draft.auth_scheme, header_value),
        (("cursor_parameter", "游标参数"), &mut draft.cursor_parameter, required),
        (("cursor_field", "游标字段"), &mut draft.cursor_field, required),
        (("first_cursor", "起始游标"), &mut draft.first_cursor, optional),
        (("limit_parameter", "条数参数"), &mut draft.limit_parameter, optional),
    ];
    for (field, text, check) in texts {
        *text = text.as_deref().map(|text| check(field, text)).transpose()?;
    }
    for (field, number, range) in [
        (("page_size", "每页条数"), draft.page_size, 1..=limits::PAGE_ITEMS),
        (("timeout_seconds", "超时秒数"), draft.timeout_seconds, 1..=300),
        (("poll_seconds", "同步间隔"), draft.poll_seconds, 0..=YEAR_SECONDS),
        (("reconcile_seconds", "对账间隔"), draft.reconcile_seconds, 0..=YEAR_SECONDS),
        (("reconcile_per_second", "对账速率"), draft.reconcile_per_second, 1..=1_000),
    ] {
        number.map(|number| validate::within(field, number, range)).transpose()?;
    }
    Ok(draft)
}

fn origin(_: Field, text: &str) -> Result<String> {
    let url = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let origin = url.map(|url| (url.origin().ascii_serialization(), url));
    match origin {
        Some((origin, url)) if url.as_str() == format!("{origin}/") => Ok(origin),
        _ => refuse!(
            InvalidInput,
            "The url must be an origin such as https://erp.example.com, with no path or password.",
            "地址的格式应如 https://erp.example.com，不能带路径或密码。"
        ),
    }
}

fn path(field @ (en, zh): Field, text: &str) -> Result<String> {
    let path = validate::line(field, text, 500)?;
    if !path.starts_with('/') {
        refuse!(InvalidInput, "The {en} must begin with /.", "{zh}必须以 / 开头。");
    }
    Ok(path)
}

fn image_path(field: Field, text: &str) -> Result<String> {
    match text.trim() {
        "" => Ok(String::new()),
        template => image_path::check_template(template).and_then(|()| path(field, template)),
    }
}

fn header_name((en, zh): Field, text: &str) -> Result<String> {
    let name = HeaderName::try_from(text.trim()).map(|_| text.trim().into());
    name.map_err(|_| refusal!(InvalidInput, "The {en} is not a header's name.", "{zh}不是有效的请求头名称。"))
}

fn header_value(field @ (en, zh): Field, text: &str) -> Result<String> {
    let text = validate::line(field, text, 4_000)?;
    if !text.is_ascii() || HeaderValue::try_from(&text).is_err() {
        refuse!(InvalidInput, "The {en} must be printable ASCII.", "{zh}只能包含可打印的 ASCII 字符。");
    }
    Ok(text)
}
