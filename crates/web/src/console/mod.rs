//! What staff see.

mod books;
mod orders;

use axum::response::Redirect;

use crate::{prelude::*, session};

pub(crate) fn routes() -> Routes {
    orders::routes()
        .merge(books::routes())
        .route("/admin", get(Redirect::to("/admin/orders")))
        .route(
            "/admin/login",
            get(async |page: Page| render!(page, "console/login.html")).post(session::log_in),
        )
        .route("/admin/logout", post(session::log_out))
}
