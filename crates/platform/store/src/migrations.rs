//! Each owner of tables brings its own list of schema steps, applied once and in order.

use kernel::{Error, Result, refusal, refuse};

use crate::{Store, Tx, params};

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
        self.write(|tx| async move { apply(&tx, owners).await }).await
    }

    /// For commands, which may run beside a server and so must not change its tables.
    pub async fn check_migrated(&self, owners: &[Migrations]) -> Result<()> {
        let applied = self.applied(owners).await?;
        let is_whole =
            |it: &&Migrations| applied.iter().any(|done| done.owner == it.owner && done.steps == it.steps);
        if let Some(Migrations { owner, .. }) = owners.iter().find(|it| !is_whole(it)) {
            refuse!(
                InvalidInput,
                "The {owner} tables are missing, or belong to an older Suanpan. Start the server first.",
                "{owner} 的数据表不存在，或属于旧版本的算盘。请先启动服务器。"
            );
        }
        Ok(())
    }

    /// The steps that this database has had.
    pub(crate) async fn applied(&self, owners: &[Migrations]) -> Result<Vec<Migrations>> {
        let sql = "SELECT owner, steps FROM store_migrations";
        let applied =
            self.all::<(String, usize)>(sql, params![]).await.map_err(|error| match error.code() {
                kernel::Code::Internal => Error::internal(format!("this is no Suanpan database ({error})")),
                _ => error,
            })?;
        let known = |(owner, count): (String, usize)| {
            let known = owners.iter().find(|known| known.owner == owner);
            known
                .and_then(|known| Some(Migrations { steps: known.steps.get(..count)?, ..*known }))
                .ok_or_else(|| newer(&owner))
        };
        let mut applied = applied.into_iter().map(known).collect::<Result<Vec<_>>>()?;
        applied.sort_by_key(|done| owners.iter().position(|known| known.owner == done.owner));
        Ok(applied)
    }
}

pub(crate) async fn apply(tx: &Tx, owners: Vec<Migrations>) -> Result<()> {
    tx.lock("migrations", 0).await?;
    tx.define(OWN_TABLES).await?;
    for Migrations { owner, steps } in owners {
        let applied =
            tx.optional("SELECT steps FROM store_migrations WHERE owner = $1", params![owner]).await?;
        for step in steps.get(applied.unwrap_or(0)..).ok_or_else(|| newer(owner))? {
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
}

fn newer(owner: &str) -> Error {
    refusal!(
        InvalidInput,
        "The {owner} tables were written by a newer Suanpan. Nothing was changed; run that version.",
        "{owner} 的数据表由更新版本的算盘写入。未做任何改动，请使用该版本。"
    )
}
