//! Creating folders and threads.

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::folders::*;
use knotwork_model::grants::Need;
use knotwork_model::id::FolderId;
use knotwork_model::threads::NewThread;

use super::change::{checked_name, commit};
use super::tree::Tree;
use crate::activity::Deed;
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Actor, Core, Result, spaces};

pub async fn folder(core: &Core, actor: &Actor, new: NewFolder) -> Result<Folder> {
    actor.require(Need::Organize)?;
    create(core, actor, new, FolderKind::Folder).await
}

pub async fn thread(
    core: &Core,
    actor: &Actor,
    NewThread { title, parent_id, space }: NewThread,
) -> Result<Folder> {
    actor.require(Need::Add)?;
    create(core, actor, NewFolder { name: title, parent_id, space }, FolderKind::Thread).await
}

async fn create(core: &Core, actor: &Actor, new: NewFolder, kind: FolderKind) -> Result<Folder> {
    let name = checked_name(kind, &new.name)?;
    let parent = new.parent_id.as_deref().map(FolderId::from_segment);
    let mut tx = core.db.begin().await?;
    let (mut tree, space, may_manage) = match (parent, new.space) {
        (Some(parent), None) => {
            let (tree, parent) = Tree::lock_around(&mut tx, actor, parent).await?;
            super::ensure_holds_folders(&parent)?;
            (tree, parent.space, parent.permissions.manage)
        }
        (None, Some(space)) => {
            let mut tree = Tree::lock_bare(&mut tx, actor, space).await?;
            tree.reveal(&mut tx, None).await?;
            (tree, space, spaces::rights_at_top(&mut tx, actor, space.group_id()).await?.edit)
        }
        _ => return Err(Code::InvalidBody.because("Give either parentId or space.").into()),
    };
    ensure(may_manage, Code::Forbidden)?;
    actor.require_writing_in(space.group_id())?;
    core.spend(Budget::Folder, actor.id())?;
    if kind == FolderKind::Thread {
        ensure(
            space != Space::Shared,
            Code::FolderCrossSpace.because("Notes shared with you cannot hold a thread."),
        )?;
    } else {
        ensure(tree.ancestry(parent).count() < MAX_DEPTH, Code::FolderTooDeep)?;
        ensure(tree.count(&mut tx).await? < MAX_PER_SPACE, Code::FolderLimit)?;
        ensure(tree.child_named(parent, &name).is_none(), Code::FolderNameTaken)?;
    }
    let id = tree.insert(core, &mut tx, parent, name, kind).await?;
    commit(core, tx, actor, &tree, id, Deed::CreatedFolder { folder: id }).await
}
