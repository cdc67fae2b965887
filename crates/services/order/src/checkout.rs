//! Checkout is a stored saga: record the attempt, ask for the holds, commit the order.
//! A crash at any step ends in a whole order or in nothing held.

use std::sync::Arc;

use bus::{Change, Prune, Sweep};
use contracts::*;
use kernel::{
    Result, refusal, refuse,
    time::{DAY, SECOND},
    validate,
};
use prost::Message;
use store::{Bytes, params};

use crate::{
    OrderService,
    basket::{self, Priced},
    holds::Holds,
    rows, transition,
};

/// The sweep's statement spells it too.
const ABANDONED_AFTER: i64 = 15 * SECOND;
const REPEAT_LOOKS_EVERY: i64 = SECOND / 100;

pub(crate) const ABANDONED: Sweep = Sweep {
    name: "unfinished-checkouts",
    every_seconds: |settings| settings.order_sweep_seconds,
    due: "SELECT order_no FROM order_checkouts
          WHERE NOT placed AND order_no > $1 AND started_at + 15000 <= $2 ORDER BY order_no LIMIT $3",
};

pub(crate) const OLD_KEYS: Prune = Prune {
    name: "idempotency-keys",
    keep_for: 7 * DAY,
    delete:
        "DELETE FROM order_checkouts
             WHERE order_no IN (SELECT order_no FROM order_checkouts WHERE order_no < $1 AND placed LIMIT $2)",
};

enum Attempt {
    Begun(i64),
    Placed(i64),
    InFlight,
}

#[async_trait]
impl Checkout for OrderService {
    async fn get_cart(&self, member: MemberRef) -> Result<Cart> {
        self.price_cart(member.member_id, self.context.services.carts().list_cart_items(member).await?.items)
            .await
    }

    async fn get_priced_lines(&self, lines: LinesToPrice) -> Result<Cart> {
        self.price_cart(lines.member_id, lines.items).await
    }

    async fn get_checkout_outcome(&self, Ref { id }: Ref) -> Result<CheckoutOutcome> {
        let db = self.context.store.snapshot().await?;
        let is_recorded: bool =
            db.one("SELECT EXISTS (SELECT 1 FROM order_checkouts WHERE order_no = $1)", params![id]).await?;
        let order = rows::find(&db, id).await?;
        Ok(CheckoutOutcome { failed: order.is_none() && !is_recorded, order })
    }

    async fn preview(&self, basket: Basket) -> Result<Quote> {
        Ok(self.price_basket(&basket::validated(basket)?, true).await?.quote)
    }

    async fn submit(&self, basket: Basket) -> Result<Order> {
        let mut basket = basket::validated(basket)?;
        basket.idempotency_key = validate::idempotency_key(&basket.idempotency_key)?;
        if basket.expected_payable.is_none() {
            refuse!(
                InvalidInput,
                "Give expected_payable, the amount that the buyer saw.",
                "缺少 expected_payable（买家确认的金额）。"
            );
        }
        kernel::to_the_end(self.clone().check_out(basket)).await
    }
}

impl OrderService {
    async fn check_out(self, basket: Basket) -> Result<Order> {
        let settings = self.context.services.settings().await?;
        let order_no = loop {
            match self.begin(&basket, &settings).await? {
                Attempt::Begun(order_no) => break order_no,
                Attempt::Placed(order_no) => return rows::read(&self.context.store, order_no).await,
                Attempt::InFlight => {
                    self.context.clock.sleep_until(self.context.clock.now() + REPEAT_LOOKS_EVERY).await
                }
            }
        };
        let priced = match self.price_basket(&basket, false).await.and_then(|priced| agreed(priced, &basket))
        {
            Ok(priced) => priced,
            Err(refusal) => {
                self.context.write(move |tx| async move { forget(&tx, order_no).await }).await?;
                return Err(refusal);
            }
        };
        let holds = Holds::of(order_no, &basket, &priced);
        let placed = async {
            holds.take(&self.context.services).await?;
            self.context.write(move |tx| place(tx, order_no, basket, priced, settings)).await
        };
        let error = match placed.await {
            Ok(order) => return Ok(order),
            Err(error) => error,
        };
        if let Some(order) = self.give_up(order_no).await? {
            return Ok(order);
        }
        holds.release(&self.context.services).await;
        Err(error)
    }

    async fn begin(&self, basket: &Basket, settings: &Settings) -> Result<Attempt> {
        let (member_id, key) = (basket.member_id, basket.idempotency_key.clone());
        let fingerprint = kernel::digest(&basket.encode_to_vec());
        let most_unpaid = self.options.sandbox.is_none().then_some(settings.max_unpaid_orders);
        self.context
            .write(move |tx| async move {
                let order_no = tx.next_id();
                if most_unpaid.is_some() {
                    tx.lock("unpaid orders", member_id).await?;
                }
                let is_new = tx.changed(
                    "INSERT INTO order_checkouts (order_no, member_id, idempotency_key, fingerprint, started_at)
                     VALUES ($1, $2, $3, $4, $5) ON CONFLICT (member_id, idempotency_key) DO NOTHING",
                    params![order_no, member_id, &key, &fingerprint, tx.now],
                );
                if !is_new.await? {
                    return earlier_attempt(&tx, member_id, &key, &fingerprint).await;
                }
                if let Some(most) = most_unpaid {
                    limit_unpaid(&tx, member_id, most).await?;
                }
                Ok(Attempt::Begun(order_no))
            })
            .await
    }

