//! What people do with a note's versions. They show deleted text, so all of it needs an editor.

pub(crate) mod automatic;
pub mod settings;
mod store;

use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, VersionId};
use knotwork_model::text;
use knotwork_model::versions::*;
use store::Head;

use crate::db::Conn;
use crate::error::{ensure, in_range};
use crate::live::{self, Writer};
use crate::notes::access;
use crate::public::page::fresh_ydoc;
use crate::rates::Budget;
use crate::{Actor, Core, Result};

const MAX_NAME_CHARS: usize = 120;

pub async fn list(core: &Core, actor: &Actor, id: NoteId, query: VersionQuery) -> Result<Versions> {
    let limit = in_range("limit", query.limit.unwrap_or(50), 1..=100)? as usize;
    let before = in_range("before", query.before.unwrap_or(u32::MAX), 1..=u32::MAX)?;
    let db = &mut core.db.reader();
    authorize(db, actor, id).await?;
    let page = store::select(id)
        .then(" AND v.seq < $2 AND v.kind = COALESCE($3, v.kind) ORDER BY v.seq DESC LIMIT $4")
        .bind(&before)
        .bind(&query.kind)
        .bind(&(limit + 1));
    let mut versions = store::read(db, page).await?;
    let has_more = versions.len() > limit && versions.pop().is_some();
    let next_before = versions.last().filter(|_| has_more).map(|version| version.seq);
    Ok(Versions { versions, current: current(core, id).await?, next_before })
}

pub async fn get(core: &Core, actor: &Actor, id: NoteId, seq: u32) -> Result<VersionContent> {
    let db = &mut core.db.reader();
    authorize(db, actor, id).await?;
    let (id, markdown) = text_of(db, id, seq).await?;
    core.compute(markdown.len(), move || VersionContent {
        id,
        seq,
        ydoc: fresh_ydoc(&markdown),
        markdown,
    })
    .await
}

/// A version with its text.
pub async fn by_id(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    version: VersionId,
) -> Result<(Version, String)> {
    let db = &mut core.db.reader();
    authorize(db, actor, id).await?;
    let found =
        store::read(db, store::select(id).then(" AND v.id = ").value(&version)).await?.pop();
    let version = found.ok_or(Code::NotFound)?;
    text_of(db, id, version.seq).await.map(|(_, text)| (version, text))
}

pub async fn save(core: &Core, actor: &Actor, id: NoteId, new: NewVersion) -> Result<SavedVersion> {
    let name = text::optional_label(new.name.as_deref(), MAX_NAME_CHARS)?;
    authorize_change(core, actor, id).await?;
    live::settle_notes(core, &[id]).await?;
    let mut writer = Writer::open(core, id).await?;
    let (view, mut tx) = (writer.read(), core.db.begin().await?);
    let head = Head::lock(&mut tx, id).await?;
    let unchanged = head.base.as_ref().filter(|_| !head.is_dirty(view.fingerprint()));
    let version_id = match unchanged {
        Some(base) => base.id,
        None => {
            let added = head.append(core, &mut tx, VersionKind::Manual, &view.text).await?;
            let saver = sql!(
                "INSERT INTO version_editors (version_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                added,
                actor.id()
            );
            saver.run(&mut tx).await.map(|_| added)?
        }
    };
    head.mark_clean(&mut tx).await?;
    let naming = sql!(
        "UPDATE versions SET kind = 'manual', name = COALESCE($2, name) WHERE id = $1 RETURNING seq",
        version_id,
        name
    );
    let seq = naming.one(&mut tx).await?;
    let version = find(&mut tx, id, seq).await?;
    writer.commit(tx).await.map(|()| SavedVersion { version, upgraded: unchanged.is_some() })
}

pub async fn name(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    seq: u32,
    request: VersionName,
) -> Result<Version> {
    let name = text::optional_label(request.name.as_deref(), MAX_NAME_CHARS)?;
    authorize_change(core, actor, id).await?;
    let db = &mut core.db.writer();
    sql!(
        "UPDATE versions SET kind = 'manual', name = $3 WHERE note_id = $1 AND seq = $2",
        id,
        seq,
        name
    )
    .run(db)
    .await?;
    find(db, id, seq).await
}

pub async fn delete(core: &Core, actor: &Actor, id: NoteId, seq: u32) -> Result<()> {
    authorize_change(core, actor, id).await?;
    let mut tx = core.db.begin().await?;
    ensure(
        Head::lock(&mut tx, id).await?.base.is_none_or(|base| base.seq != seq),
        Code::VersionIsBase,
    )?;
    let deleted =
        sql!("DELETE FROM versions WHERE note_id = $1 AND seq = $2", id, seq).run(&mut tx).await?;
    ensure(deleted > 0, Code::NotFound)?;
    tx.commit().await
}

/// An ordinary edit of the live note, so open tabs keep their cursors.
pub async fn apply(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    seq: u32,
    request: VersionApplication,
) -> Result<AppliedVersion> {
    authorize_change(core, actor, id).await?;
    live::settle_notes(core, &[id]).await?;
    live::retrying(|| async {
        let (db, mut writer) = (&mut core.db.reader(), Writer::open(core, id).await?);
        let (version, text) = text_of(db, id, seq).await?;
        ensure(version == request.version_id, Code::VersionMismatch)?;
        let is_dirty = Head::read(db, id).await?.is_dirty(writer.read().fingerprint());
        ensure(request.discard_unsaved || !is_dirty, Code::VersionUnsavedChanges)?;
        writer.stage(actor, &text).await?;

        let mut tx = core.db.begin().await?;
        let head = Head::lock(&mut tx, id).await?;
        // A move into a group clears the versions, and this one must not slip through it.
        ensure(find(&mut tx, id, seq).await?.id == version, Code::VersionMismatch)?;
        sql!("UPDATE documents SET base_id = $2 WHERE note_id = $1", id, version)
            .run(&mut tx)
            .await?;
        head.mark_clean(&mut tx).await?;
        writer.commit(tx).await?;
        Ok(AppliedVersion { current: current(core, id).await? })
    })
    .await
}

async fn authorize(conn: &mut Conn, actor: &Actor, id: NoteId) -> Result<()> {
    access::with_history(conn, actor, id).await.map(drop)
}

async fn authorize_change(core: &Core, actor: &Actor, id: NoteId) -> Result<()> {
    access::require(&mut core.db.reader(), actor, id, |may| may.edit).await?;
    core.spend(Budget::Edit, actor.id())
}

async fn current(core: &Core, id: NoteId) -> Result<CurrentVersion> {
    let view = live::read(core, id).await?;
    Ok(Head::read(&mut core.db.reader(), id).await?.describe(view.fingerprint()))
}

async fn find(conn: &mut Conn, id: NoteId, seq: u32) -> Result<Version> {
    Ok(store::read(conn, store::select(id).then(" AND v.seq = ").value(&seq))
        .await?
        .pop()
        .ok_or(Code::NotFound)?)
}

async fn text_of(conn: &mut Conn, id: NoteId, seq: u32) -> Result<(VersionId, String)> {
    let version =
        sql!("SELECT id, markdown FROM versions WHERE note_id = $1 AND seq = $2", id, seq);
    Ok(version.optional(conn).await?.ok_or(Code::NotFound)?)
}
