//! Giving the folders of a group, or of someone who has left, to a person.

use knotwork_model::folders::FolderKind;
use knotwork_model::id::{FolderId, SpaceId};
use knotwork_model::text;

use super::tree::{self, Tree};
use crate::db::Conn;
use crate::{Core, Result};

/// If the space has folders, puts them and its loose notes in a new folder of the heir's.
pub(crate) async fn hand_over(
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
