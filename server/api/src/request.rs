//! The rules that every endpoint's requests pass, in the order that they are checked.

use std::any::TypeId;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::header::{CONTENT_TYPE, HOST, ORIGIN};
use axum::http::request::Parts;
use knotwork_core::{Actor, Admin, Core, Result};
use knotwork_model::endpoint::{Anyone, Endpoint, File, Payload, SignedIn, SiteAdmin};
use knotwork_model::error::Code;
use knotwork_model::time::MINUTE;
use url::Url;

use crate::Api;

/// Room for the largest new note with every character escaped.
const MAX_JSON_BYTES: usize = 2 << 20;

/// A request that has passed the rules.
pub(crate) struct Call<E: Endpoint<Caller: Guard>> {
    pub api: Api,
    pub core: Core,
    pub actor: <E::Caller as Guard>::Proof,
    /// The client's network address.
    pub address: String,
    pub path: E,
    pub query: E::Query,
    pub body: E::Body,
    /// Its body is unread only when it is a file.
    pub request: Request,
}

pub(crate) trait Guard: 'static {
    type Proof: Send + Sync;
    const NEEDS_SESSION: bool = true;

    fn admit(actor: Option<Actor>) -> Result<Self::Proof>;
}

impl Guard for Anyone {
    type Proof = ();
    const NEEDS_SESSION: bool = false;

    fn admit(_: Option<Actor>) -> Result<()> {
        Ok(())
    }
}

impl Guard for SignedIn {
    type Proof = Actor;

    fn admit(actor: Option<Actor>) -> Result<Actor> {
        Ok(actor.ok_or(Code::Unauthorized)?)
    }
}

impl Guard for SiteAdmin {
    type Proof = Admin;

    fn admit(actor: Option<Actor>) -> Result<Admin> {
        SignedIn::admit(actor)?.into_admin()
    }
}

impl<E: Endpoint<Caller: Guard>> Call<E> {
    pub async fn read(api: Api, request: Request) -> Result<Self> {
        let (mut parts, mut body) = request.into_parts();
        let takes_file = is::<E::Body, File>();
        let actor =
            screen(&api, &parts, !body.is_end_stream(), takes_file, E::Caller::NEEDS_SESSION);
        let actor = E::Caller::admit(actor.await?)?;
        let path = E::from_segments(&segments(&mut parts).await?);
        let query = match is::<E::Query, ()>() {
            true => parse(b"null")?,
            false => serde_urlencoded::from_str(parts.uri.query().unwrap_or_default()).map_err(
                |error| Code::InvalidBody.because(format!("The query is not valid: {error}.")),
            )?,
        };
        let parsed = match takes_file || is::<E::Body, ()>() {
            true => parse(b"null")?,
            false => parse(&read_object(std::mem::take(&mut body)).await?)?,
        };
        let (core, address) = (api.core.clone(), api.client_address(&parts));
        let request = Request::from_parts(parts, body);
        Ok(Self { api, core, actor, address, path, query, body: parsed, request })
    }
}

pub(crate) fn is<A: 'static, B: 'static>() -> bool {
    TypeId::of::<A>() == TypeId::of::<B>()
}

async fn screen(
    api: &Api,
    request: &Parts,
    has_body: bool,
    takes_file: bool,
    needs_session: bool,
) -> Result<Option<Actor>> {
    let header = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if !request.method.is_safe() {
        let expected = if takes_file { "multipart/form-data" } else { "application/json" };
        let media_type = header(CONTENT_TYPE).and_then(|value| value.split(';').next());
        if (has_body || takes_file)
            && !media_type.is_some_and(|sent| sent.trim().eq_ignore_ascii_case(expected))
        {
            return Err(Code::UnsupportedMediaType
                .because(format!("Send the body as {expected}."))
                .into());
        }
        if header(ORIGIN)
            .is_some_and(|origin| !is_own_origin(&api.core.public_url, origin, header(HOST)))
        {
            let message = "The request came from another site. If it did not, PUBLIC_URL is wrong.";
            return Err(Code::Forbidden.because(message).into());
        }
    }
    if needs_session { api.actor(&request.headers).await.map(Some) } else { Ok(None) }
}

/// The configured origin, or the host that the request was sent to, unless that drops HTTPS.
fn is_own_origin(public_url: &Url, origin: &str, host: Option<&str>) -> bool {
    let is_requested_host = origin.split_once("://").is_some_and(|(scheme, authority)| {
        Some(authority) == host && (scheme == "https" || public_url.scheme() == "http")
    });
    is_requested_host || origin == public_url.origin().ascii_serialization()
}

async fn segments(request: &mut Parts) -> Result<Vec<String>> {
    let parameters =
        RawPathParams::from_request_parts(request, &()).await.or(Err(Code::NotFound))?;
    Ok(parameters.iter().map(|(_, value)| value.to_owned()).collect())
}

/// No body reads as `{}`.
async fn read_object(body: Body) -> Result<bytes::Bytes> {
    let read = tokio::time::timeout(MINUTE, axum::body::to_bytes(body, MAX_JSON_BYTES)).await;
    let bytes = read.or(Err(Code::InvalidBody.because("The body did not arrive in time.")))?;
    let bytes = bytes.or(Err(Code::ContentTooLarge.over(MAX_JSON_BYTES as i64)))?;
    match bytes.trim_ascii_start().first() {
        None => Ok("{}".into()),
        Some(b'{') => Ok(bytes),
        // serde would also read an array as a struct.
        Some(_) => Err(Code::InvalidBody.because("The body must be a JSON object.").into()),
    }
}

fn parse<T: Payload>(json: &[u8]) -> Result<T> {
    let invalid = |error| Code::InvalidBody.because(format!("The body is not valid: {error}."));
    Ok(serde_json::from_slice(json).map_err(invalid)?)
}
