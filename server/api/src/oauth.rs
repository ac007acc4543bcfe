//! The OAuth endpoints, which answer in the forms of their RFCs rather than in the API's.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, LOCATION, RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use bytes::Bytes;
use knotwork_core::oauth::{
    self, Failure, Outcome, Parameters, RESOURCES, clients, consent, exchange,
};
use knotwork_model::error::Code;
use serde_json::{Value, json};

use crate::openapi::{Document, Operation, content};
use crate::request::{JSON, has_media_type, read_bytes};
use crate::{Api, ApiError};

const FORM: &str = "application/x-www-form-urlencoded";
const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
const MAX_BYTES: usize = 64 * 1024;

pub(crate) fn router() -> Router<Api> {
    let describe = |path| {
        get(async move |State(api): State<Api>| metadata(oauth::resource_metadata(&api.core, path)))
    };
    let unknown = any(async || as_json(Code::NotFound.into()));
    RESOURCES
        .into_iter()
        .fold(Router::new(), |router, path| {
            router.route(&format!("{RESOURCE_METADATA}{path}"), describe(path))
        })
        .route(RESOURCE_METADATA, describe(RESOURCES[0]))
        .route(
            SERVER_METADATA,
            get(async |State(api): State<Api>| metadata(oauth::server_metadata(&api.core))),
        )
        .route(
            "/oauth/register",
            post(async |State(api), request| register(api, request).await.unwrap_or_else(as_json)),
        )
        .route("/oauth/authorize", get(authorize))
        .route(
            "/oauth/token",
            post(async |State(api), request| token(api, request).await.unwrap_or_else(as_json)),
        )
        .route(
            "/oauth/revoke",
            post(async |State(api), request| revoke(api, request).await.unwrap_or_else(as_json)),
        )
        .route("/oauth/{*unknown}", unknown.clone())
        .route("/.well-known/{*unknown}", unknown)
        .method_not_allowed_fallback(async || as_json(Code::NotFound.into()))
}

pub(crate) fn describe(document: &mut Document) {
    let compact = format!("{RESOURCE_METADATA}/api/mcp");
    let full = format!("{RESOURCE_METADATA}/mcp");
    for (name, method, path, status, body, summary) in [
        (
            "GetServerMetadata",
            "GET",
            SERVER_METADATA,
            200,
            None,
            "The authorisation server (RFC 8414).",
        ),
        (
            "GetDefaultResource",
            "GET",
            RESOURCE_METADATA,
            200,
            None,
            "The resource `/mcp` (RFC 9728).",
        ),
        ("GetResource", "GET", &full, 200, None, "The resource `/mcp` (RFC 9728)."),
        ("GetCompactResource", "GET", &compact, 200, None, "The resource `/api/mcp` (RFC 9728)."),
        (
            "RegisterClient",
            "POST",
            "/oauth/register",
            201,
            Some(JSON),
            "Registers an app (RFC 7591).",
        ),
        (
            "Authorize",
            "GET",
            "/oauth/authorize",
            302,
            None,
            "Sends the browser to the consent page. PKCE is required.",
        ),
        (
            "IssueTokens",
            "POST",
            "/oauth/token",
            200,
            Some(FORM),
            "Trades a code or a refresh token for tokens.",
        ),
        (
            "RevokeTokens",
            "POST",
            "/oauth/revoke",
            200,
            Some(FORM),
            "Ends an app's connection (RFC 7009).",
        ),
    ] {
        let object = |media_type| content(media_type, schemars::json_schema!({ "type": "object" }));
        let operation = Operation { name, summary, method, path, status, security: json!([]) };
        let entry = document.add(
            operation,
            Default::default(),
            body.map(object),
            (status != 302).then(|| object(JSON)),
        );
        entry["responses"]["default"] = json!({ "description": "A refusal, in OAuth's form." });
    }
}

async fn register(api: Api, request: Request) -> Outcome<Response> {
    let (address, body) = read(&api, request, JSON).await?;
    Ok((StatusCode::CREATED, Json(clients::register(&api.core, &address, &body).await?))
        .into_response())
}

/// A person reads its refusals, so they are plain text.
async fn authorize(State(api): State<Api>, request: Request) -> Response {
    let (request, _) = request.into_parts();
    let query = Parameters::read(request.uri.query().unwrap_or_default().as_bytes());
    match consent::authorize(&api.core, &api.client_address(&request), &query).await {
        Ok(location) => (StatusCode::FOUND, [(LOCATION, location)]).into_response(),
        Err(failure) => refuse(failure, |_, description| description.into_response()),
    }
}

async fn token(api: Api, request: Request) -> Outcome<Response> {
    let (address, body) = read(&api, request, FORM).await?;
    Ok(Json(exchange::token(&api.core, &address, &Parameters::read(&body)).await?).into_response())
}

async fn revoke(api: Api, request: Request) -> Outcome<Response> {
    let (address, body) = read(&api, request, FORM).await?;
    exchange::revoke(&api.core, &address, &Parameters::read(&body))
        .await
        .map(|()| Json(json!({})).into_response())
}

/// The client's address, and the body.
async fn read(api: &Api, request: Request, media_type: &str) -> Outcome<(String, Bytes)> {
    let (request, body) = request.into_parts();
    if !has_media_type(&request, media_type) {
        return Err(Code::UnsupportedMediaType
            .because(format!("Send the body as {media_type}."))
            .into());
    }
    Ok((api.client_address(&request), read_bytes(body, MAX_BYTES).await?))
}

fn metadata(document: Value) -> Response {
    ([(CACHE_CONTROL, "public, max-age=3600"), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")], Json(document))
        .into_response()
}

fn as_json(failure: Failure) -> Response {
    refuse(failure, |error, description| {
        Json(json!({ "error": error, "error_description": description })).into_response()
    })
}

fn refuse(failure: Failure, body: fn(&str, String) -> Response) -> Response {
    let error = match failure {
        Failure::Protocol { error, description } => {
            return (StatusCode::BAD_REQUEST, body(error, description)).into_response();
        }
        Failure::Other(error) => ApiError::from(error),
    };
    let name = match error.status().as_u16() {
        429 | 503 => "temporarily_unavailable",
        500 => "server_error",
        _ => "invalid_request",
    };
    let retry_after = error.retry_after().map(|seconds| [(RETRY_AFTER, seconds)]);
    (error.status(), retry_after, body(name, error.0.error.message)).into_response()
}
