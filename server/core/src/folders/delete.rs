//! Moving a folder or thread to the trash, with all that it holds or without.

use knotwork_model::error::Code;
use knotwork_model::folders::{DeletedFolder, Folder, FolderDeletion, FolderKind, Space};
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, NoteId, SpaceId};
use knotwork_model::notes::Change;

use super::tree::{self, Tree};
use crate::activity::{self, Deed};
use crate::db::Conn;
use crate::error::ensure;
use crate::live::{self, Seats};
use crate::operations::{self, Entity};
use crate::rates::Budget;
use crate::threads::requests;
use crate::{Actor, Core, Result, spaces};

/// What lies below a folder, as far as the actor reaches.
pub struct Census {
    pub folder: Folder,
    pub threads: usize,
    pub folders: usize,
}

pub async fn census(core: &Core, actor: &Actor, id: FolderId) -> Result<Census> {
    let (folder, mut held) =
        (super::get(core, actor, id).await?, super::below(core, actor, id).await?);
    held.retain(|other| other.id != id && other.deleted_at.is_none());
    let threads = held.iter().filter(|folder| folder.kind == FolderKind::Thread).count();
    Ok(Census { folder, threads, folders: held.len() - threads })
}

pub async fn delete(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    deletion: FolderDeletion,
) -> Result<DeletedFolder> {
    let (mut tx, tree, folder) = begin(core, actor, id).await?;
    let mut folders: Vec<_> = tree.subtree(id).map(|(id, _)| id).collect();
    folders.sort_unstable();
    let (is_shared, below) = (folder.space == Space::Shared, tree::below(id));

    // A refusal rolls this back.
    let emptying = match is_shared {
        true => sql!("UPDATE shares SET folder_id = NULL WHERE folder_id IN {below} RETURNING note_id"),
        false => sql!(
            "UPDATE notes SET trashed_at = $1, trashed_by = $2, trashed_with = $3, revision = revision + 1
             WHERE trashed_at IS NULL AND folder_id IN {below} RETURNING id",
            core.now(),
            actor.id(),
            id,
        ),
    };
    let mut notes: Vec<NoteId> = emptying.all(&mut tx).await?;
    let is_empty = notes.is_empty() && folders.len() == 1;
    ensure(is_empty || deletion.only_if_empty != Some(true), Code::FolderNotEmpty)?;
    ensure(notes.is_empty() || folder.permissions.delete_notes, Code::FolderDeleteBlocked)?;
    let writable = actor.writes_in_note();
    let forbidden = sql!(
        "SELECT 1 FROM notes n WHERE n.trashed_with = $1 AND n.folder_id IN {below} AND NOT {writable}",
        id
    );
    ensure(!forbidden.exists(&mut tx).await?, Code::SharedPlaceWrite)?;
    core.spend(Budget::Folder, actor.id())?;

    let watchers = Watchers::of(&mut tx, tree.space, id).await?;
    for &folder in &folders {
        hide(core, &mut tx, &tree, folder, id).await?;
    }
    activity::record(core, &mut tx, actor, Deed::TrashedFolder { folder: id }).await?;
    tx.commit().await?;

    notes.retain(|_| !is_shared);
    notes.sort_unstable();
    live::recheck(core, Seats::In(&notes)).await;
    watchers.tell(core).await;
    Ok(DeletedFolder { trashed_note_ids: notes, deleted_folder_ids: folders })
}

/// As `delete`, but one that is already in the trash stays there.
pub async fn trash(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    deletion: FolderDeletion,
) -> Result<()> {
    actor.require(Need::Delete)?;
    match super::known(&mut core.db.reader(), actor, id).await?.deleted_at {
        Some(_) => operations::prove_unchanged(core, actor, Entity::Folder(id)).await,
        None => delete(core, actor, id, deletion).await.map(drop),
    }
}

/// Trashes only the folder, and moves what it held up to its parent.
pub async fn dissolve(core: &Core, actor: &Actor, id: FolderId) -> Result<()> {
    let (mut tx, mut tree, folder) = begin(core, actor, id).await?;
    ensure(folder.kind == FolderKind::Folder, Code::FolderNotFound)?;
    let into = tree.parent(id);
    // Otherwise what it held would go beyond the connection's reach.
    match into {
        Some(parent) => super::visible(&mut tx, actor, parent).await.map(drop)?,
        None => spaces::rights_at_top(&mut tx, actor, folder.space.group_id()).await.map(drop)?,
    }
    core.spend(Budget::Folder, actor.id())?;
    let lifted = match folder.space {
        Space::Shared => sql!(
            "UPDATE shares SET folder_id = $2 WHERE folder_id = $1 RETURNING note_id",
            id,
            into
        ),
        _ => sql!(
            "UPDATE notes SET folder_id = $2, revision = revision + 1 WHERE folder_id = $1 AND trashed_at IS NULL RETURNING id",
            id,
            into,
        ),
    };
    let notes = lifted.all(&mut tx).await?;
    let folders: Vec<_> = tree
        .subtree(id)
        .map(|(child, _)| child)
        .filter(|&child| tree.parent(child) == Some(id))
        .collect();
    hide(core, &mut tx, &tree, id, id).await?;
    tree = Tree::lock(&mut tx, actor, folder.space).await?;
    for &child in &folders {
        tree.put(&mut tx, child, into).await?;
    }
    activity::record(core, &mut tx, actor, Deed::Dissolved { folder: id, into, notes, folders })
        .await?;
    tx.commit().await?;
    core.publish([tree.space], Change::Everything);
    Ok(())
}

async fn begin(core: &Core, actor: &Actor, id: FolderId) -> Result<(Conn, Tree, Folder)> {
    actor.require(Need::Delete)?;
    let mut tx = core.db.begin().await?;
    let (tree, folder) = Tree::lock_around(&mut tx, actor, id).await?;
    ensure(folder.permissions.manage, Code::Forbidden)?;
    ensure(!folder.is_inbox(), Code::Forbidden.because("The Inbox cannot be deleted."))?;
    actor.require_writing_in(folder.space.group_id())?;
    tree.ensure_no_exclusion(actor, id)?;
    requests::ensure_closed_below(&mut tx, id).await?;
    Ok((tx, tree, folder))
}

async fn hide(core: &Core, tx: &mut Conn, tree: &Tree, id: FolderId, with: FolderId) -> Result<()> {
    let update = sql!(
        "UPDATE folders SET deleted_path = $2, trashed_at = $3, trashed_with = $4, revision = revision + 1 WHERE id = $1",
        id,
        tree.path(id),
        core.now(),
        with,
    );
    update.run(tx).await.map(drop)
}

/// Whose tabs show that a folder's notes have gone to the trash, or come back.
pub(super) struct Watchers {
    spaces: Vec<SpaceId>,
    /// The notes with links to them.
    linking: Vec<NoteId>,
}

impl Watchers {
    pub async fn of(tx: &mut Conn, space: SpaceId, folder: FolderId) -> Result<Self> {
        let notes = format!("(SELECT id FROM notes WHERE folder_id IN {})", tree::below(folder));
        let sharees = sql!("SELECT DISTINCT user_id FROM shares WHERE note_id IN {notes}");
        let linking =
            sql!("SELECT DISTINCT note_id FROM links WHERE in_text = 1 AND target_id IN {notes}");
        Ok(Self {
            spaces: [vec![space], sharees.all(tx).await?].concat(),
            linking: linking.all(tx).await?,
        })
    }

    pub async fn tell(self, core: &Core) {
        core.publish(self.spaces, Change::Everything);
        live::announce_links(core, &self.linking).await;
    }
}
