//! Moving and copying notes between spaces.

use knotwork_markdown as markdown;
use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{NoteId, SpaceId};
use knotwork_model::notes::{Change, CopyTarget, MoveToGroup, Note};
use knotwork_model::time::DAY;

use super::create::{self, PlaceRequest};
use super::{access, rename};
use crate::activity::{self, Deed};
use crate::attachments::{self, Attachment};
use crate::db::Conn;
use crate::live::{self, Seats, Writer};
use crate::rates::Budget;
use crate::threads::requests;
use crate::{Actor, Core, Result, events, spaces};

pub async fn move_to_group(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    request: MoveToGroup,
) -> Result<Note> {
    let request = PlaceRequest::new(Some(&request.group_id), request.folder_id.as_deref());
    // Text that typing has just deleted must be in a version by now, or it would outlive the move.
    live::settle_notes(core, &[id]).await?;
    let mut tx = core.db.begin().await?;
    spaces::lock_both(&mut tx, actor.space(), request.space(actor)).await?;
    let found = access::require(&mut tx, actor, id, |may| may.move_to_group).await?;
    requests::ensure_closed(&mut tx, found.request_id).await?;
    let place = request.check(&mut tx, actor, Code::GroupNotFound).await?;
    let audience = events::audience(&mut tx, id).await?;
    move_notes(core, &mut tx, actor, Moved::One(id), place.space).await?;
    sql!(
        "UPDATE notes SET folder_id = $2, revision = revision + 1 WHERE id = $1",
        id,
        place.folder
    )
    .run(&mut tx)
    .await?;
    if !place.is_thread {
        rename::keep_stand_in(&mut tx, &found.note).await?;
    }
    sql!("UPDATE uploads SET counted_for = $2 WHERE note_id = $1", id, actor.id())
        .run(&mut tx)
        .await?;
    let rebound = super::links::bind_to(&mut tx, id).await?;
    activity::record(core, &mut tx, actor, Deed::MovedToGroup { note: id }).await?;
    tx.commit().await?;
    live::recheck(core, Seats::In(&[id])).await;
    core.publish(audience, Change::Note { id });
    create::announce(core, actor, id, &rebound).await
}

pub async fn copy(core: &Core, actor: &Actor, id: NoteId, target: CopyTarget) -> Result<Note> {
    let db = &mut core.db.reader();
    let request = PlaceRequest::new(target.group_id.as_deref(), target.folder_id.as_deref());
    let original = access::readable(db, actor, id).await?.note;
    if target.group_id.is_some() && target.folder_id.is_none() {
        actor.require(Need::Move)?;
    }
    let place = request.check(db, actor, Code::GroupNotFound).await?;
    actor.require(if target.group_id.is_some() { Need::Move } else { Need::Add })?;
    core.spend(Budget::Edit, actor.id())?;
    live::settle_notes(core, &[id]).await?;
    let text = live::text(core, id).await?;
    let (shown, text) =
        core.compute(text.len(), move || (markdown::upload_ids(&text), text)).await?;
    let mut files = attachments::of_note(db, id).await?;
    files.retain(|file| shown.contains(&file.id.to_string()));
    if !files.is_empty() {
        core.spend_many(Budget::Upload, actor.id(), files.len() as i64)?;
        spaces::check_quota(
            db,
            actor,
            place.space,
            Some(files.iter().map(|file| file.bytes).sum()),
        )
        .await?;
    }

    let copy_id = core.new_id();
    let (text, files) = duplicate_files(core, text, files, copy_id).await?;
    let mut writer = Writer::blank(core, copy_id).await?;
    writer.stage(actor, &text).await?;
    let mut tx = core.db.begin().await?;
    let place = request.lock(&mut tx, actor, Code::GroupNotFound).await?;
    let title = (!original.untitled || !place.is_thread).then_some(original.title);
    let rebound = create::insert(core, &mut tx, actor, copy_id, place, title.as_deref()).await?;
    attachments::attach(&mut tx, actor, place.space, &files).await?;
    let bindings = sql!(
        "INSERT INTO links (note_id, link_key, author_id, target_id, in_text)
         SELECT $2, link_key, $3, target_id, 0 FROM links
         WHERE note_id = $1 AND in_text = 1 AND target_id IS NOT NULL",
        id,
        copy_id,
        actor.id(),
    );
    bindings.run(&mut tx).await?;
    super::links::bind_within_reach(&mut tx, actor, copy_id, &text).await?;
    writer.store(&mut tx).await?;
    let deed =
        Deed::CreatedNote { note: copy_id, fingerprint: markdown::fingerprint(&text), title };
    activity::record(core, &mut tx, actor, deed).await?;
    writer.commit(tx).await?;
    create::announce(core, actor, copy_id, &rebound).await
}

