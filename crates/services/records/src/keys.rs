//! API keys. A key is 32 random bytes, so a plain hash is enough to keep it.

use contracts::*;
use kernel::{Result, digest, refusal, refuse, validate};
use store::{Json, Select, params};

use crate::{RecordsService, books};

const COLUMNS: &str =
    "id, name, book, write, permissions, hint, cursor, confirmed_at, created_at, revoked_at";

#[async_trait]
impl ApiKeys for RecordsService {
    async fn create_api_key(&self, draft: ApiKeyDraft) -> Result<IssuedApiKey> {
        let name = validate::required(("name", "名称"), &draft.name, 100)?;
        let book = draft.book.as_deref().map(books::valid_name).transpose()?;
        match &book {
            Some(book) if draft.write => books::check_writable(book)?,
            None if draft.write || draft.permissions.is_empty() => refuse!(
                InvalidInput,
                "Name the key's book. Only a key with staff permissions alone needs none.",
                "请指定密钥的账簿。只有仅用于后台权限的密钥可以不指定。"
            ),
            _ => {}
        }
        let key = format!("{API_KEY_PREFIX}{}", hex::encode(rand::random::<[u8; 32]>()));
        self.context
            .write(move |tx| async move {
                if let Some(book) = &book {
                    books::open(&tx, book).await?;
                }
                let (id, hint) = (tx.next_id(), &key[key.len() - 4..]);
                tx.run(
                    "INSERT INTO records_keys (id, digest, name, book, write, permissions, hint, created_at)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                    params![
                        id,
                        digest(key.as_bytes()),
                        name,
                        book,
                        draft.write,
                        Json(draft.permissions().collect::<Vec<_>>()),
                        hint,
                        tx.now
                    ],
                )
                .await?;
                Ok(IssuedApiKey { id, key })
            })
            .await
    }

    async fn verify_api_key(&self, ApiKeySecret { key }: ApiKeySecret) -> Result<ApiKey> {
        let sql = format!("SELECT {COLUMNS} FROM records_keys WHERE digest = $1 AND revoked_at IS NULL");
        self.context.store.optional(&sql, params![digest(key.as_bytes())]).await?.ok_or_else(|| {
            refusal!(
                Unauthenticated,
                "The API key is missing, unknown or revoked.",
                "API 密钥缺失、无效或已吊销。"
            )
        })
    }

    async fn list_api_keys(&self, query: PageQuery) -> Result<ApiKeyList> {
        let window = Window::new(query.cursor, query.limit)?;
        let select = Select::new(format!("SELECT {COLUMNS} FROM records_keys"));
        let rows = select.page(&self.context.store, "id", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |key: &ApiKey| key.id);
        Ok(ApiKeyList { items, next_cursor })
    }

    async fn revoke_api_key(&self, Ref { id }: Ref) -> Result<ApiKey> {
        let sql = format!(
            "UPDATE records_keys SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1 RETURNING {COLUMNS}"
        );
        let key = self.context.write(move |tx| async move { tx.optional(&sql, params![id, tx.now]).await });
        key.await?.ok_or_else(|| refusal!(NotFound, "There is no API key {id}.", "API 密钥 {id} 不存在。"))
    }
}
