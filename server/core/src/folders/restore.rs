//! Folders and threads in the trash: listing them, bringing them back, and purging them.

use std::cmp::Reverse;

use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderKind, Folders};
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::Change;
use knotwork_model::trash::{MAX_BATCH, NoteIds};

use super::delete::Watchers;
use super::tree::{self, Tree};
use crate::activity::{self, Deed};
use crate::db::Conn;
use crate::error::ensure;
use crate::notes::links;
use crate::operations::{self, Entity};
use crate::rates::Budget;
use crate::{Actor, Core, Result, trash};

/// Leaves out those that went with the folder above them.
pub async fn list(core: &Core, actor: &Actor) -> Result<Folders> {
    let trashed = super::select(actor).then(
        " AND f.trashed_at IS NOT NULL AND f.for_shared = 0
         AND NOT EXISTS (SELECT 1 FROM folders WHERE id = f.parent_id AND trashed_with = f.trashed_with)",
    );
    let mut folders: Vec<Folder> = trashed.all(&mut core.db.reader()).await?;
    folders.retain(super::is_shown);
    folders.sort_by_key(|folder| (Reverse(folder.deleted_at), folder.id));
    Ok(Folders { folders })
}

/// Brings back all that went with it. Restoring twice changes nothing.
pub async fn restore(core: &Core, actor: &Actor, id: FolderId) -> Result<Folder> {
    actor.require(Need::Delete)?;
    let mut tx = core.db.begin().await?;
    let space = super::known(&mut tx, actor, id).await?.space;
    let mut tree = Tree::lock(&mut tx, actor, space).await?;
    let folder = super::known(&mut tx, actor, id).await?;
    ensure(folder.space == space, Code::FolderNotFound)?;
    ensure(folder.permissions.delete_notes, Code::Forbidden)?;
    actor.require_writing_in(space.group_id())?;
    core.spend(Budget::Folder, actor.id())?;

    // One that a note's restoring has revived may still have things in the trash.
    let origin =
        sql!("SELECT parent_id, COALESCE(trashed_with, id) FROM folders WHERE id = $1", id);
    let (parent, batch): (Option<FolderId>, FolderId) = origin.one(&mut tx).await?;
    ensure(parent.is_none_or(|parent| tree.contains(parent)), Code::ParentDeleted)?;
    let below = tree::below(id);
    let hidden =
        sql!("SELECT id, parent_id FROM folders WHERE trashed_with = $1 AND id IN {below}", batch);
    let mut hidden: Vec<(FolderId, Option<FolderId>)> = hidden.all(&mut tx).await?;
    let had_hidden = !hidden.is_empty();
    while let Some(index) =
        hidden.iter().position(|(_, parent)| parent.is_none_or(|parent| tree.contains(parent)))
    {
        let (child, parent) = hidden.swap_remove(index);
        tree.put(&mut tx, child, parent).await?;
    }
    let (went_along, writable) =
        (format!("trashed_with = '{batch}' AND folder_id IN {below}"), actor.writes_in_note());
    let forbidden = sql!("SELECT 1 FROM notes n WHERE {went_along} AND NOT {writable}");
    ensure(!forbidden.exists(&mut tx).await?, Code::SharedPlaceWrite)?;
    let notes = sql!(
        "UPDATE notes SET trashed_at = NULL, trashed_by = NULL, trashed_with = NULL, revision = revision + 1
         WHERE {went_along} AND folder_id IN (SELECT id FROM folders WHERE space_id = $1 AND trashed_at IS NULL) RETURNING id",
        tree.space,
    );
    let notes: Vec<NoteId> = notes.all(&mut tx).await?;
    for &note in &notes {
        links::bind_to(&mut tx, note).await?;
    }
    let watchers = Watchers::of(&mut tx, tree.space, id).await?;
    match had_hidden || !notes.is_empty() {
        true => activity::record(core, &mut tx, actor, Deed::RestoredFolder { folder: id }).await?,
        false => {
            operations::prove(core, &mut tx, actor, Entity::Folder(id), serde_json::Value::Null)
                .await?
        }
    }
    let folder = super::visible(&mut tx, actor, id).await?;
    tx.commit().await?;
    watchers.tell(core).await;
    Ok(folder)
}

pub async fn purge(core: &Core, actor: &Actor, id: FolderId) -> Result<()> {
    let (db, below) = (&mut core.db.reader(), tree::below(id));
    let folder = super::known(db, actor, id).await?;
    ensure(folder.deleted_at.is_some(), Code::FolderNotFound)?;
    let notes: Vec<NoteId> =
        sql!("SELECT id FROM notes WHERE folder_id IN {below}").all(db).await?;
    for ids in notes.chunks(MAX_BATCH) {
        trash::purge(core, actor, NoteIds { ids: ids.to_vec() }).await?;
    }
    let mut tx = core.db.begin().await?;
    let space = Tree::lock(&mut tx, actor, folder.space).await?.space;
    let emptied = sql!(
        "DELETE FROM folders WHERE trashed_at IS NOT NULL AND id IN {below}
         AND NOT EXISTS (SELECT 1 FROM notes WHERE folder_id IN {below})"
    );
    emptied.run(&mut tx).await?;
    tx.commit().await?;
    core.publish([space], Change::Folders);
    Ok(())
}

/// Where a note from this folder is restored to: the folder itself, or else the path that it had,
/// joining folders of the same name and reviving the others.
pub(crate) async fn revive_path(
    core: &Core,
    tx: &mut Conn,
    tree: &mut Tree,
    id: FolderId,
) -> Result<Option<FolderId>> {
    let mut hidden = Vec::new();
    let mut next = Some(id);
    while let Some(id) = next.filter(|&id| !tree.contains(id)) {
        let row = sql!("SELECT parent_id, kind, deleted_path FROM folders WHERE id = $1", id);
        let (parent, kind, path): (_, FolderKind, Vec<String>) = row.one(tx).await?;
        hidden.push((id, kind, path));
        next = parent;
    }
    let Some((.., path)) = hidden.first() else { return Ok(Some(id)) };
    let mut parent = None;
    for (depth, name) in path.iter().enumerate() {
        let own = hidden.get(path.len() - 1 - depth).filter(|(.., path)| path.last() == Some(name));
        let is_thread = own.is_some_and(|(_, kind, _)| *kind == FolderKind::Thread);
        parent = Some(match (tree.child_named(parent, name).filter(|_| !is_thread), own) {
            (Some(namesake), _) => namesake,
            (None, Some((id, ..))) => tree.put(tx, *id, parent).await.map(|()| *id)?,
            (None, None) => tree.insert(core, tx, parent, name.clone(), FolderKind::Folder).await?,
        });
    }
    Ok(parent)
}
