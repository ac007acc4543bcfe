//! Renaming and moving folders and threads, and a thread's status, description and archiving.

use knotwork_model::error::Code;
use knotwork_model::folders::*;
use knotwork_model::grants::Need;
use knotwork_model::id::FolderId;
use knotwork_model::notes::Change;
use knotwork_model::text;
use knotwork_model::threads::{MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS, ThreadChange};
use serde::{Deserialize, Serialize};

use super::tree::Tree;
use super::visible;
use crate::activity::{self, Deed};
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::live::{self, Seats};
use crate::rates::Budget;
use crate::threads::{requests, statuses};
use crate::{Actor, Core, Result};

/// All that can change about a folder or thread. This is a stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub name: String,
    pub parent: Option<FolderId>,
    pub status: Option<String>,
    pub description: String,
    pub archived: bool,
}

pub async fn folder(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    change: FolderChange,
) -> Result<Folder> {
    let change =
        ThreadChange { title: change.name, parent_id: change.parent_id, ..ThreadChange::default() };
    apply(core, actor, id, change, FolderKind::Folder).await
}

pub async fn thread(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    change: ThreadChange,
) -> Result<Folder> {
    apply(core, actor, id, change, FolderKind::Thread).await
}

/// `asked_as` is what the caller takes it for. A thread can be asked for as a folder.
async fn apply(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    change: ThreadChange,
    asked_as: FolderKind,
) -> Result<Folder> {
    ensure_some_change(&change)?;
    actor.require(Need::Organize)?;
    let db = &mut core.db.reader();
    let seen = visible(db, actor, id).await;
    let kind = seen.as_ref().map_or(asked_as, |folder| folder.kind);
    let name = change.title.as_deref().map(|name| checked_name(kind, name)).transpose()?;
    let is_short = change
        .description
        .as_ref()
        .is_none_or(|text| text.chars().count() <= MAX_DESCRIPTION_CHARS);
    ensure(is_short, Code::InvalidBody.because("A description can have 500 characters at most."))?;
    let space = seen?.space;
    ensure(asked_as == FolderKind::Folder || kind == asked_as, Code::FolderNotFound)?;
    let parent = match change.parent_id {
        Some(parent) => {
            Some(super::destination(db, actor, parent, space).await?.map(|parent| parent.id))
        }
        None => None,
    };
    let status = match &change.status {
        Some(status) => Some(statuses::id_of(db, actor, space, status).await?),
        None => None,
    };
    let wanted = |now: Settings| {
        Ok(Settings {
            name: name.unwrap_or(now.name),
            parent: parent.unwrap_or(now.parent),
            status: status.or(now.status),
            description: change.description.unwrap_or(now.description),
            archived: change.archived.unwrap_or(now.archived),
        })
    };
    set(core, actor, id, wanted).await
}

/// Changes the settings as they are under the space's lock.
pub(crate) async fn set(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    wanted: impl FnOnce(Settings) -> Result<Settings>,
) -> Result<Folder> {
    let mut tx = core.db.begin().await?;
    let (mut tree, folder) = Tree::lock_around(&mut tx, actor, id).await?;
    ensure(folder.permissions.manage, Code::Forbidden)?;
    actor.require_writing_in(folder.space.group_id())?;
    core.spend(Budget::Folder, actor.id())?;
    let from = Settings {
        name: folder.name.clone(),
        parent: tree.parent(id),
        status: folder.thread.as_ref().and_then(|thread| thread.status_id.clone()),
        description: folder
            .thread
            .as_ref()
            .map(|thread| thread.description.clone())
            .unwrap_or_default(),
        archived: folder.is_archived(),
    };
    let to = wanted(from.clone())?;
    tree.reveal(&mut tx, to.parent).await?;
    let (is_moved, is_locking) = (to.parent != from.parent, to.archived != from.archived);
    ensure(from == to || !from.archived || is_locking, Code::ThreadArchived)?;
    ensure(
        !folder.is_inbox() || !is_moved && !is_locking,
        Code::Forbidden.because("The Inbox stays where it is."),
    )?;
    if is_moved {
        check_move(&mut tx, actor, &tree, &folder, to.parent).await?;
    }
    if is_moved || is_locking && to.archived {
        requests::ensure_closed_below(&mut tx, id).await?;
    }
    let is_free = folder.kind == FolderKind::Thread
        || tree.child_named(to.parent, &to.name).is_none_or(|holder| holder == id);
    ensure(is_free, Code::FolderNameTaken)?;
    let update = sql!(
        "UPDATE folders SET name = $2, parent_id = $3, status_id = $4, description = $5, revision = revision + $6,
             archived_at = $7 WHERE id = $1",
        id,
        to.name,
        to.parent,
        to.status,
        to.description,
        from != to,
        to.archived.then(|| folder.thread.and_then(|thread| thread.archived_at).unwrap_or(core.now())),
    );
    update.run(&mut tx).await?;
    let folder =
        commit(core, tx, actor, &tree, id, Deed::ChangedFolder { folder: id, from, to }).await?;
    if is_locking {
        let notes = sql!("SELECT id FROM notes WHERE folder_id = $1", id)
            .all(&mut core.db.reader())
            .await?;
        live::recheck(core, Seats::In(&notes)).await;
        core.publish([tree.space], Change::Everything);
    }
    Ok(folder)
}

async fn check_move(
    tx: &mut Conn,
    actor: &Actor,
    tree: &Tree,
    folder: &Folder,
    parent: Option<FolderId>,
) -> Result<()> {
    if let Some(parent) = parent {
        let parent = visible(tx, actor, parent).await?;
        ensure(parent.space == folder.space, Code::FolderCrossSpace)?;
        super::ensure_holds_folders(&parent)?;
    }
    ensure(tree.ancestry(parent).all(|above| above != folder.id), Code::FolderCycle)?;
    tree.ensure_no_exclusion(actor, folder.id)?;
    ensure(
        folder.kind == FolderKind::Thread
            || tree.ancestry(parent).count() + tree.height(folder.id) <= MAX_DEPTH,
        Code::FolderTooDeep,
    )
}

pub(super) fn checked_name(kind: FolderKind, name: &str) -> Result<String> {
    Ok(match kind {
        FolderKind::Folder => text::folder_name(name)?,
        FolderKind::Thread => text::line(name, MAX_TITLE_CHARS, "A thread's title")?,
    })
}

pub(super) async fn commit(
    core: &Core,
    mut tx: Conn,
    actor: &Actor,
    tree: &Tree,
    id: FolderId,
    deed: Deed,
) -> Result<Folder> {
    let folder = visible(&mut tx, actor, id).await?;
    activity::record(core, &mut tx, actor, deed).await?;
    tx.commit().await?;
    core.publish([tree.space], Change::Folders);
    Ok(folder)
}
