//! What staff see.

mod after_sales;
mod books;
mod cards;
mod coupons;
mod dashboard;
mod freight;
mod imports;
mod keys;
mod members;
pub(crate) mod menu;
mod offers;
mod operations;
mod orders;
mod printing;
mod products;
mod scope;
mod settings;
mod shelves;
mod sources;
mod staff;
mod stock;

use axum::{
    extract::Request,
    middleware::{Next, from_fn_with_state},
};
use gateway::StaffRequest;

use crate::{Site, chosen, prelude::*, session};

pub(crate) fn routes(site: &Site) -> Routes {
    let areas = [
        after_sales::routes,
        books::routes,
        cards::routes,
        coupons::routes,
        dashboard::routes,
        freight::routes,
        imports::routes,
        keys::routes,
        members::routes,
        offers::routes,
        operations::routes,
        orders::routes,
        printing::routes,
        products::routes,
        settings::routes,
        shelves::routes,
        sources::routes,
        staff::routes,
        stock::routes,
    ];
    (areas.iter().fold(Routes::new(), |all, area| all.merge(area())))
        .route("/admin/password", both(session::change_password))
        .route_layer(from_fn_with_state(site.clone(), guard))
        .route("/admin/login", both(session::log_in))
        .route("/admin/logout", post(session::log_out))
}

async fn guard(page: Page, request: Request, next: Next) -> Shown {
    let asked = StaffRequest {
        staff: page.me()?.clone(),
        api_key_id: None,
        uri: request.uri().clone(),
        sent: page.form.as_ref().map(|form| form.to_json()).unwrap_or_default(),
        idempotency_key: page.idempotency_key(),
    };
    Ok(page.shop.as_staff(asked, request, next).await?)
}

/// The page that edits one thing of the list at `path`, or makes a new one.
fn editor<'a>(page: &'a Page, (path, list): (&str, Words), id: i64, name: &str) -> Screen<'a> {
    let title = if id == 0 { Phrase::from(("New", "新建")) } else { name.into() };
    Screen::new(page, title).under(path, list).action(risky("delete", id, ("Delete", "删除")).when(id != 0))
}

/// A new price starts blank, so that nothing becomes free by oversight.
fn price_field(form: &mut Form<'_>, label: Words, price: &mut i64, is_new: bool) {
    let mut typed = (!is_new).then_some(*price);
    form.money("price", label, &mut typed).required(true);
    *price = typed.unwrap_or_default();
}

fn saved(page: &Page, address: &str) -> Shown {
    page.go_saying(address, text!("Saved.", "已保存。"))
}

fn deleted(page: &Page, address: &str) -> Shown {
    page.go_saying(address, text!("Deleted.", "已删除。"))
}

/// Stores uploaded pictures, and returns their ids.
async fn store_pictures(page: &Page, files: Vec<Upload>) -> kernel::Result<Vec<i64>> {
    kernel::validate::at_most(("pictures", "图片"), files.len(), 20)?;
    let mut ids = Vec::new();
    for file in files {
        ids.push(page.services().images().upload_image(file).await?.id);
    }
    Ok(ids)
}
