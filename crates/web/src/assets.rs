//! The style sheet, the script and the icon, which are inside the binary, and product pictures.

use std::sync::LazyLock;

use axum::{extract::State, http::header, response::IntoResponse};

use crate::{Site, prelude::*};

const FOR_GOOD: &str = "public, max-age=31536000, immutable";
const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/storefront.css"),
    include_str!("../assets/console.css"),
);

const SCRIPT: &str = include_str!("../assets/pages.js");

/// It names the content, so a browser may keep the files for good.
pub(crate) fn path() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        format!("/assets/{}", hex::encode(&kernel::digest([STYLE, SCRIPT].concat().as_bytes())[..6]))
    });
    &PATH
}

pub(crate) fn routes() -> Routes {
    let file = |kind: &'static str, content: &'static str| {
        get(
            move || async move { ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, FOR_GOOD)], content) },
        )
    };
    Routes::new()
        .route(&format!("{}.css", path()), file("text/css; charset=utf-8", STYLE))
        .route(&format!("{}.js", path()), file("text/javascript; charset=utf-8", SCRIPT))
        .route("/assets/icon.svg", file("image/svg+xml", include_str!("../assets/icon.svg")))
        .route("/images/{id}", get(image))
}

async fn image(State(site): State<Site>, Key(id): Key) -> Shown {
    let Image { content_type, content } = site.shop.services.images().get_image(Ref { id }).await?;
    Ok(([(header::CONTENT_TYPE, content_type.as_str()), (header::CACHE_CONTROL, FOR_GOOD)], content)
        .into_response())
}
