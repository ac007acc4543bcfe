//! Creating, renaming and moving folders, and filing notes in them.

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::folders::*;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::{Change, Filing, Note};
use knotwork_model::text;

use super::tree::Tree;
use super::visible;
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::notes::access;
use crate::rates::Budget;
use crate::{Actor, Core, Result, spaces};

pub async fn create(core: &Core, actor: &Actor, new: NewFolder) -> Result<Folder> {
    let name = text::folder_name(&new.name)?;
    let parent = new.parent_id.as_deref().map(FolderId::from_segment);
    let mut tx = core.db.begin().await?;
    let (mut tree, may_manage) = match (parent, new.space) {
        (Some(parent), None) => {
            let (tree, parent) = Tree::lock_around(&mut tx, actor, parent).await?;
            (tree, parent.permissions.manage)
        }
        (None, Some(space)) => {
            let tree = Tree::lock(&mut tx, actor, space).await?;
            (tree, spaces::rights_at(&mut tx, actor, space.group_id()).await?.edit)
        }
        _ => return Err(Code::InvalidBody.because("Give either parentId or space.").into()),
    };
    ensure(may_manage, Code::Forbidden)?;
    core.spend(Budget::Folder, actor.id())?;
    ensure(tree.ancestry(parent).count() < MAX_DEPTH, Code::FolderTooDeep)?;
    ensure(tree.count() < MAX_PER_SPACE, Code::FolderLimit)?;
    ensure(tree.child_named(parent, &name).is_none(), Code::FolderNameTaken)?;
    let id = tree.insert(core, &mut tx, parent, name).await?;
    commit(core, tx, actor, &tree, id).await
}

pub async fn change(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    change: FolderChange,
) -> Result<Folder> {
    ensure_some_change(&change)?;
    let name = change.name.as_deref().map(text::folder_name).transpose()?;
    let mut tx = core.db.begin().await?;
    let (tree, folder) = Tree::lock_around(&mut tx, actor, id).await?;
    let parent = match change.parent_id {
        Some(parent) => destination(&mut tx, actor, parent, folder.space).await?,
        None => folder.parent_id,
    };
    ensure(folder.permissions.manage, Code::Forbidden)?;
    core.spend(Budget::Folder, actor.id())?;
    if parent != folder.parent_id {
        ensure(tree.ancestry(parent).all(|above| above != id), Code::FolderCycle)?;
        let levels_below = tree.subtree(id).map(|(_, depth)| depth).max().unwrap_or(0);
        ensure(tree.ancestry(parent).count() + 1 + levels_below <= MAX_DEPTH, Code::FolderTooDeep)?;
    }
    let name = name.unwrap_or(folder.name);
    ensure(
        tree.child_named(parent, &name).is_none_or(|holder| holder == id),
        Code::FolderNameTaken,
    )?;
    sql!("UPDATE folders SET name = $2, parent_id = $3 WHERE id = $1", id, name, parent)
        .run(&mut tx)
        .await?;
    commit(core, tx, actor, &tree, id).await
}

pub async fn file_note(core: &Core, actor: &Actor, id: NoteId, filing: Filing) -> Result<Note> {
    let mut tx = core.db.begin().await?;
    let before = access::readable(&mut tx, actor, id).await?;
    let is_shared = before.note.space() == Space::Shared;
    let space = if is_shared { actor.space() } else { before.space };
    spaces::lock(&mut tx, space).await?;
    let found = access::readable(&mut tx, actor, id).await?;
    ensure(found.space == before.space, Code::TransactionLost)?;
    ensure(is_shared || found.note.permissions.edit, Code::Forbidden)?;
    let folder_id = destination(&mut tx, actor, filing.folder_id, found.note.space()).await?;
    core.spend(Budget::Folder, actor.id())?;
    let update = match is_shared {
        true => sql!(
            "UPDATE shares SET folder_id = $2 WHERE note_id = $1 AND user_id = $3",
            id,
            folder_id,
            actor.id()
        ),
        false => sql!("UPDATE notes SET folder_id = $2 WHERE id = $1", id, folder_id),
    };
    ensure(update.run(&mut tx).await? > 0, Code::NotFound)?;
    tx.commit().await?;
    core.publish([space], Change::Note { id });
    Ok(Note { folder_id, ..found.note })
}

/// A folder of `space`, or `None` for its top level.
async fn destination(
    tx: &mut Conn,
    actor: &Actor,
    id: Option<String>,
    space: Space,
) -> Result<Option<FolderId>> {
    let Some(id) = id else { return Ok(None) };
    let folder = visible(tx, actor, FolderId::from_segment(&id)).await?;
    ensure(folder.space == space, Code::FolderCrossSpace).map(|()| Some(folder.id))
}

async fn commit(
    core: &Core,
    mut tx: Conn,
    actor: &Actor,
    tree: &Tree,
    id: FolderId,
) -> Result<Folder> {
    let folder = visible(&mut tx, actor, id).await?;
    tx.commit().await?;
    core.publish([tree.space], Change::Folders);
    Ok(folder)
}
