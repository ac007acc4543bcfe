//! Sharing a personal note with other people.

use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::notes::{Change, NewShare, Share};
use knotwork_model::text;

use super::{access, links};
use crate::error::ensure;
use crate::live::{self, Seats};
use crate::{Actor, Core, Result, accounts};

from_row!(Share { user_id, email, display_name, role });

pub async fn list(core: &Core, actor: &Actor, id: NoteId) -> Result<Vec<Share>> {
    let db = &mut core.db.reader();
    access::require(db, actor, id, |may| may.manage_shares).await?;
    let shares = sql!(
        "SELECT s.user_id, u.email, u.display_name, s.role FROM shares s
         JOIN users u ON u.id = s.user_id WHERE s.note_id = $1 ORDER BY s.created_at, s.user_id",
        id,
    );
    shares.all(db).await
}

pub async fn put(core: &Core, actor: &Actor, id: NoteId, share: NewShare) -> Result<Share> {
    text::email(&share.email)?;
    let mut tx = core.db.begin().await?;
    access::lock(&mut tx, actor, id, |may| may.manage_shares).await?;
    let person = accounts::by_email(&mut tx, &share.email).await?;
    ensure(person.id != actor.id(), Code::CannotShareWithSelf)?;
    let upsert = sql!(
        "INSERT INTO shares (note_id, user_id, role, created_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (note_id, user_id) DO UPDATE SET role = excluded.role",
        id,
        person.id,
        share.role,
        core.now(),
    );
    upsert.run(&mut tx).await?;
    links::bind_to(&mut tx, id).await?;
    tx.commit().await?;
    reach(core, id, person.id).await?;
    Ok(Share {
        user_id: person.id,
        email: person.email,
        display_name: person.display_name,
        role: share.role,
    })
}

pub async fn delete(core: &Core, actor: &Actor, id: NoteId, user: UserId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    access::lock(&mut tx, actor, id, |may| may.manage_shares).await?;
    let deleted = sql!("DELETE FROM shares WHERE note_id = $1 AND user_id = $2", id, user)
        .run(&mut tx)
        .await?;
    ensure(deleted > 0, Code::ShareNotFound)?;
    tx.commit().await?;
    reach(core, id, user).await
}

/// Brings a person's open tabs in line with their new access.
async fn reach(core: &Core, id: NoteId, user: UserId) -> Result<()> {
    live::recheck(core, Seats::In(&[id])).await;
    core.publish([user.into()], Change::Note { id });
    live::announce_links(core, &links::sources(&mut core.db.reader(), id).await?).await;
    Ok(())
}
