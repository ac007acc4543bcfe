//! Public notes, as pages that need no script.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, ETAG};
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use knotwork_api::{Api, ApiError, matches_etag};
use knotwork_core::public::page::{self, Address};
use knotwork_model::endpoint::Segment;
use knotwork_ui::public;

use crate::assets;
use crate::pages::{BASE_POLICY, locale};

pub fn router() -> Router<Api> {
    let by_token = async |api, Path::<String>(token), request| {
        render(api, Address::Token(Segment::from_segment(&token)), request).await
    };
    let by_name = async |api, Path::<(String, String)>((handle, slug)), request| {
        let (handle, slug) = (Segment::from_segment(&handle), Segment::from_segment(&slug));
        render(api, Address::Named { handle, slug }, request).await
    };
    Router::new().route("/p/{first}", get(by_token)).route("/p/{first}/{slug}", get(by_name))
}

/// The link is looked up before the ETag is compared, so a revoked one never answers 304.
async fn render(State(api): State<Api>, address: Address, request: Parts) -> Response {
    let headers = [(CONTENT_SECURITY_POLICY.as_str(), BASE_POLICY), ("x-robots-tag", "noindex")];
    let locale = locale(&request.headers);
    let html = match page::render(&api.core, &api.client_address(&request), &address).await {
        Ok(page) => public::note_page(assets::FOLDER, locale, page),
        Err(error) => {
            let error = ApiError::from(error);
            let html = public::refusal_page(assets::FOLDER, locale, &error.0);
            return (error.status(), headers, Html(html)).into_response();
        }
    };
    let etag = format!("\"{}\"", knotwork_markdown::fingerprint(&html));
    let is_held = matches_etag(&request.headers, &etag);
    let caching = [(ETAG, etag.as_str()), (CACHE_CONTROL, "private, no-cache")];
    match is_held {
        true => (StatusCode::NOT_MODIFIED, headers, caching).into_response(),
        false => (headers, caching, Html(html)).into_response(),
    }
}
