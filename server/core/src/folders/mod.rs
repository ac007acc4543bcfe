//! Folders in a person's notes, in what is shared with them, and in groups.

pub mod change;
pub mod create;
pub mod delete;
mod hand_over;
pub mod page;
pub mod restore;
pub(crate) mod tree;

use std::collections::HashMap;

pub(crate) use hand_over::hand_over;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderKind, Folders, Space};
use knotwork_model::id::FolderId;
use knotwork_model::permissions::{ShareRole, Standing};
use knotwork_model::text;
use knotwork_model::threads::Thread;
use knotwork_model::time::Timestamp;

use crate::db::{Conn, FromRow, Query, Row};
use crate::error::ensure;
use crate::{Actor, Core, Result, spaces};

/// Threads too.
pub async fn list(core: &Core, actor: &Actor) -> Result<Folders> {
    let mut folders: Vec<Folder> =
        select(actor).then(" AND f.trashed_at IS NULL").all(&mut core.db.reader()).await?;
    folders.sort_by_cached_key(|folder| {
        (folder.space, folder.parent_id, text::name_key(&folder.name), folder.id)
    });
    Ok(Folders { folders })
}

/// A folder or thread, perhaps in the trash.
pub async fn get(core: &Core, actor: &Actor, id: FolderId) -> Result<Folder> {
    known(&mut core.db.reader(), actor, id).await
}

/// A folder and all that the actor reaches below it, deleted or not.
pub async fn below(core: &Core, actor: &Actor, id: FolderId) -> Result<Vec<Folder>> {
    let db = &mut core.db.reader();
    known(db, actor, id).await?;
    select(actor).then(" AND f.id IN ").then(&tree::below(id)).all(db).await
}

/// These folders and all above them, as far up as the actor reaches.
pub async fn with_ancestors(
    core: &Core,
    actor: &Actor,
    ids: impl IntoIterator<Item = FolderId>,
) -> Result<HashMap<FolderId, Folder>> {
    let mut folders = lines(core, actor, ids).await?;
    folders.retain(|_, folder| folder.deleted_at.is_none());
    Ok(folders)
}

/// The names from the top down to a folder, as far up as the actor reaches.
pub async fn path(core: &Core, actor: &Actor, id: FolderId) -> Result<Vec<String>> {
    let folders = lines(core, actor, [id]).await?;
    let line = std::iter::successors(folders.get(&id), |folder| folders.get(&folder.parent_id?));
    let mut names = Vec::from_iter(line.map(|folder| folder.name.clone()));
    names.reverse();
    Ok(names)
}

async fn lines(
    core: &Core,
    actor: &Actor,
    ids: impl IntoIterator<Item = FolderId>,
) -> Result<HashMap<FolderId, Folder>> {
    let lines = tree::above(select(actor).then(" AND f.id IN "), ids);
    let folders: Vec<Folder> = lines.all(&mut core.db.reader()).await?;
    Ok(folders.into_iter().filter(is_shown).map(|folder| (folder.id, folder)).collect())
}

/// Finds one in the trash too, for those who may restore it.
pub(crate) async fn find(conn: &mut Conn, actor: &Actor, id: FolderId) -> Result<Option<Folder>> {
    let folder: Option<Folder> =
        select(actor).then(" AND f.id = ").value(&id).optional(conn).await?;
    Ok(folder.filter(is_shown))
}

fn is_shown(folder: &Folder) -> bool {
    folder.deleted_at.is_none() || folder.permissions.delete_notes
}

pub(crate) async fn known(conn: &mut Conn, actor: &Actor, id: FolderId) -> Result<Folder> {
    Ok(find(conn, actor, id).await?.ok_or(Code::FolderNotFound)?)
}

/// A folder that the actor cannot see is not found, exactly like one that does not exist.
pub(crate) async fn visible(conn: &mut Conn, actor: &Actor, id: FolderId) -> Result<Folder> {
    let folder = known(conn, actor, id).await?;
    ensure(folder.deleted_at.is_none(), Code::FolderNotFound).map(|()| folder)
}

/// A folder of `space` to move something into, or `None` for its top level.
pub(crate) async fn destination(
    tx: &mut Conn,
    actor: &Actor,
    id: Option<String>,
    space: Space,
) -> Result<Option<Folder>> {
    let Some(id) = id else {
        return spaces::rights_at_top(tx, actor, space.group_id()).await.map(|_| None);
    };
    let folder = visible(tx, actor, FolderId::from_segment(&id)).await?;
    ensure(folder.space == space, Code::FolderCrossSpace).map(|()| Some(folder))
}

pub(crate) fn ensure_holds_folders(parent: &Folder) -> Result<()> {
    ensure(
        parent.kind == FolderKind::Folder,
        Code::InvalidBody.because("A thread holds only notes."),
    )
}

pub(crate) fn select(actor: &Actor) -> Query {
    Query::new(reached_by(actor)).bind(&actor.id())
}

/// With the actor as `$1`. A parent that a connection does not reach reads as none.
fn reached_by(actor: &Actor) -> String {
    let (reached, parent_reached) =
        (actor.reaches_folder("f.id"), actor.reaches_folder("f.parent_id"));
    format!(
        "SELECT f.id, f.name, CASE WHEN {parent_reached} THEN f.parent_id END AS parent_id, f.for_shared,
             f.created_at, f.kind, f.revision, f.is_inbox, f.status_id, f.description, f.archived_at,
             f.trashed_at, m.group_id, r.rights,
             CASE WHEN f.kind = 'thread' THEN (SELECT touched_at FROM notes
                 WHERE folder_id = f.id AND trashed_at IS NULL ORDER BY touched_at DESC LIMIT 1) END AS touched_at
         FROM folders f LEFT JOIN members m ON m.user_id = $1 AND m.group_id = f.space_id
         LEFT JOIN roles r ON r.id = m.role_id
         WHERE f.space_id IN (SELECT $1 UNION ALL SELECT group_id FROM members WHERE user_id = $1) AND {reached}"
    )
}

impl FromRow for Folder {
    fn from_row(row: &Row) -> Result<Self> {
        let (space, standing) = match row.get("group_id")? {
            Some(group_id) => (Space::Group { group_id }, Standing::Member(row.get("rights")?)),
            None if row.get("for_shared")? => (Space::Shared, Standing::Shared(ShareRole::Viewer)),
            None => (Space::Personal, Standing::Owner),
        };
        let (kind, created_at) = (row.get("kind")?, row.get("created_at")?);
        let thread = match kind {
            FolderKind::Folder => None,
            FolderKind::Thread => Some(Thread {
                is_inbox: row.get("is_inbox")?,
                status_id: row.get("status_id")?,
                description: row.get("description")?,
                archived_at: row.get("archived_at")?,
                last_activity_at: row
                    .get::<Option<Timestamp>>("touched_at")?
                    .unwrap_or_default()
                    .max(created_at),
            }),
        };
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            parent_id: row.get("parent_id")?,
            space,
            created_at,
            permissions: standing.folder_permissions(),
            kind,
            revision: row.get("revision")?,
            thread,
            deleted_at: row.get("trashed_at")?,
        })
    }
}
