//! Import, export and backups.

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
};
use axum::response::{Html, IntoResponse};
use knotwork_core::archive::import::{self, Job};
use knotwork_core::archive::{export, html};
use knotwork_core::backup::nightly;
use knotwork_core::{Error, Result};
use knotwork_model::archive::Import;
use knotwork_model::endpoint::encode_segment;
use knotwork_model::endpoints::*;
use knotwork_model::error::Code;
use knotwork_model::time::MINUTE;
use tokio::time::timeout;
use tokio_util::io::ReaderStream;

use crate::request::Call;
use crate::router::Routes;

const MAX_UPLOAD_BYTES: usize = 2 << 30;
const STYLE: &str = concat!(
    include_str!("../../../../style/tokens.css"),
    include_str!("../../../../style/base.css"),
    include_str!("../../../../style/prose.css"),
    "body { max-width: 44rem; margin: auto; padding: 2rem 1rem } body > h1 { margin-bottom: 1rem; font-size: 2rem }",
);

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        StartImport => receive(Job::new(&c.core, &c.actor, &c.path.place).await?, c.request).await,
        GetImport => import::latest(&c.core, &c.actor).await,
        GetBackups => nightly::get(&c.core, &c.actor).await,
        ChangeBackups => nightly::change(&c.core, &c.actor, c.body).await,
    });
    routes.add(|c: Call<Export>| async move {
        let export = export::export(&c.core, &c.actor, c.query).await?;
        let headers = [
            (CONTENT_TYPE, "application/zip".to_owned()),
            (CONTENT_LENGTH, export.bytes.to_string()),
            (CONTENT_DISPOSITION, download(&export.name, "zip")),
        ];
        let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(export.file), 64 << 10);
        Ok((headers, Body::from_stream(chunks)).into_response())
    });
    routes.add(|c: Call<ExportHtml>| async move {
        let (title, body) = html::render(&c.core, &c.actor, c.path.id).await?;
        let headers = [(CONTENT_DISPOSITION, download(&title, "html")), (CONTENT_SECURITY_POLICY, "sandbox".to_owned())];
        let mut heading = String::new();
        knotwork_markdown::html::escape_into(&mut heading, &title);
        let page = format!(
            "<!doctype html>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{heading}</title>\n<style>{STYLE}</style>\n<h1 dir=\"auto\">{heading}</h1>\n\
             <article class=\"prose\">{body}</article>\n"
        );
        Ok((headers, Html(page)).into_response())
    });
}

/// A part's file name is its path. A sender that goes quiet gives up its turn.
async fn receive(mut job: Job, mut request: Request) -> Result<Import> {
    fn unreadable<E>(_: E) -> Error {
        Code::InvalidBody.because("Send the files as one multipart body, of 2 GB at most.").into()
    }
    DefaultBodyLimit::max(MAX_UPLOAD_BYTES).apply(&mut request);
    let mut form = Multipart::from_request(request, &()).await.map_err(unreadable)?;
    while let Some(mut part) =
        timeout(MINUTE, form.next_field()).await.map_err(unreadable)?.map_err(unreadable)?
    {
        let is_wanted =
            part.file_name().map(|path| job.begin_file(path)).transpose()? == Some(true);
        while let Some(chunk) =
            timeout(MINUTE, part.chunk()).await.map_err(unreadable)?.map_err(unreadable)?
        {
            if is_wanted {
                job.append(&chunk)?;
            }
        }
    }
    job.start().await
}

fn download(name: &str, extension: &str) -> String {
    format!("attachment; filename*=UTF-8''{}.{extension}", encode_segment(name))
}
