//! Turning a note's public link on and off.

use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::public::{PublicLink, PublicWidth};
use knotwork_model::slug;

use crate::db::{Conn, Query};
use crate::error::ensure;
use crate::notes::access::{self, Found};
use crate::rates::Budget;
use crate::{Actor, Core, Result};

const COLUMNS: &str = "public_token AS token, public_slug AS slug, public_width AS width";

from_row!(PublicLink { token, slug, width });

pub async fn get(core: &Core, actor: &Actor, id: NoteId) -> Result<PublicLink> {
    let db = &mut core.db.reader();
    access::require(db, actor, id, |may| may.manage_public_link).await?;
    sql!("SELECT {COLUMNS} FROM notes WHERE id = $1", id).one(db).await
}

pub async fn renew(core: &Core, actor: &Actor, id: NoteId) -> Result<PublicLink> {
    core.spend(Budget::PublicLink, actor.id())?;
    let (tx, _) = lock(core, actor, id).await?;
    save(tx, id, sql!("UPDATE notes SET public_token = $1", core.world.token())).await
}

pub async fn delete(core: &Core, actor: &Actor, id: NoteId) -> Result<()> {
    core.spend(Budget::PublicLink, actor.id())?;
    let (tx, _) = lock(core, actor, id).await?;
    save(tx, id, sql!("UPDATE notes SET public_token = NULL, public_slug = NULL")).await.map(drop)
}

pub async fn set_width(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    width: PublicWidth,
) -> Result<PublicWidth> {
    let (tx, _) = lock(core, actor, id).await?;
    core.spend(Budget::PublicWidth, actor.id())?;
    save(tx, id, sql!("UPDATE notes SET public_width = $1", width.width)).await.map(|_| width)
}

/// `None` removes the custom address.
pub async fn set_slug(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    slug: Option<String>,
) -> Result<PublicLink> {
    let (mut tx, found) = lock(core, actor, id).await?;
    core.spend(Budget::Slug, actor.id())?;
    let slug = slug.as_deref().map(slug::custom).transpose()?;
    if slug.is_some() {
        let in_group =
            Code::InvalidBody.because("A group's note cannot have a custom public address.");
        ensure(found.note.group_id.is_none(), in_group)?;
        let public = sql!("SELECT id FROM notes WHERE id = $1 AND public_token IS NOT NULL", id);
        ensure(
            public.exists(&mut tx).await?,
            Code::InvalidBody.because("Turn the public link on first."),
        )?;
        let rival = sql!(
            "SELECT id FROM notes WHERE space_id = $1 AND public_slug = $2 AND id <> $3",
            found.space,
            slug,
            id
        );
        ensure(!rival.exists(&mut tx).await?, Code::PublicSlugTaken)?;
    }
    save(tx, id, sql!("UPDATE notes SET public_slug = $1", slug)).await
}

async fn lock(core: &Core, actor: &Actor, id: NoteId) -> Result<(Conn, Found)> {
    let mut tx = core.db.begin().await?;
    let found = access::lock(&mut tx, actor, id, |may| may.manage_public_link).await?;
    Ok((tx, found))
}

async fn save(mut tx: Conn, id: NoteId, update: Query) -> Result<PublicLink> {
    let link = update
        .then(" WHERE id = ")
        .value(&id)
        .then(" RETURNING ")
        .then(COLUMNS)
        .one(&mut tx)
        .await?;
    tx.commit().await.map(|()| link)
}
