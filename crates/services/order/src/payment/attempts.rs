//! Following a pending attempt at its provider until it is paid or can no longer be.

use bus::Sweep;
use contracts::*;
use kernel::{
    Error, Result,
    time::{MINUTE, SECOND},
};
use payments::Trade;
use store::{Db, params};

use crate::OrderService;

/// Providers raise a near deadline to a minute, and their clocks are not ours.
const PAYABLE_PAST_DEADLINE: i64 = 5 * MINUTE;

pub(crate) const PENDING: Sweep = Sweep {
    name: "pending-payments",
    every_seconds: |settings| settings.order_sweep_seconds,
    due: "SELECT payment_no FROM order_payments
          WHERE status = 'pending' AND payment_no > $1 AND created_at <= $2 ORDER BY payment_no LIMIT $3",
};

macro_rules! select_payments {
    ($rest:literal) => {
        concat!(
            "SELECT payment_no, order_no, method, amount, status, trade_no, created_at, expires_at, paid_at
             FROM order_payments ",
            $rest
        )
    };
}

pub(super) async fn find(db: &Db, payment_no: i64) -> Result<Option<Payment>> {
    db.optional(select_payments!("WHERE payment_no = $1"), params![payment_no]).await
}

pub(super) async fn of_order(db: &Db, order_no: i64) -> Result<Vec<Payment>> {
    db.all(select_payments!("WHERE order_no = $1 ORDER BY payment_no"), params![order_no]).await
}

pub(crate) async fn pending_attempts(db: &Db, order_no: i64) -> Result<Vec<Payment>> {
    let mut attempts = of_order(db, order_no).await?;
    attempts.retain(|attempt| attempt.status() == PaymentStatus::Pending);
    Ok(attempts)
}

impl OrderService {
    /// Asks what became of an attempt, and books the answer.
    pub(super) async fn ask_provider(&self, attempt: &Payment) -> Result<Trade> {
        let trade = self.provider(&attempt.method)?.query(attempt.payment_no).await?;
        self.book_trade(attempt, &trade).await.map(|()| trade)
    }

    async fn book_trade(&self, attempt: &Payment, trade: &Trade) -> Result<()> {
        let payment_no = attempt.payment_no;
        match trade {
            Trade::Paid(receipt) => self.book_receipt(attempt, receipt).await,
            Trade::Open => Ok(()),
            Trade::Unknown if self.context.clock.now() < attempt.expires_at + PAYABLE_PAST_DEADLINE => Ok(()),
            Trade::Unknown | Trade::Closed => {
                let sql = "UPDATE order_payments SET status = 'closed' WHERE payment_no = $1 AND status = 'pending'";
                self.context.store.change(sql, params![payment_no]).await.map(drop)
            }
        }
    }

    /// Closes the trade at the provider, and returns what it ended as.
    async fn close_trade(&self, attempt: &Payment) -> Result<Trade> {
        let provider = self.provider(&attempt.method)?;
        let trade = provider.query(attempt.payment_no).await?;
        if !matches!(trade, Trade::Open) {
            return Ok(trade);
        }
        let closed = provider.close(attempt.payment_no).await;
        match provider.query(attempt.payment_no).await? {
            Trade::Open => closed.and(Err(Error::unavailable("the provider left the trade open"))),
            ended => Ok(ended),
        }
    }

    /// Makes way for closing the order. It fails while the provider is silent, but not for ever:
    /// after that the attempt stays pending, and money that still arrives is refunded.
    pub(crate) async fn stop_attempt(&self, attempt: &Payment) -> Result<()> {
        let silence = match self.close_trade(attempt).await {
            Ok(trade) => return self.book_trade(attempt, &trade).await,
            Err(silence) => silence,
        };
        let (payment_no, patience) =
            (attempt.payment_no, self.context.services.settings().await?.provider_silence_seconds);
        let silent_for = self.context.write(move |tx| async move {
            let sql =
                "UPDATE order_payments SET silent_since = COALESCE(silent_since, $2) WHERE payment_no = $1
                       RETURNING $2 - silent_since";
            tx.one::<i64>(sql, params![payment_no, tx.now]).await
        });
        if silent_for.await? >= patience * SECOND { Ok(()) } else { Err(Error::unavailable(silence)) }
    }

    pub(crate) async fn follow_up_payment(self, payment_no: i64) -> Result<()> {
        let store = &self.context.store;
        let Some(attempt) = find(store, payment_no).await? else { return Ok(()) };
        let status: OrderStatus =
            store.one("SELECT status FROM orders WHERE order_no = $1", params![attempt.order_no]).await?;
        if status != OrderStatus::Unpaid {
            return self.book_trade(&attempt, &self.close_trade(&attempt).await?).await;
        }
        self.ask_provider(&attempt).await?;
        // The provider has answered, so an earlier silence no longer counts towards a later closing.
        let sql = "UPDATE order_payments SET silent_since = NULL
                   WHERE payment_no = $1 AND silent_since IS NOT NULL AND expires_at > $2";
        self.context.write(move |tx| async move { tx.run(sql, params![payment_no, tx.now]).await }).await
    }
}