pub(crate) enum Moved {
    One(NoteId),
    All(SpaceId),
}

/// Gives notes to another space. Both spaces are locked. What was private to the old one goes:
/// shares, the public link, versions and edit history. The old addresses forward for a month.
pub(crate) async fn move_notes(
    core: &Core,
    tx: &mut Conn,
    actor: &Actor,
    moved: Moved,
    to: SpaceId,
) -> Result<()> {
    let (which, key) = match moved {
        Moved::One(note) => ("id = $1", note.to_string()),
        Moved::All(space) => ("space_id = $1", space.to_string()),
    };
    let of_moved = format!("note_id IN (SELECT id FROM notes WHERE {which})");
    let bytes =
        sql!("SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM uploads WHERE {of_moved}", key)
            .one(tx)
            .await?;
    spaces::check_quota(tx, actor, to, Some(bytes)).await?;

    let forwards = sql!(
        "INSERT INTO forwards (space_id, slug, note_id, expires_at)
         SELECT space_id, slug, id, $2 FROM notes WHERE {which}
         ON CONFLICT (space_id, slug) DO UPDATE SET note_id = excluded.note_id, expires_at = excluded.expires_at",
        key,
        core.now() + 31 * DAY,
    );
    forwards.run(tx).await?;
    sql!("UPDATE documents SET base_id = NULL, next_version = 1 WHERE {of_moved}", key)
        .run(tx)
        .await?;
    for table in ["shares", "versions", "unversioned_edits", "edits", "copies"] {
        sql!("DELETE FROM {table} WHERE {of_moved}", key).run(tx).await?;
    }

    // Notes whose slug is free go first, so that a numbered slug never takes one of theirs.
    let arrive = "space_id = $2, prev_slug = NULL, public_token = NULL, public_slug = NULL";
    let is_free = "NOT EXISTS (SELECT 1 FROM notes rival WHERE rival.space_id = $2 AND rival.slug = notes.slug)";
    sql!("UPDATE notes SET {arrive} WHERE {which} AND {is_free}", key, to).run(tx).await?;
    let clashing = sql!(
        "SELECT id, slug FROM notes WHERE {which} AND space_id <> $2 ORDER BY created_at",
        key,
        to
    );
    for (id, wanted) in clashing.all::<(NoteId, String)>(tx).await? {
        let slug = rename::free_slug(core, tx, to, id, &wanted).await?;
        sql!("UPDATE notes SET {arrive}, slug = $3 WHERE id = $1", id, to, slug).run(tx).await?;
    }
    Ok(())
}

/// Copies the files that are still in storage, and points the text at the copies.
async fn duplicate_files(
    core: &Core,
    mut text: String,
    files: Vec<Attachment>,
    note: NoteId,
) -> Result<(String, Vec<Attachment>)> {
    let mut copies = Vec::new();
    for file in files {
        let old_id = file.id.to_string();
        match attachments::duplicate(core, file, note).await {
            Err(error) if error.is(Code::NotFound) => {}
            copy => {
                let copy = copy?;
                text = text.replace(&old_id, &copy.id.to_string());
                copies.push(copy);
            }
        }
    }
    Ok((text, copies))
}
