//! Product import: a file is kept, previewed as often as staff like, and applied once.

pub(crate) mod columns;
mod names;
mod plan;
mod run;
mod step;

use contracts::*;
use kernel::{Error, Result, heavy, limits, refusal, refuse, to_the_end};
use step::Step;
use store::{Bytes, params};

use crate::{ProductService, export};

const PIECE_BYTES: usize = 1 << 20;

#[async_trait]
impl ProductFiles for ProductService {
    async fn upload_product_file(&self, Upload { content }: Upload) -> Result<Ref> {
        if content.len() > limits::UPLOAD_BYTES {
            return Err(upload_too_large());
        }
        let id = self.context.ids.next();
        for piece in content.chunks(PIECE_BYTES) {
            self.store_piece(id, piece.into()).await?;
        }
        let sql = "INSERT INTO product_imports (id) VALUES ($1) RETURNING id";
        self.context.write(move |tx| async move { tx.one(sql, params![id]).await }).await
    }

    async fn import_products(&self, import: ProductImport) -> Result<ProductImportReport> {
        match import.dry_run {
            true => Ok(self.plan(&import).await?.0),
            false => to_the_end(self.clone().run(import)).await,
        }
    }

    async fn get_import_progress(&self, Ref { id }: Ref) -> Result<ImportProgress> {
        let sql = "SELECT steps AS total, steps - (SELECT COUNT(*) FROM product_import_pieces WHERE owner_id = run_id) AS done
                   FROM product_imports WHERE id = $1";
        self.context.store.optional(sql, params![id]).await?.ok_or_else(not_found)
    }

    async fn get_product_export(&self, at: ExportCursor) -> Result<CsvPiece> {
        let currency = self.context.services.settings().await?.money()?;
        self.context.store.scan(move |db| export::piece(db, at, currency)).await
    }
}

impl ProductService {
    async fn store_piece(&self, owner_id: i64, content: Vec<u8>) -> Result<()> {
        let sql = "INSERT INTO product_import_pieces (id, owner_id, content) VALUES ($1, $2, $3)";
        self.context
            .write(move |tx| async move { tx.run(sql, params![tx.next_id(), owner_id, content]).await })
            .await
    }

    async fn plan(&self, import: &ProductImport) -> Result<(ProductImportReport, Vec<Step>)> {
        let (store, id, stocktake) = (&self.context.store, import.id, import.stocktake);
        if self.get_import_progress(Ref { id }).await?.total > 0 {
            refuse!(InvalidTransition, "This file has been imported already.", "该文件已经导入过了。");
        }
        let (sql, mut file) =
            ("SELECT content FROM product_import_pieces WHERE owner_id = $1 ORDER BY id", Vec::new());
        store.for_each(sql, params![id], |Bytes(piece)| file.extend(piece)).await?;
        let (currency, ids) = (self.context.services.settings().await?.money()?, self.context.ids.clone());
        let reading = heavy(move || plan::read(&file, currency)).await?;
        let (report, steps) = store.scan(move |db| plan::plan(db, reading, ids, stocktake)).await?;
        Ok((ProductImportReport { id, ..report }, steps))
    }
}

fn not_found() -> Error {
    refusal!(NotFound, "The file is no longer kept. Upload it again.", "文件已过期，请重新上传。")
}
