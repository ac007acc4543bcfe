//! Finding one note by its id or its address.

use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::{GroupId, NoteId, SpaceId, trailing_note_id};
use knotwork_model::notes::Note;
use knotwork_model::text;

use super::access::{self, Found};
use crate::{Actor, Core, Result};

pub async fn by_reference(core: &Core, actor: &Actor, reference: &str) -> Result<Note> {
    let id = trailing_note_id(reference).ok_or(Code::NotFound)?;
    present(access::find(&mut core.db.reader(), actor, id).await?)
}

pub async fn by_id(core: &Core, actor: &Actor, id: NoteId) -> Result<Note> {
    Ok(access::readable(&mut core.db.reader(), actor, id).await?.note)
}

pub async fn by_path(core: &Core, actor: &Actor, handle: &str, slug: &str) -> Result<Note> {
    let owner = sql!("SELECT id FROM users WHERE handle = $1", handle.to_ascii_lowercase());
    let space = owner.optional(&mut core.db.reader()).await?.ok_or(Code::NotFound)?;
    by_slug(core, actor, space, slug).await
}

pub async fn by_group_path(core: &Core, actor: &Actor, group: GroupId, slug: &str) -> Result<Note> {
    by_slug(core, actor, group.into(), slug).await
}

/// Tries the current slug, then a forwarding address, then the previous custom slug.
async fn by_slug(core: &Core, actor: &Actor, space: SpaceId, slug: &str) -> Result<Note> {
    let (db, slug) = (&mut core.db.reader(), text::name_key(slug));
    let forwarded =
        "n.id = (SELECT note_id FROM forwards WHERE space_id = $2 AND slug = $3 AND expires_at > ";
    let starting = |condition| access::select(actor).then(condition).bind(&space).bind(&slug);
    for query in [
        starting("n.space_id = $2 AND n.slug = $3"),
        starting(forwarded).value(&core.now()).then(")"),
        starting("n.space_id = $2 AND n.prev_slug = $3"),
    ] {
        let mut matches = access::read(db, actor, query).await?;
        if matches.len() == 1 {
            return present(matches.pop());
        }
    }
    Err(Code::NotFound.into())
}

fn present(found: Option<Found>) -> Result<Note> {
    match found {
        Some(Found { note, is_trashed: false, .. }) => Ok(note),
        Some(Found { note, own, .. }) if own.restore() => {
            Err(Refusal { note_id: Some(note.id), ..Code::InTrash.into() }.into())
        }
        _ => Err(Code::NotFound.into()),
    }
}
