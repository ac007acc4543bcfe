//! Notes that were deleted: getting them there, back, or gone for good.

pub mod settings;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};

use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, SpaceId};
use knotwork_model::notes::{Change, GroupName, Note};
use knotwork_model::permissions::Standing;
use knotwork_model::time::{DAY, Timestamp};
use knotwork_model::trash::*;

use crate::activity::{self, Deed};
use crate::db::{Conn, Row};
use crate::error::ensure;
use crate::folders::tree::{self, Tree};
use crate::live::{self, Seats};
use crate::notes::access::{self, Found};
use crate::notes::{create, links};
use crate::operations::{self, Entity};
use crate::rates::Budget;
use crate::threads::requests;
use crate::{Actor, Core, Result, attachments, folders, groups, jobs, spaces};

const MAX_LISTED: usize = 1000;
/// Deleting this many holds SQLite's writer for no longer than typing can wait.
const PURGE_SLICE: usize = 20;

pub async fn trash(core: &Core, actor: &Actor, id: NoteId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    let found = access::lock(&mut tx, actor, id, |may| may.delete).await?;
    requests::ensure_closed(&mut tx, found.request_id).await?;
    if actor.connection.is_some() {
        core.spend(Budget::Edit, actor.id())?;
    }
    let update = sql!(
        "UPDATE notes SET trashed_at = $2, trashed_by = $3, revision = revision + 1 WHERE id = $1",
        id,
        core.now(),
        actor.id(),
    );
    update.run(&mut tx).await?;
    activity::record(core, &mut tx, actor, Deed::TrashedNote { note: id }).await?;
    let linking = links::sources(&mut tx, id).await?;
    tx.commit().await?;
    live::recheck(core, Seats::In(&[id])).await;
    live::announce_links(core, &linking).await;
    core.publish_note(id).await
}

/// As `trash`, but a note that is already there stays there.
pub async fn ensure_trashed(core: &Core, actor: &Actor, id: NoteId) -> Result<()> {
    match access::find(&mut core.db.reader(), actor, id).await? {
        Some(found) if found.is_trashed && found.own.restore() => {
            found.require_granted(|may| may.delete)?;
            operations::prove_unchanged(core, actor, Entity::Note(id)).await
        }
        _ => trash(core, actor, id).await,
    }
}

/// Whether the actor sees the note in the trash.
pub async fn holds(core: &Core, actor: &Actor, id: NoteId) -> Result<bool> {
    let found = access::find(&mut core.db.reader(), actor, id).await?;
    Ok(found.is_some_and(|found| found.is_trashed && found.own.restore()))
}

/// When a note that is deleted now will be purged.
pub async fn purge_time(core: &Core) -> Result<Option<Timestamp>> {
    Ok(settings::retention_days(&mut core.db.reader()).await?.map(|days| core.now() + days * DAY))
}

pub async fn list(core: &Core, actor: &Actor) -> Result<Trash> {
    page(core, actor, None, MAX_LISTED).await
}

