//! Cookies, and the session that one of them holds.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::response::Response;
use cookie::{Cookie, SameSite};
use knotwork_core::accounts::sessions::{self, SignIn};
use knotwork_core::{Actor, Result};
use knotwork_model::error::Code;

use crate::Api;

pub(crate) const NAME: &str = "knotebook_session";

impl Api {
    pub async fn actor(&self, headers: &HeaderMap) -> Result<Actor> {
        sessions::authenticate(&self.core, &token(headers).ok_or(Code::Unauthorized)?).await
    }

    pub fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
        // Another app on this host may have set a cookie that is not ASCII.
        let lines =
            headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    }

    /// With no lifetime it clears the cookie.
    pub(crate) fn set_cookie(
        &self,
        response: &mut Response,
        name: &str,
        value: &str,
        lifetime: Duration,
    ) {
        let cookie = Cookie::build((name, value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.core.public_url.scheme() == "https")
            .max_age(lifetime.try_into().unwrap_or_default());
        if let Ok(header) = cookie.to_string().try_into() {
            response.headers_mut().append(SET_COOKIE, header);
        }
    }

    pub(crate) fn with_session(&self, session: &SignIn, mut response: Response) -> Response {
        self.set_cookie(&mut response, NAME, &session.token, session.lifetime);
        response
    }
}

pub(crate) fn token(headers: &HeaderMap) -> Option<String> {
    Api::cookie(headers, NAME)
}
