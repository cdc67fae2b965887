//! When a form is refused, its page is shown again with the reason and with what was typed.
//! Any other failure gets a page of its own.

use std::{mem::take, sync::Arc};

use axum::{
    body::Body,
    extract::{Request, State},
    http::{Method, StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use contracts::Settings;
use gateway::Problem;
use kernel::{Error, Text};

use crate::{
    Site,
    input::Input,
    page::{Page, render},
};

pub(crate) type Shown = Result<Response, Failure>;

pub(crate) enum Failure {
    Error(Error),
    Redirect(String),
}

#[derive(Clone)]
pub(crate) struct Refused {
    pub reason: Text,
    pub form: Arc<Input>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        match self {
            Self::Redirect(address) => Redirect::to(&address).into_response(),
            Self::Error(error) => Problem(error).into_response(),
        }
    }
}

pub(crate) async fn explain(State(site): State<Site>, request: Request, next: Next) -> Response {
    let (mut parts, mut body) = request.into_parts();
    let content_type = parts.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if let Some(content_type) = content_type.filter(|_| parts.method == Method::POST) {
        let form = match multer::parse_boundary(content_type) {
            Ok(boundary) if parts.uri.path().starts_with("/admin/") => {
                Input::of_upload(take(&mut body), boundary).await
            }
            _ => Input::of_form(take(&mut body)).await,
        };
        match form {
            Ok(form) => drop(parts.extensions.insert(Arc::new(form))),
            Err(error) => {
                return error_page(&parts, &site, Problem(error.clone()).into_response().status(), &error)
                    .await;
            }
        }
    }

    let response = next.clone().run(Request::from_parts(parts.clone(), body)).await;
    let Some(error) = response.extensions().get::<Error>() else { return response };
    if let Some(again) = form_again(parts.clone(), error) {
        let page = next.run(again).await;
        if page.status().is_success() {
            return (response.status(), page).into_response();
        }
    }
    error_page(&parts, &site, response.status(), error).await
}

/// A request for the page that the refused form was on.
fn form_again(mut parts: Parts, error: &Error) -> Option<Request> {
    let form = parts.extensions.remove::<Arc<Input>>()?;
    (parts.method, parts.uri) = (Method::GET, form.path("_page")?.parse().ok()?);
    parts.extensions.insert(Refused { reason: error.message().clone(), form });
    Some(Request::from_parts(parts, Body::empty()))
}

async fn error_page(parts: &Parts, site: &Site, status: StatusCode, error: &Error) -> Response {
    let settings = site.shop.services.settings().await.unwrap_or_else(|_| Settings::defaults().into());
    let shown = Page::bare(parts, site, settings).map_err(Failure::from).and_then(|page| {
        let (code, reason) = (status.as_u16(), error.message().clone());
        render!(page, "error.html", code: u16, reason: Text)
    });
    (status, shown).into_response()
}
