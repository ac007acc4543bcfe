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
        Self(match error.into() {
            Error::Refused(refusal) => refusal,
            error @ Error::Internal(_) => {
                tracing::error!(%error, "a request failed");
                Code::Internal.into()
            }
        })
    }
}

impl ApiError {
    pub fn status(&self) -> StatusCode {
        status(self.0.error.code.status())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let retry_after = self.0.retry_after_ms.map(|ms| [(RETRY_AFTER, ms.div_ceil(1000).max(1))]);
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
