//! Deleting a group, with its notes or after handing them to one of its Admins.

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::groups::GroupDeletion;
use knotwork_model::id::{GroupId, UserId};

use super::{commit, lock, members};
use crate::error::ensure;
use crate::notes::transfer::{self, Moved};
use crate::{Actor, Core, Result, folders, live, spaces};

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
            folders::hand_over(core, &mut tx, id.into(), &group.name, heir.into(), language)
                .await?;
            transfer::move_notes(core, &mut tx, actor, Moved::All(id.into()), heir.into()).await?;
        }
    }
    sql!("DELETE FROM spaces WHERE id = $1", id).run(&mut tx).await?;
    commit(core, tx, &members.iter().map(|member| member.user_id).collect::<Vec<_>>()).await
}
