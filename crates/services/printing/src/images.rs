//! Product images (产品图片). They are fetched apart from the records, so a slow or missing one holds up no order.

use bus::Change;
use contracts::{FailureKind, FailureStatus, PrintingFailure};
use futures_util::{StreamExt, TryStreamExt, stream};
use kernel::{OrInternal, Result, refusal, time::MINUTE};
use serde::Deserialize;
use store::params;

use crate::{
    PrintingService,
    client::Source,
    failures::{self, Failure},
    sources,
};

const IMAGE_BYTES: usize = 10 << 20;
const AT_ONCE: usize = 4;
/// The pause between them doubles from a minute, so they span about a day and a half.
const ATTEMPTS: i64 = 12;
/// Formats that a browser shows and that cannot carry a script.
const FORMATS: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp"];

#[derive(Deserialize)]
pub(crate) struct Wanted {
    pub path: String,
    pub number: String,
    pub record_id: i64,
    /// Its record has changed, so it is fetched even if it is here.
    #[serde(skip)]
    pub afresh: bool,
}

pub(crate) async fn want(tx: &Change, source_id: i64, images: Vec<Wanted>) -> Result<()> {
    for Wanted { path, number, record_id, afresh } in images {
        tx.run(
            "INSERT INTO printing_images (id, source_id, path, number, record_id, due_at)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (path, source_id) DO UPDATE
             SET number = $4, record_id = $5, due_at = $6, attempts = 0
             WHERE $7 OR printing_images.content_type IS NULL",
            params![tx.next_id(), source_id, path, number, record_id, tx.now, afresh],
        )
        .await?;
    }
    Ok(())
}

fn failed_path(failure: &PrintingFailure) -> Result<String> {
    serde_json::from_str(&failure.raw).or_internal()
}

pub(crate) async fn give_up(tx: &Change, failure: &PrintingFailure) -> Result<()> {
    let sql = "UPDATE printing_images SET due_at = NULL WHERE path = $1 AND source_id = $2";
    tx.run(sql, params![failed_path(failure)?, failure.source_id]).await
}

impl PrintingService {
    pub(crate) async fn fetch_due_images(self, source_id: i64) -> Result<()> {
        loop {
            let sql = "SELECT path, number, record_id FROM printing_images
                       WHERE source_id = $1 AND due_at <= $2 ORDER BY due_at LIMIT 100";
            let due: Vec<Wanted> =
                self.context.store.all(sql, params![source_id, self.context.clock.now()]).await?;
            if due.is_empty() {
                return Ok(());
            }
            let source = self.source(source_id).await?;
            stream::iter(due)
                .map(Ok)
                .try_for_each_concurrent(AT_ONCE, |image| self.fetch_image(&source, image))
                .await?;
        }
    }

    pub(crate) async fn retry_image(&self, failure: &PrintingFailure) -> Result<()> {
        if failure.status() != FailureStatus::Open {
            return Ok(());
        }
        let (number, record_id) = (failure.external_order_id().into(), failure.external_record_id());
        let image = Wanted { path: failed_path(failure)?, number, record_id, afresh: true };
        self.fetch_image(&self.source(failure.source_id).await?, image).await
    }

    async fn fetch_image(
        &self,
        source: &Source,
        Wanted { path, number, record_id, .. }: Wanted,
    ) -> Result<()> {
        let (source_id, asked_at) = (source.settings.id, self.context.clock.now());
        let fetched = download(source, &path).await;
        self.context
            .write(move |tx| async move {
                sources::lock(&tx, source_id).await?;
                let sql = "SELECT id, attempts, due_at FROM printing_images
                           WHERE path = $1 AND source_id = $2";
                let (id, attempts, due_at): (i64, i64, Option<i64>) =
                    tx.one(sql, params![&path, source_id]).await?;
                let subject = format!("image {id}");
                let error = match fetched {
                    Ok((content_type, content)) => {
                        // Its record may have changed again while it was on its way.
                        let again = due_at.filter(|due_at| (asked_at + 1..=tx.now).contains(due_at));
                        let sql = "UPDATE printing_images SET content_type = $2, content = $3, due_at = $4
                                   WHERE id = $1";
                        tx.run(sql, params![id, content_type, content, again]).await?;
                        return failures::settle(&tx, source_id, &[subject], FailureStatus::Applied).await;
                    }
                    Err(error) => error,
                };
                let due_at = (attempts + 1 < ATTEMPTS).then(|| tx.now + (MINUTE << attempts));
                tx.run(
                    "UPDATE printing_images SET attempts = attempts + 1, due_at = $2 WHERE id = $1",
                    params![id, due_at],
                )
                .await?;
                let (number, record_id, raw) =
                    (Some(number), Some(record_id), serde_json::json!(path).to_string());
                let failure = Failure {
                    kind: FailureKind::Image,
                    subject,
                    number,
                    record_id,
                    raw,
                    reason: (&error).into(),
                };
                failure.store(&tx, source_id).await
            })
            .await
    }
}

async fn download(source: &Source, path: &str) -> Result<(&'static str, Vec<u8>)> {
    let answer = source.get(path, &[], IMAGE_BYTES).await?;
    if answer.status != 200 {
        return Err(source.complaint(&answer));
    }
    let format =
        infer::get(&answer.body).map(|format| format.mime_type()).filter(|format| FORMATS.contains(format));
    format.map(|format| (format, answer.body)).ok_or_else(|| {
        refusal!(
            ProviderRefused,
            "The image is not PNG, JPEG, GIF, WebP or BMP.",
            "图片不是 PNG、JPEG、GIF、WebP 或 BMP 格式。"
        )
    })
}
