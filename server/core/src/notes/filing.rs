//! Where a note is filed, and how it is marked there.

use knotwork_model::error::Code;
use knotwork_model::folders::{FolderKind, Space};
use knotwork_model::grants::Need;
use knotwork_model::id::NoteId;
use knotwork_model::notes::{Change, Filing, Note};
use knotwork_model::threads::Marks;

use super::{access, create, rename};
use crate::activity::{self, Deed};
use crate::error::{ensure, ensure_some_change};
use crate::rates::Budget;
use crate::threads::requests;
use crate::{Actor, Core, Result, folders, spaces};

pub async fn file(core: &Core, actor: &Actor, id: NoteId, filing: Filing) -> Result<Note> {
    let mut tx = core.db.begin().await?;
    let before = access::readable(&mut tx, actor, id).await?;
    let is_shared = before.note.space() == Space::Shared;
    let space = if is_shared { actor.space() } else { before.space };
    spaces::lock(&mut tx, space).await?;
    let found = access::readable(&mut tx, actor, id).await?;
    ensure(found.space == before.space, Code::TransactionLost)?;
    if is_shared { actor.require(Need::Organize) } else { found.require_arranging() }?;
    let folder = folders::destination(&mut tx, actor, filing.folder_id, found.note.space()).await?;
    ensure(!folder.as_ref().is_some_and(|folder| folder.is_archived()), Code::ThreadArchived)?;
    core.spend(Budget::Folder, actor.id())?;

    let (from, to) = (found.note.folder_id, folder.as_ref().map(|folder| folder.id));
    if is_shared {
        let update = sql!(
            "UPDATE shares SET folder_id = $2 WHERE note_id = $1 AND user_id = $3",
            id,
            to,
            actor.id()
        );
        ensure(update.run(&mut tx).await? > 0, Code::NotFound)?;
    } else if from != to {
        requests::ensure_closed(&mut tx, found.request_id).await?;
        sql!("UPDATE notes SET folder_id = $2, revision = revision + 1 WHERE id = $1", id, to)
            .run(&mut tx)
            .await?;
        if folder.is_none_or(|folder| folder.kind != FolderKind::Thread) {
            rename::keep_stand_in(&mut tx, &found.note).await?;
        }
    }
    activity::record(core, &mut tx, actor, Deed::Filed { note: id, from, to }).await?;
    let note = access::readable(&mut tx, actor, id).await?.note;
    tx.commit().await?;
    core.publish([space], Change::Note { id });
    Ok(note)
}

pub async fn mark(core: &Core, actor: &Actor, id: NoteId, marks: Marks) -> Result<Note> {
    ensure_some_change(&marks)?;
    actor.require(Need::Organize)?;
    let mut tx = core.db.begin().await?;
    let found = access::lock(&mut tx, actor, id, |may| may.read).await?;
    found.require_arranging()?;
    core.spend(Budget::Folder, actor.id())?;
    let from = Marks { pinned_at: Some(found.note.pinned_at), done_at: Some(found.note.done_at) };
    let to = Marks {
        pinned_at: marks.pinned_at.or(from.pinned_at),
        done_at: marks.done_at.or(from.done_at),
    };
    let update = sql!(
        "UPDATE notes SET pinned_at = $2, done_at = $3, revision = revision + $4 WHERE id = $1",
        id,
        to.pinned_at.flatten(),
        to.done_at.flatten(),
        from != to,
    );
    update.run(&mut tx).await?;
    activity::record(core, &mut tx, actor, Deed::Marked { note: id, from, to }).await?;
    tx.commit().await?;
    create::announce(core, actor, id, &[]).await
}
