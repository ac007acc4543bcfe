//! HTTP and WebSocket adapters over the core. They translate, and decide nothing.

mod collab;
mod error;
mod files;
mod guard;
mod listener;
mod mcp;
mod oauth;
mod openapi;
mod proxy;
mod request;
#[macro_use]
mod router;
mod routes;
mod session;
mod socket;
mod tools;
mod v1;

use std::sync::Arc;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use axum::response::Response;
use axum::routing::{any, get};
pub use error::{ApiError, matches_etag};
use knotwork_core::Core;
use knotwork_model::error::Code;
pub use listener::serve;
pub use proxy::TrustProxy;
pub use tools::paging;

#[derive(Clone)]
pub struct Api {
    pub core: Core,
    pub trust_proxy: Arc<TrustProxy>,
}

/// The API, MCP, OAuth, `/collab` and `/healthz`, followed by `pages`.
pub fn router(api: Api, pages: Router<Api>) -> Router {
    let mut routes = router::Routes::default();
    routes::add_all(&mut routes);
    mcp::add(&mut routes, &api);
    v1::add(&mut routes);
    routes.describe(oauth::describe);
    routes.describe(collab::describe);
    routes
        .finish()
        .route("/api/{*unknown}", any(async || ApiError::from(Code::NotFound)))
        .route("/collab", get(collab::upgrade))
        .method_not_allowed_fallback(async || ApiError::from(Code::MethodNotAllowed))
        .merge(oauth::router())
        .merge(pages)
        .layer(axum::middleware::map_response(add_safe_defaults))
        .with_state(api)
}

async fn add_safe_defaults(mut response: Response) -> Response {
    for (name, value) in [
        (CACHE_CONTROL, "no-store"),
        (REFERRER_POLICY, "same-origin"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (X_FRAME_OPTIONS, "DENY"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
