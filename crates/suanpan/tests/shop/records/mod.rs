//! The records API, as an ERP uses it.

mod feed;
mod import;
mod manual;
mod shop_book;
mod snapshot;
mod writing;

use crate::*;

/// A shop with an empty book of a printing house.
async fn works() -> (Shop, Book) {
    let shop = shop().await;
    let book = shop.book("works").await;
    (shop, book)
}

/// Of a snapshot or a feed page.
fn ids(answer: &Value) -> Vec<i64> {
    answer.list("records").iter().map(|record| record.number("ID")).collect()
}

fn of_customer(id: i64, number: &str, customer: &str) -> Value {
    with(record(id, number), json!({"KhID": customer, "customer": {"KhID": customer}}))
}
