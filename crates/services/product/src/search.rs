//! Search by substring, which needs no word breaks and so suits Chinese and SKU codes alike.
//!
//! Each process scans its own copy of the listings. Every search first fetches the listings that have changed,
//! so the copy is never stale.

use std::collections::{BinaryHeap, HashSet};

use contracts::*;
use kernel::{Result, refuse, validate};
use parking_lot::RwLock;
use serde::Deserialize;
use store::{Store, params};
use tokio::sync::Mutex;

use crate::{categories, listings::fold};

const MOST_WORDS: usize = 12;

#[derive(Default)]
pub(crate) struct Index {
    /// Held while catching up, so that searches after an import fetch it once between them.
    revision: Mutex<i64>,
    /// By id.
    listings: RwLock<Vec<Listing>>,
}

#[derive(Deserialize)]
struct Listing {
    id: i64,
    revision: i64,
    deleted: bool,
    on_sale: bool,
    category_id: Option<i64>,
    brand_id: Option<i64>,
    price: i64,
    words: Box<str>,
    #[serde(skip)]
    sketch: Sketch,
}

/// A bit for each character and each pair of neighbours. It rules out most texts without reading them.
#[derive(Default)]
struct Sketch([u64; 4]);

impl Sketch {
    fn of(text: &str) -> Self {
        let mut sketch = Self::default();
        for word in text.split_whitespace() {
            let mut previous = 0;
            for sign in word.chars().map(u64::from) {
                for gram in [sign, previous << 21 | sign] {
                    let bit = gram.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56;
                    sketch.0[bit as usize / 64] |= 1 << (bit % 64);
                }
                previous = sign;
            }
        }
        sketch
    }

    fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(own, wanted)| own & wanted == wanted)
    }
}

impl Index {
    /// The ids of a page of products, and the cursor of the next.
    pub async fn find(&self, store: &Store, query: ProductQuery) -> Result<(Vec<i64>, Option<i64>)> {
        let window = Window::new(query.cursor, query.limit)?;
        let text = fold(&validate::paragraphs(("search", "搜索词"), query.q(), 200)?);
        let (words, sketch) = (text.split_whitespace().collect::<Vec<_>>(), Sketch::of(&text));
        validate::at_most(("search words", "搜索词"), words.len(), MOST_WORDS)?;
        let category_ids: Option<HashSet<i64>> = match query.category_id {
            Some(id) => Some(categories::subtree(&categories::all(store).await?, id).into_iter().collect()),
            None => None,
        };
        let on_sale = if query.for_staff { query.on_sale } else { Some(true) };
        let prices = query.min_price.unwrap_or(0)..=query.max_price.unwrap_or(i64::MAX);
        let matches = |listing: &Listing| {
            listing.sketch.covers(&sketch)
                && !listing.deleted
                && on_sale.is_none_or(|wanted| listing.on_sale == wanted)
                && prices.contains(&listing.price)
                && query.brand_id.is_none_or(|id| listing.brand_id == Some(id))
                && category_ids
                    .as_ref()
                    .is_none_or(|ids| listing.category_id.is_some_and(|id| ids.contains(&id)))
                && words.iter().all(|word| listing.words.contains(word))
        };
        self.catch_up(store).await?;
        let ids = first_matches(&self.listings.read(), &query, window.rows as usize, matches)?;
        Ok(window.cut(ids, |id| *id))
    }

    async fn catch_up(&self, store: &Store) -> Result<()> {
        let wanted: i64 = store.one("SELECT revision FROM product_catalogue", params![]).await?;
        let mut revision = self.revision.lock().await;
        let known = *revision;
        if known >= wanted {
            return Ok(());
        }
        let fetching = store.scan(async move |db| {
            let sql = "SELECT id, revision, deleted, on_sale, category_id, brand_id, price, words
                       FROM product_listings WHERE revision > $1";
            let mut changed: Vec<Listing> = db.all(sql, params![known]).await?;
            changed.iter_mut().for_each(|listing| listing.sketch = Sketch::of(&listing.words));
            changed.sort_by_key(|listing| listing.id);
            Ok(changed)
        });
        let changed = fetching.await?;
        *revision = changed.iter().map(|listing| listing.revision).fold(wanted, i64::max);
        let mut listings = self.listings.write();
        for listing in changed {
            match listings.binary_search_by_key(&listing.id, |known| known.id) {
                Ok(position) => listings[position] = listing,
                Err(position) => listings.insert(position, listing),
            }
        }
        Ok(())
    }
}

/// The cursor is the last product of the page before, whatever the order.
fn first_matches(
    listings: &[Listing],
    query: &ProductQuery,
    rows: usize,
    matches: impl Fn(&Listing) -> bool,
) -> Result<Vec<i64>> {
    let direction = match query.sort() {
        ProductSort::Newest => 0,
        ProductSort::PriceAscending => 1,
        ProductSort::PriceDescending => -1,
    };
    let rank = |listing: &Listing| (direction * listing.price, -listing.id);
    let after = match query.cursor.map(|id| listings.binary_search_by_key(&id, |listing| listing.id)) {
        None => None,
        Some(Ok(position)) => Some(rank(&listings[position])),
        Some(Err(_)) => refuse!(InvalidInput, "The cursor is not one of this list's.", "翻页游标无效。"),
    };
    let mut best = BinaryHeap::with_capacity(rows + 1);
    for listing in listings.iter().rev() {
        let (rank, is_full) = (rank(listing), best.len() == rows);
        if is_full && direction == 0 {
            break;
        }
        if Some(rank) > after && (!is_full || Some(&rank) < best.peek()) && matches(listing) {
            best.push(rank);
            if is_full {
                best.pop();
            }
        }
    }
    Ok(best.into_sorted_vec().into_iter().map(|(_, negated_id)| -negated_id).collect())
}
