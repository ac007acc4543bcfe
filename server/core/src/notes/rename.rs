//! Titles and slugs.

use knotwork_markdown as markdown;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, SpaceId};
use knotwork_model::notes::{Note, NoteChange};
use knotwork_model::{slug, text};

use super::{access, create, links};
use crate::activity::undo::ensure_untouched;
use crate::activity::{self, Deed};
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::rates::Budget;
use crate::{Actor, Core, Result, live, search};

pub async fn change(core: &Core, actor: &Actor, id: NoteId, change: NoteChange) -> Result<Note> {
    ensure_some_change(&change)?;
    change_if(core, actor, id, change, None).await
}

/// Changes the title only if it is still `from`. With no new one, the first line stands in again.
pub(crate) async fn retitle(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    from: &str,
    to: Option<String>,
) -> Result<()> {
    if to.is_some() {
        return change_if(core, actor, id, NoteChange { title: to, slug: None }, Some(from))
            .await
            .map(drop);
    }
    let (title, mut tx) = (stand_in(&live::text(core, id).await?), core.db.begin().await?);
    let found = access::lock(&mut tx, actor, id, |may| may.edit).await?;
    ensure_untouched(found.note.title == from && found.is_in_thread)?;
    let update = sql!(
        "UPDATE notes SET untitled = 1, link_key = '', title = $2, search_key = $3, revision = revision + 1 WHERE id = $1",
        id,
        title,
        text::search_key(&title),
    );
    update.run(&mut tx).await?;
    tx.commit().await?;
    core.publish_note(id).await
}

/// The title of a note that has none of its own.
pub(crate) fn stand_in(text: &str) -> String {
    let lines = text[markdown::body_start(text)..].lines().take(20);
    let mut summaries = lines.map(|line| markdown::summary(text::cut(line, 1000), 80));
    summaries.find(|line| !line.is_empty()).unwrap_or(text::UNTITLED.to_owned())
}

/// Outside a thread a note needs a title, so it keeps the one that stood in.
pub(crate) async fn keep_stand_in(tx: &mut Conn, note: &Note) -> Result<()> {
    if note.untitled {
        let key = markdown::link_key(&note.title);
        sql!("UPDATE notes SET untitled = 0, link_key = $2 WHERE id = $1", note.id, key)
            .run(tx)
            .await?;
        links::bind_to(tx, note.id).await?;
    }
    Ok(())
}

async fn change_if(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    change: NoteChange,
    expected_title: Option<&str>,
) -> Result<Note> {
    let new_title = change.title.as_deref().map(text::title).transpose()?;
    let chosen_slug = change.slug.clone().flatten().as_deref().map(slug::custom).transpose()?;

    let mut tx = core.db.begin().await?;
    let found = access::lock(&mut tx, actor, id, |may| may.read).await?;
    if new_title.is_some() {
        found.require(|may| may.edit)?;
    }
    if change.slug.is_some() {
        found.require(|may| may.change_slug)?;
        core.spend(Budget::Slug, actor.id())?;
    }
    let access::Found { note, space, .. } = found;
    ensure_untouched(
        expected_title
            .is_none_or(|title| title == note.title || new_title.as_ref() == Some(&note.title)),
    )?;

    let (untitled, from) =
        (note.untitled && new_title.is_none(), (!note.untitled).then(|| note.title.clone()));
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
             prev_slug = $7, updated_at = $8, untitled = $9, revision = revision + 1,
             touched_at = CASE WHEN edited_at > $8 THEN edited_at ELSE $8 END
         WHERE id = $1",
        id,
        title,
        if untitled { String::new() } else { markdown::link_key(&title) },
        text::search_key(&title),
        slug,
        custom_slug.is_some(),
        prev_slug,
        core.now(),
        untitled,
    );
    update.run(&mut tx).await?;
    search::note_changed(core, &mut tx, id).await?;
    links::bind_to(&mut tx, id).await?;
    let linking = links::sources(&mut tx, id).await?;
    activity::record(core, &mut tx, actor, Deed::Renamed { note: id, from, to: title }).await?;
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