    /// Fails the attempt, unless it turns out to have been placed after all.
    async fn give_up(&self, order_no: i64) -> Result<Option<Order>> {
        self.context
            .write(move |tx| async move {
                fail(&tx, order_no).await?;
                rows::find(&tx, order_no).await
            })
            .await
    }

    pub(crate) async fn abandon_checkout(self, order_no: i64) -> Result<()> {
        self.give_up(order_no).await.map(drop)
    }
}

async fn earlier_attempt(tx: &Change, member_id: i64, key: &str, fingerprint: &[u8]) -> Result<Attempt> {
    let earlier: Option<(i64, Bytes, i64, bool)> = tx
        .optional(
            "SELECT order_no, fingerprint, started_at, placed FROM order_checkouts
             WHERE member_id = $1 AND idempotency_key = $2",
            params![member_id, key],
        )
        .await?;
    match earlier {
        Some((order_no, Bytes(theirs), _, true)) if theirs == fingerprint => Ok(Attempt::Placed(order_no)),
        Some((.., true)) => Err(refusal!(
            IdempotencyConflict,
            "This Idempotency-Key has already placed an order with other content.",
            "该幂等键已用于内容不同的订单。"
        )),
        Some((order_no, _, started_at, false)) if started_at + ABANDONED_AFTER <= tx.now => {
            fail(tx, order_no).await.map(|()| Attempt::InFlight)
        }
        _ => Ok(Attempt::InFlight),
    }
}

/// Unfinished checkouts count too, this one included, since each may become an unpaid order.
/// The `+ 0` keeps the planner on the few unfinished checkouts instead of all of the member's.
async fn limit_unpaid(tx: &Change, member_id: i64, most: i64) -> Result<()> {
    let sql = "SELECT (SELECT COUNT(*) FROM orders WHERE member_id = $1 AND status = 'unpaid')
                    + (SELECT COUNT(*) FROM order_checkouts WHERE member_id + 0 = $1 AND NOT placed)";
    if tx.one::<i64>(sql, params![member_id]).await? > most {
        refuse!(
            TooManyUnpaidOrders,
            "You have {most} unpaid orders. Pay or cancel one first.",
            "您已有 {most} 个待支付订单，请先支付或取消。"
        );
    }
    Ok(())
}

fn agreed(priced: Priced, basket: &Basket) -> Result<Priced> {
    if basket.expected_payable == Some(priced.quote.payable) {
        return Ok(priced);
    }
    let changed = refusal!(
        PriceChanged,
        "The amount has changed. Please confirm it again.",
        "订单金额有变动，请重新确认。"
    );
    Err(changed.with("quote", priced.quote))
}

async fn place(
    tx: Change,
    order_no: i64,
    basket: Basket,
    priced: Priced,
    settings: Arc<Settings>,
) -> Result<Order> {
    let sql =
        "UPDATE order_checkouts SET placed = TRUE WHERE order_no = $1 AND NOT placed AND started_at > $2";
    if !tx.changed(sql, params![order_no, tx.now - ABANDONED_AFTER]).await? {
        return Err(Release::overtook_its_hold());
    }
    let Priced { buyer, quote, .. } = priced;
    let Quote { goods, discount, points, points_spent, freight, payable, lines, .. } = quote;
    let mut order = Order {
        order_no,
        member_id: basket.member_id,
        buyer: buyer.login,
        version: 1,
        currency: settings.currency.clone(),
        goods,
        discount,
        points,
        freight,
        payable,
        lines,
        receiver: buyer.address,
        note: basket.note,
        coupon_id: basket.coupon_id,
        points_spent,
        created_at: tx.now,
        updated_at: tx.now,
        expires_at: tx.now + settings.payment_timeout_seconds * SECOND,
        ..Order::default()
    };
    transition::place(&tx, &order).await?;
    if payable == 0 {
        transition::pay(&tx, &mut order, &settings).await?;
    }
    Ok(order)
}

/// Frees the key of an attempt that has held nothing.
async fn forget(tx: &Change, order_no: i64) -> Result<bool> {
    tx.changed("DELETE FROM order_checkouts WHERE order_no = $1 AND NOT placed", params![order_no]).await
}

async fn fail(tx: &Change, order_no: i64) -> Result<()> {
    if forget(tx, order_no).await? {
        tx.publish(&Release { order_no }).await?;
    }
    Ok(())
}
