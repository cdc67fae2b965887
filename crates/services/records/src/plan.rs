//! Compares drafts with a book, and lists the versions that make the book agree. What is unchanged stays out of the feed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use bus::Context;
use contracts::{BookChanges, RecordStatus};
use kernel::{Result, refuse};
use serde::Deserialize;
use serde_json::json;
use store::{Db, params};

use crate::{
    CHUNK,
    books::{Head, VISIBLE},
    draft::{Draft, Scope},
};

#[derive(Clone, Deserialize)]
pub(crate) struct StoredOrder {
    pub position: i64,
    pub order_id: i64,
    pub number: String,
    pub customer: String,
    pub status: RecordStatus,
    pub total_count: i64,
    pub revision: i64,
    pub shop_version: i64,
    pub updated_at: i64,
}

impl StoredOrder {
    pub async fn numbered(db: &Db, head: Head, numbers: &[String]) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT position, order_id, number, customer, status, total_count, revision, shop_version, updated_at
             FROM records_orders WHERE number = ANY($3) AND book_id + 0 = $2 AND {VISIBLE}"
        );
        let mut orders = Vec::new();
        for numbers in numbers.chunks(CHUNK) {
            db.for_each(&sql, params![head.position, head.book_id, numbers], |order| orders.push(order))
                .await?;
        }
        Ok(orders)
    }
}

/// A new version, and the position of the one that it ends.
pub(crate) enum Step {
    Order { ends: Option<i64>, order: Box<StoredOrder> },
    Entry { ends: Option<i64>, order_id: i64, record_id: i64, removed: bool, body: Arc<str> },
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    pub changes: BookChanges,
    /// Of the last draft's order.
    pub revision: i64,
}

/// One order, as it is and as it is wanted.
struct Replacement<'a> {
    order_id: i64,
    stored: Option<StoredOrder>,
    number: &'a str,
    /// None deletes the order: its number has gone to another.
    draft: Option<&'a Draft>,
}

/// The entry that an `ID` has now.
struct Held {
    position: i64,
    order_id: i64,
    removed: bool,
    as_wanted: bool,
}

pub(crate) struct Planner<'a> {
    head: Head,
    replacements: Vec<Replacement<'a>>,
}

impl<'a> Planner<'a> {
    /// Nothing else may write the book from here until the steps are published.
    pub async fn new(context: &Context, db: &Db, head: Head, drafts: &'a [Draft]) -> Result<Self> {
        let numbers: HashSet<_> = drafts.iter().map(|draft| draft.number.clone()).collect();
        let mut stored = HashMap::<_, Vec<_>>::new();
        for order in StoredOrder::numbered(db, head, &Vec::from_iter(numbers)).await? {
            stored.entry(order.number.clone()).or_default().push(order);
        }
        let mut replacements = Vec::new();
        for draft in drafts {
            let number = &*draft.number;
            let (replaced, displaced) = choose(draft, stored.get(number).map_or(&[], Vec::as_slice))?;
            if draft.shop_version > 0
                && replaced.is_some_and(|order| order.shop_version >= draft.shop_version)
            {
                continue;
            }
            for order in displaced {
                replacements.push(Replacement {
                    order_id: order.order_id,
                    stored: Some(order.clone()),
                    number,
                    draft: None,
                });
            }
            let order_id = replaced.map_or_else(|| context.ids.next(), |order| order.order_id);
            replacements.push(Replacement {
                order_id,
                stored: replaced.cloned(),
                number,
                draft: Some(draft),
            });
        }
        Ok(Self { head, replacements })
    }

    /// How many records the orders have before they are replaced.
    pub fn stored_records(&self) -> usize {
        self.replacements.iter().flat_map(|it| &it.stored).map(|order| order.total_count as usize).sum()
    }

    pub async fn steps(self, context: &Context, db: &Db) -> Result<(Vec<Step>, Outcome)> {
        let wanted: HashMap<i64, (i64, &str)> = self
            .replacements
            .iter()
            .flat_map(|it| it.records().map(|(id, body)| (*id, (it.order_id, &**body))))
            .collect();
        let held = self.held(db, &wanted).await?;
        let mut leaving = HashMap::<_, Vec<_>>::new();
        for (id, entry) in held.iter().filter(|(id, _)| !wanted.contains_key(id)) {
            leaving.entry(entry.order_id).or_default().push(*id);
        }

        let (mut steps, mut outcome) = (Vec::new(), Outcome::default());
        let (revision, now) = (context.ids.next(), context.clock.now());
        for replacement in &self.replacements {
            let (order_id, first_step, changes) = (replacement.order_id, steps.len(), &mut outcome.changes);
            let mut gone = leaving.remove(&order_id).unwrap_or_default();
            gone.sort_unstable();
            for record_id in gone {
                changes.removed += i64::from(!held[&record_id].removed);
                let note =
                    json!({"ID": record_id, "BianHaoID": replacement.number, "status": replacement.status()});
                let (ends, body) = (Some(held[&record_id].position), note.to_string().into());
                steps.push(Step::Entry { ends, order_id, record_id, removed: true, body });
            }
            for (&record_id, body) in replacement.records() {
                let entry = held.get(&record_id);
                match entry {
                    Some(Held { as_wanted: true, .. }) => {
                        changes.unchanged += 1;
                        continue;
                    }
                    Some(Held { removed: false, .. }) => changes.updated += 1,
                    _ => changes.added += 1,
                }
                let ends = entry.map(|entry| entry.position);
                steps.push(Step::Entry { ends, order_id, record_id, removed: false, body: body.clone() });
            }
            changes.orders += i64::from(replacement.draft.is_some());
            let order = replacement.version(revision, now);
            match &replacement.stored {
                Some(stored) if steps.len() == first_step && same_header(stored, &order) => {
                    outcome.revision = stored.revision;
                }
                stored => {
                    outcome.revision = revision;
                    steps.push(Step::Order {
                        ends: stored.as_ref().map(|it| it.position),
                        order: order.into(),
                    });
                }
            }
        }
        Ok((steps, outcome))
    }