/// `after` is the last item of the page before.
pub async fn page(
    core: &Core,
    actor: &Actor,
    after: Option<(Timestamp, NoteId)>,
    limit: usize,
) -> Result<Trash> {
    let (db, reached) = (&mut core.db.reader(), actor.reaches_note());
    let (before, before_id) = after.unwrap_or((Timestamp(i64::MAX), NoteId::default()));
    let retention_days = settings::retention_days(db).await?;
    let groups = groups::list(core, actor).await?.into_iter();
    let groups = groups.filter(|group| Standing::Member(group.rights()).permissions().restore());
    let trashed = sql!(
        "SELECT n.id, n.title, n.trashed_at, n.space_id, n.folder_id, f.deleted_path, u.handle,
             u.display_name, g.id AS group_id, g.name AS group_name
         FROM notes n LEFT JOIN folders f ON f.id = n.folder_id LEFT JOIN users u ON u.id = n.trashed_by
         LEFT JOIN user_groups g ON g.id = n.space_id WHERE n.trashed_at IS NOT NULL
             AND (n.trashed_at, n.id) < ($1, $2) AND {reached} AND n.space_id IN ",
        before,
        before_id,
    );
    let trashed = trashed.list(groups.map(|group| group.id.into()).chain([actor.space()]));
    let rows = trashed
        .then(" ORDER BY n.trashed_at DESC, n.id DESC LIMIT ")
        .value(&(limit + 1))
        .rows(db)
        .await?;

    let (mut trees, mut items) = (HashMap::new(), Vec::new());
    for row in rows.iter().take(limit) {
        let folder_path = match (row.get("deleted_path")?, row.get("folder_id")?) {
            (_, Some(folder)) if !actor.reaches_everything() => {
                folders::path(core, actor, folder).await?
            }
            (Some(path), _) => path,
            (None, Some(folder)) => {
                tree_of(&mut trees, db, row.get("space_id")?).await?.path(folder)
            }
            (None, None) => Vec::new(),
        };
        items.push(item(row, folder_path, retention_days)?);
    }
    Ok(Trash { retention_days, items, truncated: rows.len() > limit })
}

pub async fn restore(core: &Core, actor: &Actor, request: NoteIds) -> Result<Restored> {
    let ids = distinct(request)?;
    let mut tx = core.db.begin().await?;
    let (notes, skipped) = lock_trashed(&mut tx, actor, &ids).await?;
    let (mut trees, mut linking) = (HashMap::new(), Vec::new());
    for found @ Found { note, space, .. } in &notes {
        found.require_granted(|may| may.delete)?;
        let folder = match note.folder_id {
            Some(folder) => {
                let tree = tree_of(&mut trees, &mut tx, *space).await?;
                folders::restore::revive_path(core, &mut tx, tree, folder).await?
            }
            None => None,
        };
        let update = sql!(
            "UPDATE notes SET trashed_at = NULL, trashed_by = NULL, trashed_with = NULL, folder_id = $2,
                 revision = revision + 1 WHERE id = $1",
            note.id,
            folder
        );
        update.run(&mut tx).await?;
        // The path may have led to a namesake that the connection does not reach.
        access::readable(&mut tx, actor, note.id).await?;
        activity::record(core, &mut tx, actor, Deed::RestoredNote { note: note.id }).await?;
        links::bind_to(&mut tx, note.id).await?;
        linking.push(links::sources(&mut tx, note.id).await?);
    }
    tx.commit().await?;

    core.publish(trees.into_keys(), Change::Folders);
    let mut restored = Vec::new();
    for (found, linking) in notes.iter().zip(linking) {
        match create::announce(core, actor, found.note.id, &linking).await {
            Err(error) if error.is(Code::NotFound) => {}
            note => restored.push(note?),
        }
    }
    Ok(Restored { restored, skipped })
}

/// Restoring twice changes nothing.
pub async fn restore_one(core: &Core, actor: &Actor, id: NoteId) -> Result<Note> {
    core.spend(Budget::Edit, actor.id())?;
    if let Some(note) = restore(core, actor, NoteIds { ids: vec![id] }).await?.restored.pop() {
        return Ok(note);
    }
    let found = access::readable(&mut core.db.reader(), actor, id).await?;
    found.require_granted(|may| may.delete)?;
    operations::prove_unchanged(core, actor, Entity::Note(id)).await.map(|()| found.note)
}

pub async fn purge(core: &Core, actor: &Actor, request: NoteIds) -> Result<Purged> {
    let mut outcome = Purged { purged: Vec::new(), skipped: Vec::new() };
    for ids in distinct(request)?.chunks(PURGE_SLICE) {
        let mut tx = core.db.begin().await?;
        let (notes, skipped) = lock_trashed(&mut tx, actor, ids).await?;
        sql!("DELETE FROM notes WHERE id IN ")
            .list(notes.iter().map(|found| found.note.id))
            .run(&mut tx)
            .await?;
        tx.commit().await?;
        outcome.purged.extend(notes.iter().map(|found| found.note.id));
        outcome.skipped.extend(skipped);
    }
    jobs::log_failure("deleting attachments", attachments::delete_orphans(core).await);
    Ok(outcome)
}

