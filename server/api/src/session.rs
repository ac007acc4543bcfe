//! The session cookie.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use cookie::{Cookie, SameSite};
use knotwork_core::accounts::sessions;
use knotwork_core::{Actor, Result};
use knotwork_model::error::Code;

use crate::Api;

pub(crate) const NAME: &str = "knotebook_session";

impl Api {
    pub async fn actor(&self, headers: &HeaderMap) -> Result<Actor> {
        sessions::authenticate(&self.core, &token(headers).ok_or(Code::Unauthorized)?).await
    }

    /// A `Set-Cookie` value. With no lifetime it clears the cookie.
    pub(crate) fn session_cookie(&self, token: &str, lifetime: Duration) -> String {
        Cookie::build((NAME, token))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.core.public_url.scheme() == "https")
            .max_age(lifetime.try_into().unwrap_or_default())
            .to_string()
    }
}

pub(crate) fn token(headers: &HeaderMap) -> Option<String> {
    // Another app on this host may have set a cookie that is not ASCII.
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == NAME).map(|cookie| cookie.value().to_owned())
}
