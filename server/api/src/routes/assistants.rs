//! Edits, connections, consent, and notes as files.

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use knotwork_core::activity::{self, undo};
use knotwork_core::connections;
use knotwork_core::edits::{self, history};
use knotwork_core::files::{export, sync};
use knotwork_core::oauth::consent;
use knotwork_model::endpoints::*;
use knotwork_model::limits::MAX_WRITE;

use crate::request::{Call, read_bytes};
use crate::router::Routes;
use crate::{files, tools};

const MARKDOWN: &str = "text/markdown; charset=utf-8";

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        CreateEdit => edits::apply(&c.core, &c.actor, c.path.id, c.body).await,
        ListEdits => history::list(&c.core, &c.actor, c.path.id).await,
        GetEdit => history::diff(&c.core, &c.actor, c.path.id, c.path.edit_id).await,
        RevertEdit => history::revert(&c.core, &c.actor, c.path.id, c.path.edit_id).await,
        ListConnections => connections::list(&c.core, &c.actor, c.query).await,
        CreateToken => connections::create_token(&c.core, &c.actor, c.body).await,
        ChangeConnection => connections::change(&c.core, &c.actor, &c.address, c.path.id, c.body).await,
        RevokeConnection => connections::revoke(&c.core, &c.actor, c.path.id).await,
        ListActivity => activity::list(&c.core, &c.actor, c.path.id, c.query).await,
        UndoActivity => undo::undo(&c.core, &c.actor, c.path.id, c.body).await,
        GetConsentRequest => consent::describe(&c.core, &c.actor, &c.query.req).await,
        DecideConsent => consent::decide(&c.core, &c.actor, c.body).await,
        RevokeTransferToken => c.actor.revoke(&c.core).await,
    });
    routes.add(|c: Call<GetSkill>| async move {
        Ok(download("SKILL.md", MARKDOWN, tools::guides::skill(&c.core)))
    });
    routes.add(|c: Call<ExportFiles>| async move {
        let archive = export::archive(&c.core, &c.actor).await?;
        Ok(download(&archive.name, "application/gzip", Body::from_stream(archive.body)))
    });
    routes.add(|c: Call<GetNoteFile>| async move {
        export::note(&c.core, &c.actor, c.path.id)
            .await
            .map(|file| download(&file.name, MARKDOWN, file.body))
    });
    routes.add(|c: Call<PutNoteFile>| async move {
        c.actor.range(true)?;
        let synced =
            sync::put(&c.core, &c.actor, &read_bytes(c.request.into_body(), MAX_WRITE).await?)
                .await?;
        Ok((if synced.created { StatusCode::CREATED } else { StatusCode::OK }, Json(synced))
            .into_response())
    });
}

fn download(name: &str, media_type: &str, body: impl Into<Body>) -> Response {
    (
        [(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &files::named("attachment", name))],
        body.into(),
    )
        .into_response()
}
