//! A note as one person sees it.

use knotwork_model::error::Code;
use knotwork_model::folders::FolderKind;
use knotwork_model::id::{ConnectionId, NoteId, RequestId, SpaceId};
use knotwork_model::notes::{GroupName, LastEdited, Note};
use knotwork_model::permissions::{NotePermissions, Standing};
use knotwork_model::threads::RequestPart;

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
    /// What the person's role allows, before locks and the grant.
    pub own: NotePermissions,
    granted: NotePermissions,
    is_writable_place: bool,
    is_archived: bool,
    pub is_in_thread: bool,
    pub request_id: Option<RequestId>,
}

impl Found {
    /// Refuses by the person's role first, then by the grant, then by the note's locks.
    pub fn require(&self, allowed: fn(NotePermissions) -> bool) -> Result<()> {
        self.require_granted(allowed)?;
        let lock = if self.is_archived { Code::ThreadArchived } else { Code::RequestNoteLocked };
        ensure(allowed(self.note.permissions), lock)
    }

    /// For moving and marking, which a request's locked notes allow too.
    pub fn require_arranging(&self) -> Result<()> {
        self.require_granted(|may| may.edit)?;
        ensure(!self.is_archived, Code::ThreadArchived)
    }

    pub fn require_granted(&self, allowed: fn(NotePermissions) -> bool) -> Result<()> {
        ensure(allowed(self.own), Code::Forbidden)?;
        let (is_reading, is_editing) =
            (allowed(READ_ONLY), allowed(NotePermissions { edit: true, ..READ_ONLY }));
        let refusal = match () {
            () if is_reading => Code::ReadNotAllowed,
            () if is_editing || !self.granted.edit => Code::EditNotAllowed,
            () => Code::OrganizeNotAllowed,
        };
        ensure(allowed(self.granted), refusal)?;
        ensure(is_reading || self.is_writable_place, Code::SharedPlaceWrite)
    }
}

const READ_ONLY: NotePermissions = NotePermissions {
    read: true,
    edit: false,
    delete: false,
    manage_shares: false,
    manage_public_link: false,
    change_slug: false,
    move_to_group: false,
};

/// The start of a query for `read`, with the actor as `$1`. Continue it with a condition on `n`.
pub(crate) fn select(actor: &Actor) -> Query {
    select_from(actor, |query| query.then("notes n")).then("WHERE ")
}

/// As `select`, but `source` says where `n` comes from, and there is no `WHERE`.
pub(crate) fn select_from(actor: &Actor, source: impl FnOnce(Query) -> Query) -> Query {
    let (reached, writable) = (actor.reaches_note(), actor.writes_in_note());
    let columns = sql!(
        "SELECT n.id, n.space_id, n.folder_id, n.title, n.slug, n.slug_is_custom, n.prev_slug,
             n.created_at, n.updated_at, n.edited_at, n.trashed_at, editor.handle AS editor_handle,
             owner.id AS owner_id, owner.handle AS owner_handle, g.id AS group_id,
             g.name AS group_name, s.role AS share_role, s.folder_id AS share_folder_id, r.rights,
             n.untitled, n.pinned_at, n.done_at, n.revision, n.edited_label, n.added_by, n.request_id,
             n.request_part, f.kind AS folder_kind, f.archived_at,
             CAST(CASE WHEN {reached} THEN 1 ELSE 0 END AS BIGINT) AS is_reached,
             CAST(CASE WHEN {writable} THEN 1 ELSE 0 END AS BIGINT) AS is_writable_place,
             d.size_bytes + (SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM uploads
                 WHERE note_id = n.id) AS size_bytes
         FROM ",
        actor.id(),
    );
    source(columns).then(
        " JOIN documents d ON d.note_id = n.id
         LEFT JOIN folders f ON f.id = n.folder_id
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
    let mut notes = Vec::new();
    query.each(conn, &mut |row| found(&row, actor).map(|found| notes.extend(found))).await?;
    Ok(notes)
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
    found.require(allowed).map(|()| found)
}

pub(crate) async fn readable(conn: &mut Conn, actor: &Actor, id: NoteId) -> Result<Found> {
    require(conn, actor, id, |may| may.read).await
}

/// Versions and diffs show deleted text, so they need a person who may edit the note. A lock or a
/// connection that only reads is no obstacle.
pub(crate) async fn with_history(conn: &mut Conn, actor: &Actor, id: NoteId) -> Result<Found> {
    let found = readable(conn, actor, id).await?;
    ensure(found.own.edit, Code::Forbidden).map(|()| found)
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

fn found(row: &Row, actor: &Actor) -> Result<Option<Found>> {
    let owner_id = row.get("owner_id")?;
    let (standing, folder_column) = match (row.get("share_role")?, row.get("rights")?) {
        _ if !row.get::<bool>("is_reached")? => return Ok(None),
        _ if owner_id == Some(actor.id()) => (Standing::Owner, "folder_id"),
        (_, Some(rights)) => (Standing::Member(rights), "folder_id"),
        (Some(role), _) => (Standing::Shared(role), "share_folder_id"),
        (None, None) => return Ok(None),
    };
    let group_id: Option<_> = row.get("group_id")?;
    let by_handle = row.get::<Option<_>>("editor_handle")?.unwrap_or_default();
    let is_archived = row.get::<Option<i64>>("archived_at")?.is_some();
    let is_locked =
        matches!(row.get("request_part")?, Some(RequestPart::Question | RequestPart::Result));
    let (own, agent_label) = (standing.permissions(), row.get("edited_label")?);
    let is_added = row.get::<Option<ConnectionId>>("added_by")? == actor.connection_id();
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
            agent_label,
        }),
        owner_id,
        owner_handle: row.get("owner_handle")?,
        group_id,
        group: group_id.zip(row.get("group_name")?).map(|(id, name)| GroupName { id, name }),
        folder_id: row.get(folder_column)?,
        role: standing.role(),
        permissions: own.locked(is_archived, is_locked),
        untitled: row.get("untitled")?,
        pinned_at: row.get("pinned_at")?,
        done_at: row.get("done_at")?,
        revision: row.get("revision")?,
        size_bytes: None,
    };
    let is_trashed = row.get::<Option<i64>>("trashed_at")?.is_some();
    Ok(Some(Found {
        note,
        space: row.get("space_id")?,
        is_trashed,
        size_bytes: row.get("size_bytes")?,
        own,
        granted: actor.grant().map_or(own, |grant| grant.on_note(own, is_added)),
        is_writable_place: row.get("is_writable_place")?,
        is_archived,
        is_in_thread: folder_column == "folder_id"
            && row.get::<Option<_>>("folder_kind")? == Some(FolderKind::Thread),
        request_id: row.get("request_id")?,
    }))
}
