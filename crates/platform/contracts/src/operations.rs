//! Every service's dead letters and sweep failures, as one list.

use kernel::{Code, Result};

use crate::*;

impl Directory {
    pub async fn dead_letters(&self, query: PageQuery) -> Result<DeadLetterList> {
        let window = Window::new(query.cursor, query.limit)?;
        let (mut letters, mut more) = (Vec::new(), false);
        for service in Service::ALL {
            let page = self.operations(service).list_dead_letters(query).await?;
            more |= page.next_cursor.is_some();
            letters.extend(page.items);
        }
        letters.sort_by_key(|letter| -letter.id);
        let (items, next_cursor) = window.cut(letters, |letter| letter.id);
        let next_cursor = next_cursor.or(items.last().filter(|_| more).map(|letter| letter.id));
        Ok(DeadLetterList { items, next_cursor })
    }

    pub async fn replay_dead_letter(&self, id: i64) -> Result<()> {
        self.wherever_it_is(|operations| operations.replay_dead_letter(Ref { id })).await
    }

    pub async fn discard_dead_letter(&self, id: i64) -> Result<()> {
        self.wherever_it_is(|operations| operations.discard_dead_letter(Ref { id })).await
    }

    pub async fn sweep_failures(&self) -> Result<SweepFailureList> {
        let mut items = Vec::new();
        for service in Service::ALL {
            items.extend(self.operations(service).list_sweep_failures(Empty {}).await?.items);
        }
        Ok(SweepFailureList { items })
    }

    /// "Not found" is the answer only if every service gave it.
    async fn wherever_it_is(
        &self,
        call: impl Fn(&dyn Operations) -> remote::Answer<'_, Empty>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        for service in Service::ALL {
            match call(self.operations(service)).await {
                Ok(_) => return Ok(()),
                Err(error) if outcome.is_ok() || error.code() != Code::NotFound => outcome = Err(error),
                Err(_) => {}
            }
        }
        outcome
    }
}
