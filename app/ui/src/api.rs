//! The typed client of the JSON API. The browser talks to the server in no other way, apart
//! from the live socket.

use futures::channel::oneshot;
use knotwork_model::content::Upload;
use knotwork_model::endpoint::{Endpoint, Payload};
use knotwork_model::endpoints::CreateUpload;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::NoteId;
use wasm_bindgen::prelude::*;
use web_sys::{File, FormData, ProgressEvent, XmlHttpRequest};

use crate::browser::listen;

pub type Result<T> = std::result::Result<T, Refusal>;

/// For an endpoint that takes nothing but its path.
pub async fn call<E: Endpoint<Query = (), Body = ()>>(endpoint: E) -> Result<E::Response> {
    parse(&exchange(E::METHOD, endpoint.path(), Body::None).await?)
}

pub async fn query<E: Endpoint<Body = ()>>(endpoint: E, query: E::Query) -> Result<E::Response> {
    let query = serde_urlencoded::to_string(query).or(Err(Code::InvalidBody))?;
    parse(&exchange(E::METHOD, format!("{}?{query}", endpoint.path()), Body::None).await?)
}

pub async fn send<E: Endpoint<Query = ()>>(endpoint: E, body: E::Body) -> Result<E::Response> {
    let json = serde_json::to_string(&body).or(Err(Code::InvalidBody))?;
    parse(&exchange(E::METHOD, endpoint.path(), Body::Json(json)).await?)
}

/// Reports progress as a fraction from 0 to 1.
pub async fn upload(
    note: NoteId,
    file: File,
    on_progress: impl Fn(f64) + 'static,
) -> Result<Upload> {
    let body = Body::File(file, Box::new(on_progress));
    parse(&exchange(CreateUpload::METHOD, CreateUpload { id: note }.path(), body).await?)
}

enum Body {
    None,
    Json(String),
    File(File, Box<dyn Fn(f64)>),
}

/// On XMLHttpRequest, because fetch cannot report an upload's progress.
async fn exchange(method: &str, url: String, body: Body) -> Result<String> {
    let (status, text) = transfer(method, &url, body).await.or(Err(Code::Unreachable))?;
    match status {
        200..300 => Ok(text),
        // What a proxy says in the server's place is not a refusal.
        _ => Err(parse(&text).unwrap_or(Code::Unreachable.into())),
    }
}

async fn transfer(
    method: &str,
    url: &str,
    body: Body,
) -> std::result::Result<(u16, String), JsValue> {
    const PATIENCE_MS: u32 = 30_000;
    let request = XmlHttpRequest::new()?;
    request.open(method, url)?;
    request.set_timeout(if matches!(body, Body::File(..)) { 0 } else { PATIENCE_MS });
    let (finish, finished) = oneshot::channel();
    let finish = std::cell::Cell::new(Some(finish));
    let _ending = listen(&request, "loadend", move |_: JsValue| {
        _ = finish.take().map(|finish| finish.send(()))
    });
    let _progress = match body {
        Body::None => request.send().map(|()| None)?,
        Body::Json(json) => {
            request.set_request_header("Content-Type", "application/json")?;
            request.send_with_opt_str(Some(&json)).map(|()| None)?
        }
        Body::File(file, report) => {
            let form = FormData::new()?;
            form.append_with_blob_and_filename("file", &file, &file.name())?;
            let report =
                move |event: ProgressEvent| report(event.loaded() / event.total().max(1.0));
            let listener = listen(&request.upload()?.into(), "progress", report);
            request.send_with_opt_form_data(Some(&form)).map(|()| Some(listener))?
        }
    };
    finished.await.or(Err(JsValue::NULL))?;
    Ok((request.status()?, request.response_text()?.unwrap_or_default()))
}

fn parse<T: Payload>(text: &str) -> Result<T> {
    let json = if text.is_empty() { "null" } else { text };
    serde_json::from_slice(json.as_bytes()).or(Err(Code::Unreachable.into()))
}