pub(crate) async fn purge_expired(core: &Core) -> Result<()> {
    let db = &mut core.db.writer();
    while let Some(days) = settings::retention_days(db).await?
        && !core.stopping.is_cancelled()
    {
        // The outer condition is checked again under the row's lock, in case of a restore.
        let slice = sql!(
            "DELETE FROM notes WHERE trashed_at <= $1
             AND id IN (SELECT id FROM notes WHERE trashed_at <= $1 ORDER BY trashed_at LIMIT $2)",
            core.now() - days * DAY,
            PURGE_SLICE,
        );
        if slice.run(db).await? == 0 {
            break;
        }
    }
    if let Some(days) = settings::retention_days(db).await? {
        tree::forget_unused(db, None, core.now() - days * DAY).await?;
    }
    sql!("DELETE FROM forwards WHERE expires_at <= $1", core.now()).run(db).await.map(drop)
}

fn distinct(NoteIds { mut ids }: NoteIds) -> Result<Vec<NoteId>> {
    ensure((1..=MAX_BATCH).contains(&ids.len()), Code::InvalidBody.because("Give 1 to 200 ids."))?;
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(*id));
    Ok(ids)
}

/// Sorts `ids` into notes in the trash that the actor may restore, now held still, and the rest.
async fn lock_trashed(
    tx: &mut Conn,
    actor: &Actor,
    ids: &[NoteId],
) -> Result<(Vec<Found>, Vec<Skipped>)> {
    let select = || access::select(actor).then("n.id IN ").list(ids);
    let mut before = access::read(tx, actor, select()).await?;
    before.retain(|found| found.is_trashed && found.own.restore());
    let spaces: BTreeSet<_> = before.iter().map(|found| found.space).collect();
    for &space in &spaces {
        spaces::lock(tx, space).await?;
    }
    let mut now: HashMap<_, _> = access::read(tx, actor, select())
        .await?
        .into_iter()
        .map(|found| (found.note.id, found))
        .collect();
    now.retain(|id, found| {
        found.own.restore()
            && spaces.contains(&found.space)
            && before.iter().any(|old| old.note.id == *id)
    });
    let (mut notes, mut skipped) = (Vec::new(), Vec::new());
    for &id in ids {
        match now.remove(&id) {
            Some(found) if found.is_trashed => notes.push(found),
            Some(_) => skipped.push(Skipped { id, reason: SkipReason::NotInTrash }),
            None => skipped.push(Skipped { id, reason: SkipReason::NotFound }),
        }
    }
    Ok((notes, skipped))
}

async fn tree_of<'a>(
    trees: &'a mut HashMap<SpaceId, Tree>,
    conn: &mut Conn,
    space: SpaceId,
) -> Result<&'a mut Tree> {
    Ok(match trees.entry(space) {
        Entry::Occupied(tree) => tree.into_mut(),
        Entry::Vacant(slot) => slot.insert(Tree::load(conn, space, false).await?),
    })
}

fn item(row: &Row, folder_path: Vec<String>, retention_days: Option<u32>) -> Result<TrashItem> {
    let deleted_at: Timestamp = row.get("trashed_at")?;
    let deleter = Option::zip(row.get("handle")?, row.get("display_name")?);
    Ok(TrashItem {
        id: row.get("id")?,
        title: row.get("title")?,
        deleted_at,
        purge_at: retention_days.map(|days| deleted_at + days * DAY),
        deleted_by: deleter.map(|(handle, display_name)| Deleter { handle, display_name }),
        group: Option::zip(row.get("group_id")?, row.get("group_name")?)
            .map(|(id, name)| GroupName { id, name }),
        folder_path,
    })
}
