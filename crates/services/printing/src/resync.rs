//! Resync (按单号重同步): makes one order equal to its source's snapshot. It leaves the cursor alone.

use bus::Change;
use contracts::*;
use kernel::{Code, Error, Result, refuse};
use store::{Json, params};

use crate::{
    answers::{self, Snapshot},
    changes::Changes,
    difference::compare,
    turn::Turn,
};

pub(crate) enum Handling {
    /// Changes nothing at all.
    Preview,
    /// Marks the order as drifted, or as not.
    Report,
    /// As `Apply` where there is a difference.
    Repair,
    Apply {
        actor: String,
        fingerprint: Option<String>,
    },
}

impl Turn {
    pub async fn resync(self, request: ResyncRequest) -> Result<OrderDifference> {
        let ResyncRequest { external_order_id, actor, dry_run, fingerprint, .. } = request;
        self.align(
            &external_order_id,
            if dry_run { Handling::Preview } else { Handling::Apply { actor, fingerprint } },
        )
        .await
    }

    pub async fn align(&self, number: &str, handling: Handling) -> Result<OrderDifference> {
        let (changes, difference) = match self.compare_with_source(number).await {
            Ok(compared) => compared,
            Err((error, _)) if matches!(handling, Handling::Preview) || error.code() == Code::Internal => {
                return Err(error);
            }
            Err((error, is_final)) => {
                return self.note_problem(number, &error, is_final).await.and(Err(error));
            }
        };
        let actor = match handling {
            Handling::Preview => return Ok(difference),
            Handling::Apply { fingerprint: Some(previewed), .. } if previewed != difference.fingerprint => {
                refuse!(
                    Outdated,
                    "The difference is no longer the one that was previewed. Nothing was changed; look again.",
                    "差异与预览时已不同，未做任何改动，请重新预览。"
                )
            }
            Handling::Apply { actor, .. } => Some(actor),
            Handling::Repair if !difference.is_empty() => Some("reconcile".into()),
            Handling::Repair | Handling::Report => None,
        };
        let order_id = changes.orders[number].id;
        self.write(move |tx| async move {
            let drifted = actor.is_none() && !difference.is_empty();
            if let Some(actor) = actor {
                changes.apply(&tx, FailureStatus::Superseded).await?;
                log(&tx, order_id, &actor, &difference).await?;
            }
            let sql =
                "UPDATE printing_orders SET drifted = $2, problem = NULL, checked_at = $3 WHERE id = $1";
            tx.run(sql, params![order_id, drifted, tx.now]).await?;
            Ok(difference)
        })
        .await
    }

    /// An error comes with whether it is the source's last word, which asking again would not change.
    async fn compare_with_source(&self, number: &str) -> Result<(Changes, OrderDifference), (Error, bool)> {
        let answer = self.source.snapshot(number).await.map_err(|error| (error, false))?;
        match answer.status {
            200 => {}
            // A server without this path answers 404 too.
            404 if answer.json()["status"] == "not_found" => return Err((answers::not_found(number), true)),
            409 => {
                return Err((
                    Error::new(Code::Ambiguous, self.source.complaint(&answer).message().clone()),
                    true,
                ));
            }
            status => return Err((self.source.complaint(&answer), [400, 404].contains(&status))),
        }
        let (context, settings, number) =
            (self.context.clone(), self.source.settings.clone(), number.to_owned());
        let compared = self.context.store.scan(move |db| async move {
            compare(&context, &db, settings.id, &number, Snapshot::read(&answer.body, &number, &settings)?)
                .await
        });
        compared.await.map_err(|error| (error.clone(), error.code() == Code::NotFound))
    }

    async fn note_problem(&self, number: &str, error: &Error, is_final: bool) -> Result<()> {
        let (id, number, reason) = (self.id, number.to_owned(), PrintingReason::from(error));
        self.write(move |tx| async move {
            tx.run(
                "UPDATE printing_orders
                 SET problem = $3, checked_at = $4, doubtful = CASE WHEN $5 THEN 0 ELSE doubtful END
                 WHERE number = $1 AND source_id = $2",
                params![number, id, Json(reason), tx.now, is_final],
            )
            .await
        })
        .await
    }
}

async fn log(tx: &Change, order_id: i64, actor: &str, difference: &OrderDifference) -> Result<()> {
    let [added, updated, removed] =
        [&difference.added, &difference.updated, &difference.removed].map(|ids| ids.len() as i64);
    tx.run(
        "INSERT INTO printing_resyncs (id, order_id, actor, added, updated, removed, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        params![tx.next_id(), order_id, actor, added, updated, removed, tx.now],
    )
    .await
}
