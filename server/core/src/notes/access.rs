//! A note as one person sees it.

use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, SpaceId, UserId};
use knotwork_model::notes::{GroupName, LastEdited, Note};
use knotwork_model::permissions::{NotePermissions, Standing};

use crate::db::{Conn, Query, Row};
use crate::error::ensure;
use crate::{Actor, Result};

/// Whether the person `user`, an SQL expression, may see the note `n`. The trash aside, this
/// agrees with `standing`.
pub(crate) fn visible_to(user: &str) -> String {
    format!(
        "(n.space_id = {user} OR n.space_id IN (SELECT group_id FROM members WHERE user_id = {user})
          OR n.id IN (SELECT note_id FROM shares WHERE user_id = {user}))"
    )
}

pub(crate) struct Found {
    pub note: Note,
    pub space: SpaceId,
    pub is_trashed: bool,
    pub size_bytes: i64,
}

/// The start of a query for `read`, with the actor as `$1`. Continue it with a condition on `n`.
pub(crate) fn select(actor: &Actor) -> Query {
    select_from(actor, |query| query.then("notes n")).then("WHERE ")
}

/// As `select`, but `source` says where `n` comes from, and there is no `WHERE`.
pub(crate) fn select_from(actor: &Actor, source: impl FnOnce(Query) -> Query) -> Query {
    let columns = sql!(
        "SELECT n.id, n.space_id, n.folder_id, n.title, n.slug, n.slug_is_custom, n.prev_slug,
             n.created_at, n.updated_at, n.edited_at, n.trashed_at, editor.handle AS editor_handle,
             owner.id AS owner_id, owner.handle AS owner_handle, g.id AS group_id,
             g.name AS group_name, s.role AS share_role, s.folder_id AS share_folder_id, r.rights,
             d.size_bytes + (SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM uploads
                 WHERE note_id = n.id) AS size_bytes
         FROM ",
        actor.id(),
    );
    source(columns).then(
        " JOIN documents d ON d.note_id = n.id
         LEFT JOIN users owner ON owner.id = n.space_id
         LEFT JOIN users editor ON editor.id = n.edited_by
         LEFT JOIN user_groups g ON g.id = n.space_id
         LEFT JOIN shares s ON s.note_id = n.id AND s.user_id = $1
         LEFT JOIN members m ON m.user_id = $1 AND m.group_id = n.space_id
         LEFT JOIN roles r ON r.id = m.role_id ",
    )
}

/// Runs a query from `select`, and keeps the notes that the actor may see.
pub(crate) async fn read(conn: &mut Conn, actor: &Actor, query: Query) -> Result<Vec<Found>> {
    query.rows(conn).await?.iter().filter_map(|row| found(row, actor.id()).transpose()).collect()
}

/// Finds notes in the trash too.
pub(crate) async fn find(conn: &mut Conn, actor: &Actor, id: NoteId) -> Result<Option<Found>> {
    Ok(read(conn, actor, select(actor).then("n.id = $2").bind(&id)).await?.pop())
}

/// A note that the actor cannot see is not found, exactly like one that does not exist.
pub(crate) async fn require(
    conn: &mut Conn,
    actor: &Actor,
    id: NoteId,
    allowed: fn(NotePermissions) -> bool,
) -> Result<Found> {
    let found =
        find(conn, actor, id).await?.filter(|found| !found.is_trashed).ok_or(Code::NotFound)?;
    ensure(allowed(found.note.permissions), Code::Forbidden).map(|()| found)
}

pub(crate) async fn readable(conn: &mut Conn, actor: &Actor, id: NoteId) -> Result<Found> {
    require(conn, actor, id, |may| may.read).await
}

/// Like `require`, and the answer holds until the transaction ends: whatever moves a note or
/// changes who sees it locks its space first.
pub(crate) async fn lock(
    tx: &mut Conn,
    actor: &Actor,
    id: NoteId,
    allowed: fn(NotePermissions) -> bool,
) -> Result<Found> {
    let space = require(tx, actor, id, allowed).await?.space;
    crate::spaces::lock(tx, space).await?;
    let found = require(tx, actor, id, allowed).await?;
    ensure(found.space == space, Code::Conflict).map(|()| found)
}

fn found(row: &Row, viewer: UserId) -> Result<Option<Found>> {
    let owner_id = row.get("owner_id")?;
    let (standing, folder_column) = match (row.get("share_role")?, row.get("rights")?) {
        _ if owner_id == Some(viewer) => (Standing::Owner, "folder_id"),
        (_, Some(rights)) => (Standing::Member(rights), "folder_id"),
        (Some(role), _) => (Standing::Shared(role), "share_folder_id"),
        (None, None) => return Ok(None),
    };
    let group_id: Option<_> = row.get("group_id")?;
    let by_handle = row.get::<Option<_>>("editor_handle")?.unwrap_or_default();
    let note = Note {
        id: row.get("id")?,
        title: row.get("title")?,
        slug: row.get("slug")?,
        slug_is_custom: row.get("slug_is_custom")?,
        prev_slug: row.get("prev_slug")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        last_edited: row.get::<Option<_>>("edited_at")?.map(|at| LastEdited {
            at,
            by_handle,
            agent_label: None,
        }),
        owner_id,
        owner_handle: row.get("owner_handle")?,
        group_id,
        group: group_id.zip(row.get("group_name")?).map(|(id, name)| GroupName { id, name }),
        folder_id: row.get(folder_column)?,
        role: standing.role(),
        permissions: standing.permissions(),
        size_bytes: None,
    };
    let is_trashed = row.get::<Option<i64>>("trashed_at")?.is_some();
    Ok(Some(Found {
        note,
        space: row.get("space_id")?,
        is_trashed,
        size_bytes: row.get("size_bytes")?,
    }))
}
