//! Each owner of tables brings its own list of schema steps, applied once and in order.

use kernel::{Result, refuse};

use crate::{Store, params};

#[derive(Clone, Copy)]
pub struct Migrations {
    pub owner: &'static str,
    pub steps: &'static [&'static str],
}

const OWN_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS store_migrations (owner TEXT PRIMARY KEY, steps BIGINT NOT NULL);
    CREATE TABLE IF NOT EXISTS store_facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
";

impl Store {
    /// Applies every missing step, or none. Processes that start together take turns.
    pub async fn migrate(&self, owners: Vec<Migrations>) -> Result<()> {
        self.write(|tx| async move {
            tx.lock("migrations", 0).await?;
            tx.define(OWN_TABLES).await?;
            for Migrations { owner, steps } in owners {
                let applied = tx.optional("SELECT steps FROM store_migrations WHERE owner = $1", params![owner]);
                let Some(missing) = steps.get(applied.await?.unwrap_or(0)..) else {
                    refuse!(
                        InvalidInput,
                        "The {owner} tables were written by a newer Suanpan. Nothing was changed; run that version.",
                        "{owner} 的数据表由更新版本的算盘写入。未做任何改动，请使用该版本。"
                    );
                };
                for step in missing {
                    tx.define(step).await?;
                }
                tx.run(
                    "INSERT INTO store_migrations (owner, steps) VALUES ($1, $2)
                     ON CONFLICT (owner) DO UPDATE SET steps = excluded.steps",
                    params![owner, steps.len() as i64],
                )
                .await?;
            }
            Ok(())
        })
        .await
    }

    /// For commands, which may run beside a server and so must not change its tables.
    pub async fn check_migrated(&self, owners: &[Migrations]) -> Result<()> {
        let applied =
            self.all::<(String, usize)>("SELECT owner, steps FROM store_migrations", params![]).await?;
        if let Some(Migrations { owner, .. }) =
            owners.iter().find(|it| !applied.contains(&(it.owner.into(), it.steps.len())))
        {
            refuse!(
                InvalidInput,
                "The {owner} tables are missing, or belong to another version of Suanpan. Use the server's version.",
                "{owner} 的数据表不存在，或属于其他版本的算盘。请使用与服务器相同的版本。"
            );
        }
        Ok(())
    }
}
