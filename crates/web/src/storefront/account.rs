//! Joining, logging in and out.

use gateway::ClientAddress;

use crate::{prelude::*, session};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/login", get(|page| form(page, false)).post(session::log_in))
        .route("/register", get(|page| form(page, true)).post(register))
        .route("/logout", post(session::log_out))
}

async fn form(page: Page, is_joining: bool) -> Shown {
    render!(page, "storefront/login.html", is_joining: bool)
}

async fn register(page: Page, ClientAddress(from): ClientAddress) -> Shown {
    let (_, token) = page.shop.register(page.input.credentials(), from).await?;
    session::begin(&page, token)
}
