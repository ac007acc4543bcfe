//! Deleting a group, with its notes or after handing them to one of its Admins.

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::folders::FolderKind;
use knotwork_model::groups::GroupDeletion;
use knotwork_model::id::{FolderId, GroupId, SpaceId, UserId};
use knotwork_model::text;

use super::{commit, lock, members};
use crate::db::Conn;
use crate::error::ensure;
use crate::folders::tree::{self, Tree};
use crate::notes::transfer::{self, Moved};
use crate::{Actor, Core, Result, live, spaces};

/// `language` is the request's `Accept-Language`.
pub async fn delete(
    core: &Core,
    actor: &Actor,
    id: GroupId,
    deletion: GroupDeletion,
    language: &str,
) -> Result<()> {
    // As in a move: text that typing has just deleted must not become a version afterwards.
    let notes =
        sql!("SELECT id FROM notes WHERE space_id = $1", id).all(&mut core.db.reader()).await?;
    live::settle_notes(core, &notes).await?;
    let (mut tx, group) = lock(core, actor, id, |group| group.can_manage_group).await?;
    let members = members::all(&mut tx, id).await?;
    match deletion {
        GroupDeletion::Delete {} => {
            _ = sql!("DELETE FROM notes WHERE space_id = $1", id).run(&mut tx).await?
        }
        GroupDeletion::Transfer { transfer_to } => {
            let heir = UserId::from_segment(&transfer_to);
            ensure(
                members.iter().any(|member| member.user_id == heir && members::is_admin(member)),
                Code::NotAdmin,
            )?;
            spaces::lock(&mut tx, heir).await?;
            hand_over_folders(core, &mut tx, id.into(), &group.name, heir.into(), language).await?;
            transfer::move_notes(core, &mut tx, actor, Moved::All(id.into()), heir.into()).await?;
        }
    }
    sql!("DELETE FROM spaces WHERE id = $1", id).run(&mut tx).await?;
    commit(core, tx, &members.iter().map(|member| member.user_id).collect::<Vec<_>>()).await
}

/// If the space has folders, puts them and its loose notes in a new folder of the heir's.
pub(crate) async fn hand_over_folders(
    core: &Core,
    tx: &mut Conn,
    from: SpaceId,
    from_name: &str,
    heir: SpaceId,
    language: &str,
) -> Result<()> {
    tree::forget_unused(tx, Some(from), core.now()).await?;
    let folders =
        sql!("SELECT id, deleted_path FROM folders WHERE space_id = $1 AND for_shared = 0", from);
    let folders: Vec<(FolderId, Option<Vec<String>>)> = folders.all(tx).await?;
    if folders.is_empty() {
        return Ok(());
    }
    let mut tree = Tree::load(tx, heir, false).await?;
    let fallback = if language.starts_with("zh") { "群組" } else { "Group" };
    let name = tree.free_name(
        None,
        if text::as_folder_name(from_name, 1).is_empty() { fallback } else { from_name },
    );
    let top = tree.insert(core, tx, None, name.clone(), FolderKind::Folder).await?;
    for (folder, path) in folders {
        let Some(path) = path else { continue };
        let path = [vec![name.clone()], path].concat();
        sql!("UPDATE folders SET deleted_path = $2 WHERE id = $1", folder, path).run(tx).await?;
    }
    let moves = sql!(
        "UPDATE folders SET space_id = $2, is_inbox = 0, parent_id = COALESCE(parent_id, $3)
         WHERE space_id = $1 AND for_shared = 0",
        from,
        heir,
        top
    );
    moves.run(tx).await?;
    sql!("UPDATE notes SET folder_id = $2 WHERE space_id = $1 AND folder_id IS NULL", from, top)
        .run(tx)
        .await
        .map(drop)
}
