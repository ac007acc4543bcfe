//! Attachments on their way in and out.

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header::*;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use knotwork_core::attachments::{self, Attachment};
use knotwork_core::{Core, Error, Result};
use knotwork_model::content::Upload;
use knotwork_model::endpoint::encode_segment;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::limits::{Limit, MIB};

use crate::guard::Attacher;
use crate::matches_etag;

/// Stores the first file of a multipart body.
pub(crate) async fn receive(
    core: &Core,
    sender: &Attacher,
    note: NoteId,
    mut request: Request,
) -> Result<Upload> {
    let (actor, permit) = match sender {
        Attacher::Person(actor) => (actor, attachments::permit(core, actor, note).await?),
        Attacher::Token(transfer) => (&transfer.actor, transfer.permit_upload(core, note).await?),
    };
    let limit = core.limit(Limit::UploadMaxBytes);
    DefaultBodyLimit::max((limit + MIB) as usize).apply(&mut request);
    let unreadable = |status| match status {
        StatusCode::PAYLOAD_TOO_LARGE => Error::from(Code::FileTooLarge.over(limit)),
        _ => Code::InvalidBody.because("Send the file as the multipart field `file`.").into(),
    };
    let mut form =
        Multipart::from_request(request, &()).await.map_err(|error| unreadable(error.status()))?;
    while let Some(field) = form.next_field().await.map_err(|error| unreadable(error.status()))? {
        if let Some(name) = field.file_name().map(str::to_owned) {
            let chunks = field.map_err(|error| unreadable(error.status()));
            return attachments::upload(core, actor, permit, &name, chunks).await;
        }
    }
    Err(unreadable(StatusCode::BAD_REQUEST))
}

/// The browser may keep the file but asks before each use, so that revoking access works.
pub(crate) async fn send(
    core: &Core,
    attachment: Attachment,
    request: &HeaderMap,
) -> Result<Response> {
    let etag = format!("\"{}\"", attachment.id);
    let is_held = matches_etag(request, &etag);
    let caching = [(ETAG, etag), (CACHE_CONTROL, "private, no-cache".to_owned())];
    if is_held {
        return Ok((StatusCode::NOT_MODIFIED, caching).into_response());
    }
    let body = Body::from_stream(attachments::open(core, &attachment).await?);
    let disposition =
        if attachment.mime_type.starts_with("image/") { "inline" } else { "attachment" };
    let headers = [
        (CONTENT_TYPE, attachment.mime_type),
        (CONTENT_LENGTH, attachment.bytes.to_string()),
        (CONTENT_DISPOSITION, named(disposition, &attachment.name)),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox".to_owned()),
    ];
    Ok((caching, headers, body).into_response())
}

/// A `Content-Disposition` value.
pub(crate) fn named(disposition: &str, name: &str) -> String {
    format!("{disposition}; filename*=UTF-8''{}", encode_segment(name).replace("%2E", "."))
}
