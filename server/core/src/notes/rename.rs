//! Titles and slugs.

use knotwork_markdown as markdown;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, SpaceId};
use knotwork_model::notes::{Note, NoteChange};
use knotwork_model::{slug, text};

use super::{access, create, links};
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::rates::Budget;
use crate::{Actor, Core, Result, search};

pub async fn change(core: &Core, actor: &Actor, id: NoteId, change: NoteChange) -> Result<Note> {
    ensure_some_change(&change)?;
    let new_title = change.title.as_deref().map(text::title).transpose()?;
    let chosen_slug = change.slug.clone().flatten().as_deref().map(slug::custom).transpose()?;

    let mut tx = core.db.begin().await?;
    let access::Found { note, space, .. } =
        access::lock(&mut tx, actor, id, |may| may.read).await?;
    ensure(new_title.is_none() || note.permissions.edit, Code::Forbidden)?;
    if change.slug.is_some() {
        ensure(note.permissions.change_slug, Code::Forbidden)?;
        core.spend(Budget::Slug, actor.id())?;
    }

    let title = new_title.unwrap_or(note.title);
    let kept_slug = (note.slug_is_custom && change.slug.is_none()).then(|| note.slug.clone());
    let custom_slug = chosen_slug.or(kept_slug);
    let slug = match &custom_slug {
        Some(slug) => {
            let taken = taken(&mut tx, space, id, std::slice::from_ref(slug)).await?;
            ensure(taken.is_empty(), Code::SlugTaken).map(|()| slug.clone())?
        }
        None => free_slug(core, &mut tx, space, id, &slug::from_title(&title)).await?,
    };
    let prev_slug =
        if note.slug_is_custom && note.slug != slug { Some(note.slug) } else { note.prev_slug };
    let update = sql!(
        "UPDATE notes SET title = $2, link_key = $3, search_key = $4, slug = $5, slug_is_custom = $6,
             prev_slug = $7, updated_at = $8,
             touched_at = CASE WHEN edited_at > $8 THEN edited_at ELSE $8 END
         WHERE id = $1",
        id,
        title,
        markdown::link_key(&title),
        text::search_key(&title),
        slug,
        custom_slug.is_some(),
        prev_slug,
        core.now(),
    );
    update.run(&mut tx).await?;
    search::note_changed(core, &mut tx, id).await?;
    links::bind_to(&mut tx, id).await?;
    let linking = links::sources(&mut tx, id).await?;
    tx.commit().await?;
    create::announce(core, actor, id, &linking).await
}

/// `base`, or the first numbered form of it that no other note in the locked space has.
pub(crate) async fn free_slug(
    core: &Core,
    tx: &mut Conn,
    space: SpaceId,
    note: NoteId,
    base: &str,
) -> Result<String> {
    let candidates = slug::candidates(base);
    let taken = taken(tx, space, note, &candidates).await?;
    Ok(candidates
        .into_iter()
        .find(|slug| !taken.contains(slug))
        .unwrap_or_else(|| random_slug(core)))
}

pub(crate) fn random_slug(core: &Core) -> String {
    format!("untitled-{:08x}", u32::from_le_bytes(core.world.random()))
}

async fn taken(
    tx: &mut Conn,
    space: SpaceId,
    except: NoteId,
    slugs: &[String],
) -> Result<Vec<String>> {
    let others =
        sql!("SELECT slug FROM notes WHERE space_id = $1 AND id <> $2 AND slug IN ", space, except);
    others.list(slugs).all(tx).await
}
