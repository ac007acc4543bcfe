//! The rules that every endpoint's requests pass, in the order that they are checked.

use knotwork_model::notes::Frames;
use std::any::TypeId;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::header::{CONTENT_TYPE, HOST, ORIGIN};
use axum::http::request::Parts;
use bytes::Bytes;
use knotwork_core::{Core, Result};
use knotwork_model::edits::NewEdit;
use knotwork_model::endpoint::{Endpoint, File, MarkdownFile, Payload};
use knotwork_model::error::Code;
use knotwork_model::limits::MAX_WRITE;
use knotwork_model::time::MINUTE;
use url::Url;

use crate::guard::Guard;
use crate::{Api, collab};

pub(crate) const JSON: &str = "application/json";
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

impl<E: Endpoint<Caller: Guard>> Call<E> {
    pub async fn read(api: Api, request: Request) -> Result<Self> {
        let (mut parts, mut body) = request.into_parts();
        let file_type = match () {
            () if is::<E::Body, File>() => Some("multipart/form-data"),
            () if is::<E::Body, MarkdownFile>() => Some("text/markdown"),
            () => None,
        };
        screen(&api, &parts, file_type.or((!body.is_end_stream()).then_some(JSON)))?;
        let actor = E::Caller::admit(&api, &parts).await?;
        let path = E::from_segments(&segments(&mut parts).await?);
        let query = match is::<E::Query, ()>() {
            true => parse(b"null")?,
            false => parse_query(&parts)?,
        };
        let max_bytes = match () {
            () if is::<E::Body, NewEdit>() => MAX_WRITE,
            () if is::<E::Body, Frames>() => collab::largest_frame(&api.core) * 3 / 2,
            () => MAX_JSON_BYTES,
        };
        let parsed = match file_type.is_some() || is::<E::Body, ()>() {
            true => parse(b"null")?,
            false => parse(&read_object(std::mem::take(&mut body), max_bytes).await?)?,
        };
        let (core, address) = (api.core.clone(), api.client_address(&parts));
        let request = Request::from_parts(parts, body);
        Ok(Self { api, core, actor, address, path, query, body: parsed, request })
    }
}

pub(crate) fn is<A: 'static, B: 'static>() -> bool {
    TypeId::of::<A>() == TypeId::of::<B>()
}

/// Refuses a change that comes from another site, or whose body is not of `media_type`.
pub(crate) fn screen(api: &Api, request: &Parts, media_type: Option<&str>) -> Result<()> {
    if request.method.is_safe() {
        return Ok(());
    }
    if let Some(expected) = media_type.filter(|expected| !has_media_type(request, expected)) {
        return Err(Code::UnsupportedMediaType
            .because(format!("Send the body as {expected}."))
            .into());
    }
    let header = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if header(ORIGIN)
        .is_some_and(|origin| !is_own_origin(&api.core.public_url, origin, header(HOST)))
    {
        let message = "The request came from another site. If it did not, PUBLIC_URL is wrong.";
        return Err(Code::Forbidden.because(message).into());
    }
    Ok(())
}

pub(crate) fn has_media_type(request: &Parts, expected: &str) -> bool {
    let sent =
        request.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    sent.is_some_and(|sent| sent.trim().eq_ignore_ascii_case(expected))
}

/// The configured origin, or the host that the request was sent to, unless that drops HTTPS.
fn is_own_origin(public_url: &Url, origin: &str, host: Option<&str>) -> bool {
    let is_requested_host = origin.split_once("://").is_some_and(|(scheme, authority)| {
        Some(authority) == host && (scheme == "https" || public_url.scheme() == "http")
    });
    is_requested_host || origin == public_url.origin().ascii_serialization()
}

pub(crate) async fn segments(request: &mut Parts) -> Result<Vec<String>> {
    let parameters =
        RawPathParams::from_request_parts(request, &()).await.or(Err(Code::NotFound))?;
    Ok(parameters.iter().map(|(_, value)| value.to_owned()).collect())
}

pub(crate) async fn read_bytes(body: Body, max_bytes: usize) -> Result<Bytes> {
    let read = tokio::time::timeout(MINUTE, axum::body::to_bytes(body, max_bytes)).await;
    let bytes = read.or(Err(Code::InvalidBody.because("The body did not arrive in time.")))?;
    Ok(bytes.or(Err(Code::ContentTooLarge.over(max_bytes as i64)))?)
}

/// No body reads as `{}`.
pub(crate) async fn read_object(body: Body, max_bytes: usize) -> Result<Bytes> {
    let bytes = read_bytes(body, max_bytes).await?;
    match bytes.trim_ascii_start().first() {
        None => Ok("{}".into()),
        Some(b'{') => Ok(bytes),
        // serde would also read an array as a struct.
        Some(_) => Err(Code::InvalidBody.because("The body must be a JSON object.").into()),
    }
}

pub(crate) fn parse_query<T: Payload>(request: &Parts) -> Result<T> {
    let invalid = |error| Code::InvalidBody.because(format!("The query is not valid: {error}."));
    Ok(serde_urlencoded::from_str(request.uri.query().unwrap_or_default()).map_err(invalid)?)
}

pub(crate) fn parse<T: Payload>(json: &[u8]) -> Result<T> {
    let invalid = |error| Code::InvalidBody.because(format!("The body is not valid: {error}."));
    Ok(serde_json::from_slice(json).map_err(invalid)?)
}
