//! The few things that a database records about itself.

use kernel::Result;

use crate::{Store, params};

impl Store {
    /// Records a fact unless it is recorded already, and returns what stands.
    pub async fn stamp(&self, name: &'static str, value: String) -> Result<String> {
        self.write(move |tx| async move {
            tx.one(
                "INSERT INTO store_facts (name, value) VALUES ($1, $2)
                 ON CONFLICT (name) DO UPDATE SET value = store_facts.value
                 RETURNING value",
                params![name, value],
            )
            .await
        })
        .await
    }

    pub async fn fact(&self, name: &str) -> Result<Option<String>> {
        self.optional("SELECT value FROM store_facts WHERE name = $1", params![name]).await
    }

    pub async fn forget(&self, name: &'static str) -> Result<()> {
        self.write(
            move |tx| async move { tx.run("DELETE FROM store_facts WHERE name = $1", params![name]).await },
        )
        .await
    }

    /// A number that no process before this one got from this database.
    pub async fn process_number(&self) -> Result<i64> {
        self.write(|tx| async move {
            tx.one(
                "INSERT INTO store_facts (name, value) VALUES ('starts', '1')
                 ON CONFLICT (name) DO UPDATE SET value = CAST(CAST(store_facts.value AS BIGINT) + 1 AS TEXT)
                 RETURNING CAST(value AS BIGINT)",
                params![],
            )
            .await
        })
        .await
    }
}
