//! The HTTP API: who is calling, how often, and which service answers. It keeps no books.
//!
//! [`Gateway`] is also what the pages log people in with, so both obey the same rules.

mod admission;
mod audit_log;
mod downloads;
mod extract;
mod first_access;
mod guard;
mod observe;
mod openapi;
mod prelude;
mod problem;
mod providers;
mod records;
mod sessions;
mod shop;
mod staff;
mod throttle;
mod tokens;

use std::{ops::Deref, sync::Arc};

pub use admission::admit;
pub use audit_log::logged;
use axum::{Router, extract::DefaultBodyLimit};
use contracts::{Directory, topics::Publisher};
pub use extract::{ClientAddress, Key, Query};
pub use guard::{StaffRequest, permission_for};
use kernel::{Clock, limits, refusal};
pub use observe::observe;
pub use problem::Problem;
pub use tokens::Audience;
use utoipa_axum::router::OpenApiRouter;

type Routes = OpenApiRouter<Gateway>;

pub struct Options {
    pub services: Arc<Directory>,
    pub publisher: Arc<dyn Publisher>,
    pub clock: Clock,
    pub key: kernel::Key,
    pub sandbox: bool,
}

#[derive(Clone)]
pub struct Gateway(Arc<Parts>);

pub struct Parts {
    pub services: Arc<Directory>,
    pub clock: Clock,
    pub sandbox: bool,
    tokens: tokens::Tokens,
    verified: sessions::Verified,
    throttle: throttle::Throttle,
    visits: first_access::Visits,
}

impl Gateway {
    pub fn new(options: Options) -> kernel::Result<Self> {
        let Options { services, publisher, clock, key, sandbox } = options;
        Ok(Self(Arc::new(Parts {
            tokens: tokens::Tokens::new(&key)?,
            verified: sessions::Verified::default(),
            throttle: throttle::Throttle::new(clock.clone()),
            visits: first_access::Visits::new(publisher),
            services,
            clock,
            sandbox,
        })))
    }

    fn routes(&self) -> Routes {
        shop::routes(self)
            .merge(staff::routes(self))
            .merge(providers::routes(self))
            .merge(records::routes(self))
    }

    /// The OpenAPI document.
    pub fn document(&self) -> serde_json::Value {
        openapi::complete(self.routes().into_openapi())
    }

    pub fn router(&self) -> Router {
        let no_such_route = async || Problem(refusal!(NotFound, "There is no such route.", "接口不存在。"));
        Router::from(self.routes())
            .route("/openapi.json", axum::routing::get(openapi::serve))
            .route("/api/{*unknown}", axum::routing::any(no_such_route))
            .layer((axum::middleware::from_fn(observe), DefaultBodyLimit::max(limits::JSON_BYTES)))
            .with_state(self.clone())
    }
}

impl Deref for Gateway {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}
