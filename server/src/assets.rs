//! The files that the build embedded.

use axum::Router;
use axum::extract::Path;
use axum::http::header::*;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use knotwork_api::Api;

use crate::compression::Encoding;

struct Asset {
    name: &'static str,
    media_type: &'static str,
    plain: &'static [u8],
    brotli: &'static [u8],
    gzip: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn router() -> Router<Api> {
    Router::new()
        .route("/assets/{hash}/{*name}", get(serve))
        .route("/service-worker.js", get(service_worker))
}

pub fn styles() -> &'static str {
    let sheet = ASSETS.iter().find(|asset| asset.name == "app.css");
    sheet.and_then(|sheet| str::from_utf8(sheet.plain).ok()).unwrap_or_default()
}

async fn service_worker() -> impl IntoResponse {
    let files = Vec::from_iter(ASSETS.iter().map(|asset| format!("/{FOLDER}/{}", asset.name)));
    let release = format!(
        "const RELEASE = {{ name: {FOLDER:?}, shell: {:?}, files: {files:?} }};",
        knotwork_ui::offline::SHELL
    );
    (
        [(CONTENT_TYPE, "text/javascript")],
        format!("{release}\n{}", include_str!("../../frontend/service-worker.js")),
    )
}

async fn serve(Path((hash, name)): Path<(String, String)>, request: HeaderMap) -> Response {
    let is_current = FOLDER.strip_prefix("assets/") == Some(&hash);
    let Some(asset) = ASSETS.iter().find(|asset| is_current && asset.name == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let encoding = Encoding::best_for(&request);
    let body = match encoding {
        Some(Encoding::Brotli) => asset.brotli,
        Some(Encoding::Gzip) => asset.gzip,
        None => asset.plain,
    };
    let headers = [
        (CONTENT_TYPE, asset.media_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, "Accept-Encoding"),
    ];
    (headers, encoding.map(|encoding| [(CONTENT_ENCODING, encoding.name())]), body).into_response()
}
