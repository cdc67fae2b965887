//! The style sheet and the icon, which are inside the binary, and product pictures.

use std::sync::LazyLock;

use axum::{extract::State, http::header, response::IntoResponse};

use crate::{Site, prelude::*};

const FOR_GOOD: &str = "public, max-age=31536000, immutable";
const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/storefront.css"),
    include_str!("../assets/console.css"),
);

/// It names the content, so a browser may keep the file for good.
pub(crate) fn style_path() -> &'static str {
    static PATH: LazyLock<String> =
        LazyLock::new(|| format!("/assets/{}.css", hex::encode(&kernel::digest(STYLE.as_bytes())[..6])));
    &PATH
}

pub(crate) fn routes() -> Routes {
    let file = |kind: &'static str, content: &'static str| {
        get(
            move || async move { ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, FOR_GOOD)], content) },
        )
    };
    Routes::new()
        .route(style_path(), file("text/css; charset=utf-8", STYLE))
        .route("/assets/icon.svg", file("image/svg+xml", include_str!("../assets/icon.svg")))
        .route("/images/{id}", get(image))
}

async fn image(State(site): State<Site>, Key(id): Key) -> Shown {
    let Image { content_type, content } = site.shop.services.images().get_image(Ref { id }).await?;
    Ok(([(header::CONTENT_TYPE, content_type.as_str()), (header::CACHE_CONTROL, FOR_GOOD)], content)
        .into_response())
}
