//! Who each kind of endpoint admits, and how it tells a client to authenticate.

use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use knotwork_core::connections::tokens;
use knotwork_core::files::tokens::{self as transfers, Transfer};
use knotwork_core::{Actor, Admin, Result};
use knotwork_model::endpoint::{Anyone, Attaching, Connected, SignedIn, SiteAdmin, Transferring};
use knotwork_model::error::Code;
use knotwork_model::grants::{Need, Scope};
use serde_json::{Value, json};

use crate::{Api, ApiError};

pub(crate) trait Guard: 'static {
    type Proof: Send + Sync;

    /// As the OpenAPI document gives it.
    fn security() -> Value;
    fn admit(api: &Api, request: &Parts) -> impl Future<Output = Result<Self::Proof>> + Send;

    fn refuse(_api: &Api, _sent: Sent, error: ApiError) -> Response {
        error.into_response()
    }
}

/// What the `Authorization` header holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sent {
    Nothing,
    Bearer,
    Other,
}

pub(crate) enum Attacher {
    Person(Actor),
    Token(Transfer),
}

impl Sent {
    pub fn in_headers(headers: &HeaderMap) -> Self {
        match bearer(headers) {
            Some(_) => Self::Bearer,
            None if headers.contains_key(AUTHORIZATION) => Self::Other,
            None => Self::Nothing,
        }
    }
}

impl Api {
    /// The connection whose token the request carries. The cookie does not count.
    pub(crate) async fn connection(&self, request: &Parts) -> Result<Actor> {
        let address = self.client_address(request);
        tokens::authenticate(
            &self.core,
            &address,
            self.token(request, "Send a token as `Authorization: Bearer`.")?,
        )
        .await
    }

    /// With an `Authorization` header, only that counts.
    pub(crate) async fn person_or_connection(&self, request: &Parts) -> Result<Actor> {
        match Sent::in_headers(&request.headers) {
            Sent::Nothing => self.actor(&request.headers).await,
            _ => self.connection(request).await,
        }
    }

    /// Adds the challenge that leads an app to OAuth for the MCP server at `resource`.
    pub(crate) fn challenge(
        &self,
        resource: &str,
        sent: Sent,
        code: Code,
        response: impl IntoResponse,
    ) -> Response {
        let error = match (code, sent) {
            (Code::Unauthorized, Sent::Bearer) => r#"error="invalid_token", "#,
            (Code::Unauthorized, _) => "",
            (Code::InsufficientScope, _) => r#"error="insufficient_scope", "#,
            _ => return response.into_response(),
        };
        let metadata =
            format!("{}/.well-known/oauth-protected-resource{resource}", self.core.origin());
        let challenge =
            format!(r#"Bearer {error}resource_metadata="{metadata}", scope="{}""#, Scope::ALL);
        ([(WWW_AUTHENTICATE, challenge)], response).into_response()
    }

    async fn transfer(&self, request: &Parts, tool: &str) -> Result<Transfer> {
        let token = self.token(request, "A transfer token is required.")?;
        transfers::authenticate(&self.core, &self.client_address(request), token, tool).await
    }

    fn token<'a>(&self, request: &'a Parts, if_missing: &str) -> Result<&'a str> {
        bearer(&request.headers).ok_or_else(|| match Sent::in_headers(&request.headers) {
            Sent::Nothing => Code::Unauthorized.because(if_missing).into(),
            _ => tokens::refuse(
                &self.core,
                &self.client_address(request),
                Code::Unauthorized.because("Not signed in."),
            ),
        })
    }
}

impl Guard for Anyone {
    type Proof = ();

    fn security() -> Value {
        json!([])
    }

    async fn admit(_: &Api, _: &Parts) -> Result<()> {
        Ok(())
    }
}

impl Guard for SignedIn {
    type Proof = Actor;

    fn security() -> Value {
        json!([{ "session": [] }])
    }

    async fn admit(api: &Api, request: &Parts) -> Result<Actor> {
        api.actor(&request.headers).await
    }
}

impl Guard for SiteAdmin {
    type Proof = Admin;

    fn security() -> Value {
        json!([{ "session": ["admin"] }])
    }

    async fn admit(api: &Api, request: &Parts) -> Result<Admin> {
        api.actor(&request.headers).await?.into_admin()
    }
}

impl Guard for Connected {
    type Proof = Actor;

    fn security() -> Value {
        json!([{ "session": [] }, { "token": [] }])
    }

    async fn admit(api: &Api, request: &Parts) -> Result<Actor> {
        let (actor, is_write) =
            (api.person_or_connection(request).await?, !request.method.is_safe());
        actor.require(if is_write { Need::Capture } else { Need::Read })?;
        api.core.spend_on_token(&actor, is_write).map(|()| actor)
    }

    fn refuse(api: &Api, sent: Sent, error: ApiError) -> Response {
        let error = error.in_scope_terms();
        api.challenge("/api/mcp", sent, error.0.error.code, error)
    }
}

impl Guard for Attaching {
    type Proof = Attacher;

    fn security() -> Value {
        json!([{ "session": [] }, { "transfer": [] }])
    }

    async fn admit(api: &Api, request: &Parts) -> Result<Attacher> {
        match Sent::in_headers(&request.headers) {
            Sent::Nothing => api.actor(&request.headers).await.map(Attacher::Person),
            _ => api.transfer(request, "create_transfer_token").await.map(Attacher::Token),
        }
    }

    fn refuse(api: &Api, sent: Sent, error: ApiError) -> Response {
        if sent == Sent::Nothing {
            error.into_response()
        } else {
            Transferring::refuse(api, sent, error)
        }
    }
}

impl Guard for Transferring {
    type Proof = Transfer;

    fn security() -> Value {
        json!([{ "transfer": [] }])
    }

    async fn admit(api: &Api, request: &Parts) -> Result<Transfer> {
        // It would use up a download and deliver nothing.
        if request.method == Method::HEAD {
            return Err(Code::NotFound.into());
        }
        api.transfer(request, "open_notes_as_files").await
    }

    fn refuse(_: &Api, sent: Sent, error: ApiError) -> Response {
        let challenge = match sent {
            Sent::Bearer => r#"Bearer realm="knotebook-transfer", error="invalid_token""#,
            _ => r#"Bearer realm="knotebook-transfer""#,
        };
        let challenge =
            (error.0.error.code == Code::Unauthorized).then_some([(WWW_AUTHENTICATE, challenge)]);
        (challenge, error.in_scope_terms()).into_response()
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = value.split_once(' ').unwrap_or((value, ""));
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
