//! Deleting a folder with all that it holds.

use knotwork_model::error::Code;
use knotwork_model::folders::{DeletedFolder, FolderDeletion, Space};
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::Change;

use super::tree::{self, Tree};
use crate::error::ensure;
use crate::live::{self, Seats};
use crate::rates::Budget;
use crate::{Actor, Core, Result};

pub async fn delete(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    deletion: FolderDeletion,
) -> Result<DeletedFolder> {
    let mut tx = core.db.begin().await?;
    let (tree, folder) = Tree::lock_around(&mut tx, actor, id).await?;
    ensure(folder.permissions.manage, Code::Forbidden)?;
    let mut folders: Vec<_> = tree.subtree(id).map(|(id, _)| id).collect();
    folders.sort_unstable();
    let is_shared = folder.space == Space::Shared;

    // A refusal rolls this back.
    let emptying = match is_shared {
        true => sql!("UPDATE shares SET folder_id = NULL WHERE folder_id IN ").list(&folders).then(" RETURNING note_id"),
        false => sql!("UPDATE notes SET trashed_at = $1, trashed_by = $2 WHERE trashed_at IS NULL AND folder_id IN ", core.now(), actor.id())
            .list(&folders)
            .then(" RETURNING id"),
    };
    let mut notes: Vec<NoteId> = emptying.all(&mut tx).await?;
    let is_empty = notes.is_empty() && folders.len() == 1;
    ensure(is_empty || deletion.only_if_empty != Some(true), Code::FolderNotEmpty)?;
    ensure(notes.is_empty() || folder.permissions.delete_notes, Code::FolderDeleteBlocked)?;
    core.spend(Budget::Folder, actor.id())?;

    let sharees = sql!(
        "SELECT DISTINCT s.user_id FROM shares s JOIN notes n ON n.id = s.note_id WHERE n.folder_id IN "
    );
    let sharees = sharees.list(&folders).all(&mut tx).await?;
    for &folder in &folders {
        let path = tree::encode_path(&tree.path(folder));
        sql!("UPDATE folders SET deleted_path = $2 WHERE id = $1", folder, path)
            .run(&mut tx)
            .await?;
    }
    tree::forget_unused(&mut tx, Some(tree.space)).await?;
    tx.commit().await?;

    notes.retain(|_| !is_shared);
    notes.sort_unstable();
    live::recheck(core, Seats::In(&notes)).await;
    core.publish([vec![tree.space], sharees].concat(), Change::Everything);
    Ok(DeletedFolder { trashed_note_ids: notes, deleted_folder_ids: folders })
}
