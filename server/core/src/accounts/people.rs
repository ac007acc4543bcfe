//! What site admins do to accounts.

use knotwork_model::accounts::HandOver;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId, UserId};
use knotwork_model::notes::Change;
use knotwork_model::permissions::ShareRole;
use knotwork_model::time::Timestamp;

use super::{resets, sessions};
use crate::db::Conn;
use crate::error::ensure;
use crate::live::{self, Seats};
use crate::notes::transfer::{self, Moved};
use crate::{Admin, Core, Result, folders, site, spaces};

pub async fn disable(core: &Core, admin: &Admin, id: UserId) -> Result<()> {
    ensure(id != admin.id(), Code::CannotDisableSelf)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    resets::forget(&mut tx, id).await?;
    let update = sql!(
        "UPDATE users SET disabled_at = COALESCE(disabled_at, $2) WHERE id = $1",
        id,
        core.now()
    );
    update.run(&mut tx).await?;
    sql!("DELETE FROM sessions WHERE user_id = $1", id).run(&mut tx).await?;
    commit_if_an_admin_remains(core, tx, id).await
}

pub async fn enable(core: &Core, _: &Admin, id: UserId) -> Result<()> {
    let update = sql!("UPDATE users SET disabled_at = NULL WHERE id = $1", id);
    ensure(update.run(&mut core.db.writer()).await? > 0, Code::UserNotFound)
}

pub async fn set_admin(core: &Core, admin: &Admin, id: UserId, is_admin: bool) -> Result<()> {
    ensure(is_admin || id != admin.id(), Code::CannotDemoteSelf)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let update = sql!("UPDATE users SET is_admin = $2 WHERE id = $1", id, is_admin);
    ensure(update.run(&mut tx).await? > 0, Code::UserNotFound)?;
    commit_if_an_admin_remains(core, tx, id).await
}

/// Gives a disabled person's notes to someone else. Those whom they were shared with keep them.
/// `language` is the request's `Accept-Language`.
pub async fn hand_over(
    core: &Core,
    admin: &Admin,
    id: UserId,
    request: HandOver,
    language: &str,
) -> Result<()> {
    let heir = UserId::from_segment(&request.transfer_to);
    let notes =
        sql!("SELECT id FROM notes WHERE space_id = $1", id).all(&mut core.db.reader()).await?;
    live::settle_notes(core, &notes).await?;
    let mut tx = core.db.begin().await?;
    spaces::lock_both(&mut tx, id.into(), heir.into()).await?;
    let (name, disabled_at) = standing(&mut tx, id).await?;
    ensure(disabled_at.is_some(), Code::UserNotDisabled)?;
    ensure(standing(&mut tx, heir).await?.1.is_none(), Code::UserDisabled)?;

    let shares = sql!(
        "SELECT s.* FROM shares s JOIN notes n ON n.id = s.note_id WHERE n.space_id = $1 AND s.user_id <> $2",
        id,
        heir,
    );
    let shares: Vec<Share> = shares.all(&mut tx).await?;
    folders::hand_over(core, &mut tx, id.into(), &name, heir.into(), language).await?;
    transfer::move_notes(core, &mut tx, admin, Moved::All(id.into()), heir.into()).await?;
    for share in &shares {
        let kept = sql!(
            "INSERT INTO shares (note_id, user_id, role, folder_id, created_at) VALUES ($1, $2, $3, $4, $5)",
            share.note_id,
            share.user_id,
            share.role,
            share.folder_id,
            share.created_at,
        );
        kept.run(&mut tx).await?;
    }
    tx.commit().await?;
    live::recheck(core, Seats::In(&notes)).await;
    let audience = shares.iter().map(|share| share.user_id).chain([heir]);
    core.publish(audience.map(Into::into), Change::Everything);
    Ok(())
}

struct Share {
    note_id: NoteId,
    user_id: UserId,
    role: ShareRole,
    folder_id: Option<FolderId>,
    created_at: Timestamp,
}

from_row!(Share { note_id, user_id, role, folder_id, created_at });

async fn standing(conn: &mut Conn, id: UserId) -> Result<(String, Option<Timestamp>)> {
    let row = sql!("SELECT display_name, disabled_at FROM users WHERE id = $1", id);
    Ok(row.optional(conn).await?.ok_or(Code::UserNotFound)?)
}

/// The site is locked, since two admins can act on each other at the same moment.
async fn commit_if_an_admin_remains(core: &Core, mut tx: Conn, changed: UserId) -> Result<()> {
    let admins = sql!("SELECT id FROM users WHERE is_admin = 1 AND disabled_at IS NULL");
    ensure(admins.exists(&mut tx).await?, Code::LastSiteAdmin)?;
    tx.commit().await?;
    sessions::tell_open_tabs(core, changed).await;
    Ok(())
}
