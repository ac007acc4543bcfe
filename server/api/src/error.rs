//! Errors and other statuses as responses.

use axum::Json;
use axum::http::header::{IF_NONE_MATCH, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use knotwork_core::Error;
use knotwork_model::error::{Code, Refusal};

pub struct ApiError(pub Refusal);

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(error.into().for_caller())
    }
}

impl ApiError {
    /// The first contract has one code for all that a level does not allow.
    pub(crate) fn in_scope_terms(self) -> Self {
        if self.0.error.code.is_about_level() { Code::InsufficientScope.into() } else { self }
    }

    /// In seconds.
    pub(crate) fn retry_after(&self) -> Option<u64> {
        self.0.retry_after_ms.map(|ms| ms.div_ceil(1000).max(1))
    }

    pub fn status(&self) -> StatusCode {
        status(self.0.error.code.status())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let retry_after = self.retry_after().map(|seconds| [(RETRY_AFTER, seconds)]);
        (self.status(), retry_after, Json(self.0)).into_response()
    }
}

pub(crate) fn status(number: u16) -> StatusCode {
    StatusCode::from_u16(number).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

/// Whether the client already holds this version. Proxies that compress make tags weak.
pub fn matches_etag(headers: &HeaderMap, etag: &str) -> bool {
    let held = headers.get_all(IF_NONE_MATCH).iter().flat_map(|value| value.to_str());
    held.flat_map(|tags| tags.split(',')).any(|tag| tag.trim().trim_start_matches("W/") == etag)
}