    /// The entries of the orders' present records and of the wanted `ID`s. A note of removal carries its order's
    /// status, so those of an order whose status changes are among them, to be written again.
    async fn held(&self, db: &Db, wanted: &HashMap<i64, (i64, &str)>) -> Result<HashMap<i64, Held>> {
        const SELECT: &str =
            "SELECT record_id, position, order_id, removed, body FROM records_entries WHERE ended IS NULL";
        let read = |(id, position, order_id, removed, body): (i64, i64, i64, bool, String)| {
            let as_wanted = !removed && wanted.get(&id) == Some(&(order_id, &*body));
            (id, Held { position, order_id, removed, as_wanted })
        };
        let mut held = HashMap::new();
        for removed in [false, true] {
            let is_read = |it: &&Replacement| {
                it.stored.as_ref().is_some_and(|order| !removed || order.status != it.status())
            };
            let orders: Vec<_> = self.replacements.iter().filter(is_read).map(|it| it.order_id).collect();
            for orders in orders.chunks(CHUNK) {
                let sql = format!("{SELECT} AND order_id = ANY($1) AND removed = $2");
                db.for_each(&sql, params![orders, removed], |row| held.extend([read(row)])).await?;
            }
        }
        let mut others: Vec<_> = wanted.keys().filter(|id| !held.contains_key(id)).copied().collect();
        others.sort_unstable();
        for ids in others.chunks(CHUNK) {
            let sql = format!("{SELECT} AND record_id = ANY($1) AND book_id + 0 = $2");
            for row @ (id, _, _, removed, _) in
                &db.all::<(i64, i64, i64, bool, String)>(&sql, params![ids, self.head.book_id]).await?
            {
                if !removed {
                    let number = contracts::Record::read(&row.4)?.text("BianHaoID");
                    refuse!(
                        AlreadyExists,
                        "The ID {id} belongs to another order, {number}. Remove it there first.",
                        "ID {id} 属于另一张订单 {number}，请先从该订单中删除。"
                    );
                }
                held.extend([read(row.clone())]);
            }
        }
        Ok(held)
    }
}

impl Replacement<'_> {
    fn status(&self) -> RecordStatus {
        self.draft.map_or(RecordStatus::Deleted, |draft| draft.status)
    }

    fn records(&self) -> impl Iterator<Item = (&i64, &Arc<str>)> {
        self.draft.into_iter().flat_map(|draft| &draft.records)
    }

    fn version(&self, revision: i64, updated_at: i64) -> StoredOrder {
        // An order that is emptied stays its customer's.
        let customer = match (self.draft, &self.stored) {
            (Some(draft), stored) if stored.is_none() || !draft.records.is_empty() => &*draft.customer,
            (_, stored) => stored.as_ref().map_or("", |order| &order.customer),
        };
        StoredOrder {
            position: 0,
            order_id: self.order_id,
            number: self.number.into(),
            customer: customer.into(),
            status: self.status(),
            total_count: self.draft.map_or(0, |draft| draft.records.len() as i64),
            revision,
            shop_version: self.draft.map_or(0, |draft| draft.shop_version),
            updated_at,
        }
    }
}

fn same_header(one: &StoredOrder, other: &StoredOrder) -> bool {
    (one.status, &one.customer, one.total_count, one.shop_version)
        == (other.status, &other.customer, other.total_count, other.shop_version)
}

/// Of the orders with the draft's number: the one that it becomes, and the others that it displaces.
fn choose<'a>(
    draft: &Draft,
    orders: &'a [StoredOrder],
) -> Result<(Option<&'a StoredOrder>, Vec<&'a StoredOrder>)> {
    let own = orders.iter().find(|order| order.customer == draft.customer);
    let mut standing: Vec<_> = orders.iter().filter(|order| order.status != RecordStatus::Deleted).collect();
    let whole = draft.scope == Scope::Number || draft.scope == Scope::Unshared && standing.len() < 2;
    standing.retain(|order| whole || order.customer == draft.customer);
    let last = orders.iter().max_by_key(|order| order.position).filter(|_| whole);

    // What a snapshot with the same parameters shows, if that is one order.
    let shown = standing.first().copied().or(last).or(own);
    let has = |revision: &String| {
        shown.is_some_and(|order| {
            revision == "*" || standing.len() < 2 && *revision == order.revision.to_string()
        })
    };
    let number = &draft.number;
    if !draft.if_revisions.is_empty() && !draft.if_revisions.iter().any(has) {
        refuse!(
            Outdated,
            "Order {number} has changed since it was read. Read it again.",
            "订单 {number} 在读取之后已被修改，请重新读取。"
        );
    }
    if draft.if_new && !standing.is_empty() {
        refuse!(Outdated, "There already is an order {number}.", "订单 {number} 已存在。");
    }
    let replaced = own.or(shown);
    standing.retain(|order| Some(order.order_id) != replaced.map(|it| it.order_id));
    Ok((replaced, standing))
}
