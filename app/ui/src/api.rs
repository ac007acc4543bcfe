//! The typed client of the JSON API. The browser talks to the server in no other way, apart
//! from the live socket.

use std::cell::Cell;
use std::rc::Rc;

use futures::channel::oneshot;
use knotwork_model::endpoint::{self, Endpoint, Events, Payload};
use knotwork_model::error::{Code, Refusal};
use wasm_bindgen::prelude::*;
use web_sys::{File, FormData, ProgressEvent, XmlHttpRequest};

use crate::browser::listen;
use crate::language;

pub type Result<T> = std::result::Result<T, Refusal>;

/// For an endpoint that takes nothing but its path.
pub async fn call<E: Endpoint<Query = (), Body = ()>>(endpoint: E) -> Result<E::Response> {
    parse(&exchange(E::METHOD, endpoint.path(), Body::None).await?)
}

pub async fn query<E: Endpoint<Body = ()>>(endpoint: E, query: E::Query) -> Result<E::Response> {
    parse(&exchange(E::METHOD, address(&endpoint, query)?, Body::None).await?)
}

pub async fn send<E: Endpoint<Query = ()>>(endpoint: E, body: E::Body) -> Result<E::Response> {
    send_with(endpoint, (), body).await
}

pub async fn send_with<E: Endpoint>(
    endpoint: E,
    query: E::Query,
    body: E::Body,
) -> Result<E::Response> {
    let json = serde_json::to_string(&body).or(Err(Code::InvalidBody))?;
    parse(&exchange(E::METHOD, address(&endpoint, query)?, Body::Json(json)).await?)
}

/// Reports progress as a fraction from 0 to 1.
pub async fn upload<E: Endpoint<Query = (), Body = endpoint::File>>(
    endpoint: E,
    file: File,
    on_progress: impl Fn(f64) + 'static,
) -> Result<E::Response> {
    upload_all(endpoint, vec![(file.name(), file)], on_progress).await
}

/// Sends each file under the name beside it.
pub async fn upload_all<E: Endpoint<Query = (), Body = endpoint::File>>(
    endpoint: E,
    files: Vec<(String, File)>,
    on_progress: impl Fn(f64) + 'static,
) -> Result<E::Response> {
    parse(&exchange(E::METHOD, endpoint.path(), Body::Files(files, Box::new(on_progress))).await?)
}

/// Hands over the name and data of each server-sent event. Dropping the future hangs up.
pub async fn stream<T, E: Endpoint<Query = (), Response = Events<T>>>(
    endpoint: E,
    body: E::Body,
    on_event: impl Fn(&str, &str) + 'static,
) -> Result<()> {
    let json = serde_json::to_string(&body).or(Err(Code::InvalidBody))?;
    let consumed = Cell::new(0);
    let read = Rc::new(move |received: &str| {
        let unread = received.get(consumed.get()..).unwrap_or_default();
        let Some((events, _)) = unread.rsplit_once("\n\n") else { return };
        consumed.set(consumed.get() + events.len() + 2);
        for event in events.split("\n\n") {
            let field = |name| event.lines().find_map(|line| line.strip_prefix(name));
            field("event: ").zip(field("data: ")).inspect(|(name, data)| on_event(name, data));
        }
    });
    exchange(E::METHOD, endpoint.path(), Body::Streamed(json, read.clone()))
        .await
        .map(|received| read(&received))
}

fn address<E: Endpoint>(endpoint: &E, query: E::Query) -> Result<String> {
    let query = serde_urlencoded::to_string(query).or(Err(Code::InvalidBody))?;
    Ok(if query.is_empty() { endpoint.path() } else { format!("{}?{query}", endpoint.path()) })
}

enum Body {
    None,
    Json(String),
    /// JSON, and a reader for as much of the response as has arrived.
    Streamed(String, Rc<dyn Fn(&str)>),
    Files(Vec<(String, File)>, Box<dyn Fn(f64)>),
}

async fn exchange(method: &str, url: String, body: Body) -> Result<String> {
    let unreachable = || Code::Unreachable.into();
    Err(language::translate(match transfer(method, &url, body).await {
        Ok((200..300, text)) => return Ok(text),
        // What a proxy says in the server's place is not a refusal.
        Ok((_, text)) => parse(&text).unwrap_or_else(|_| unreachable()),
        Err(_) => unreachable(),
    }))
}

/// On XMLHttpRequest, because fetch cannot report an upload's progress.
async fn transfer(
    method: &str,
    url: &str,
    body: Body,
) -> std::result::Result<(u16, String), JsValue> {
    const PATIENCE_MS: u32 = 30_000;
    let Request(request) = &Request(XmlHttpRequest::new()?);
    request.open(method, url)?;
    request.set_timeout(if matches!(body, Body::None | Body::Json(_)) { PATIENCE_MS } else { 0 });
    let (finish, finished) = oneshot::channel();
    let finish = Cell::new(Some(finish));
    let _ending = listen(request, "loadend", move |_: JsValue| {
        _ = finish.take().map(|finish| finish.send(()))
    });
    let send_json = |json: String| {
        request.set_request_header("Content-Type", "application/json")?;
        request.send_with_opt_str(Some(&json))
    };
    let _progress = match body {
        Body::None => request.send().map(|()| None)?,
        Body::Json(json) => send_json(json).map(|()| None)?,
        Body::Streamed(json, read) => {
            let watched = request.clone();
            let listener = listen(request, "progress", move |_: JsValue| {
                read(&watched.response_text().ok().flatten().unwrap_or_default())
            });
            send_json(json).map(|()| Some(listener))?
        }
        Body::Files(files, report) => {
            let form = FormData::new()?;
            files.iter().try_for_each(|(name, file)| {
                form.append_with_blob_and_filename("file", file, name)
            })?;
            let report =
                move |event: ProgressEvent| report(event.loaded() / event.total().max(1.0));
            let listener = listen(&request.upload()?.into(), "progress", report);
            request.send_with_opt_form_data(Some(&form)).map(|()| Some(listener))?
        }
    };
    finished.await.or(Err(JsValue::NULL))?;
    Ok((request.status()?, request.response_text()?.unwrap_or_default()))
}

/// Ends when it is dropped.
struct Request(XmlHttpRequest);

impl Drop for Request {
    fn drop(&mut self) {
        _ = self.0.abort();
    }
}

fn parse<T: Payload>(text: &str) -> Result<T> {
    let json = if text.is_empty() { "null" } else { text };
    serde_json::from_str(json).map_err(|_| language::translate(Code::Unreachable.into()))
}
