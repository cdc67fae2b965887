//! What staff see of a service's messages and sweeps.

use contracts::{topics::GROUPS, *};
use kernel::{Result, refuse};
use store::{Bytes, params};

use crate::Context;

pub struct ServiceOperations {
    pub context: Context,
    pub service: Service,
}

impl ServiceOperations {
    /// `sql` changes the dead letter `$1` of the service `$2`.
    async fn settle(&self, id: i64, sql: &'static str) -> Result<Empty> {
        let service = self.service.name();
        if !self.context.store.change(sql, params![id, service]).await? {
            refuse!(NotFound, "There is no dead letter {id}.", "死信 {id} 不存在。");
        }
        Ok(Empty {})
    }
}

#[async_trait]
impl Operations for ServiceOperations {
    async fn get_backlog(&self, _: Empty) -> Result<Backlog> {
        let published = topics::all().into_iter().filter(|topic| topic.outbox == self.service);
        let mut messages: i64 = self
            .context
            .store
            .one(
                "SELECT (SELECT COUNT(*) FROM bus_outbox WHERE topic = ANY($1) AND due_at <= $2)
                      + (SELECT COUNT(*) FROM bus_parked WHERE service = $3 AND retry_at IS NOT NULL)",
                params![
                    published.map(|topic| topic.name.to_owned()).collect::<Vec<_>>(),
                    self.context.clock.now(),
                    self.service.name()
                ],
            )
            .await?;
        if let Some(broker) = &self.context.broker {
            for group in GROUPS.iter().filter(|group| group.service == self.service) {
                // A broker that cannot be asked may hold anything.
                messages += broker.waiting(*group).await.unwrap_or(1);
            }
        }
        Ok(Backlog { messages })
    }

    async fn list_dead_letters(&self, query: PageQuery) -> Result<DeadLetterList> {
        let window = Window::new(query.cursor, query.limit)?;
        let db = self.context.store.snapshot().await?;
        let rows = db
            .all(
                "SELECT id, consumer_group, topic, message_id, message_key, '' AS content, attempts, error, failed_at
                 FROM bus_parked WHERE service = $1 AND retry_at IS NULL AND id < $2 ORDER BY id DESC LIMIT $3",
                params![self.service.name(), window.before, window.rows],
            )
            .await?;
        let (mut items, next_cursor) = window.cut(rows, |letter: &DeadLetter| letter.id);
        for letter in &mut items {
            let Bytes(payload) =
                db.one("SELECT payload FROM bus_parked WHERE id = $1", params![letter.id]).await?;
            let group = GROUPS.iter().find(|group| group.name == letter.consumer_group);
            letter.content =
                group.and_then(|group| (group.to_json)(&payload)).unwrap_or_else(|| hex::encode(payload));
        }
        Ok(DeadLetterList { items, next_cursor })
    }

    async fn replay_dead_letter(&self, letter: Ref) -> Result<Empty> {
        let sql = "UPDATE bus_parked SET attempts = 0, retry_at = 0 WHERE id = $1 AND service = $2 AND retry_at IS NULL";
        self.settle(letter.id, sql).await
    }

    async fn discard_dead_letter(&self, letter: Ref) -> Result<Empty> {
        self.settle(letter.id, "DELETE FROM bus_parked WHERE id = $1 AND service = $2 AND retry_at IS NULL")
            .await
    }

    async fn list_sweep_failures(&self, _: Empty) -> Result<SweepFailureList> {
        let items = self
            .context
            .store
            .all(
                "SELECT sweep, item_id, attempts, error, failed_at FROM bus_sweep_failures
                 WHERE service = $1 ORDER BY sweep, item_id LIMIT $2",
                params![self.service.name(), kernel::limits::PAGE_ITEMS],
            )
            .await?;
        Ok(SweepFailureList { items })
    }
}
