//! Notes that were deleted: getting them there, back, or gone for good.

pub mod settings;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};

use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId, SpaceId};
use knotwork_model::notes::{Change, GroupName};
use knotwork_model::permissions::Standing;
use knotwork_model::time::{DAY, Timestamp};
use knotwork_model::trash::*;

use crate::db::{Conn, Row};
use crate::error::ensure;
use crate::folders::tree::{self, Tree};
use crate::live::{self, Seats};
use crate::notes::access::{self, Found};
use crate::notes::{create, links};
use crate::{Actor, Core, Result, attachments, groups, jobs, spaces};

const MAX_LISTED: usize = 1000;
/// Deleting this many holds SQLite's writer for no longer than typing can wait.
const PURGE_SLICE: usize = 20;

pub async fn trash(core: &Core, actor: &Actor, id: NoteId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    access::lock(&mut tx, actor, id, |may| may.delete).await?;
    sql!(
        "UPDATE notes SET trashed_at = $2, trashed_by = $3 WHERE id = $1",
        id,
        core.now(),
        actor.id()
    )
    .run(&mut tx)
    .await?;
    let linking = links::sources(&mut tx, id).await?;
    tx.commit().await?;
    live::recheck(core, Seats::In(&[id])).await;
    live::announce_links(core, &linking).await;
    core.publish_note(id).await
}

pub async fn list(core: &Core, actor: &Actor) -> Result<Trash> {
    let db = &mut core.db.reader();
    let retention_days = settings::retention_days(db).await?;
    let groups = groups::list(core, actor).await?.into_iter();
    let groups = groups.filter(|group| Standing::Member(group.rights()).permissions().restore());
    let trashed = sql!(
        "SELECT n.id, n.title, n.trashed_at, n.space_id, n.folder_id, f.deleted_path, u.handle,
             u.display_name, g.id AS group_id, g.name AS group_name
         FROM notes n LEFT JOIN folders f ON f.id = n.folder_id LEFT JOIN users u ON u.id = n.trashed_by
         LEFT JOIN user_groups g ON g.id = n.space_id WHERE n.trashed_at IS NOT NULL AND n.space_id IN "
    );
    let trashed = trashed.list(groups.map(|group| group.id.into()).chain([actor.space()]));
    let rows = trashed
        .then(" ORDER BY n.trashed_at DESC, n.id DESC LIMIT ")
        .value(&(MAX_LISTED + 1))
        .rows(db)
        .await?;

    let (mut trees, mut items) = (HashMap::new(), Vec::new());
    for row in rows.iter().take(MAX_LISTED) {
        let folder_path = match (row.get::<Option<String>>("deleted_path")?, row.get("folder_id")?)
        {
            (Some(path), _) => tree::decode_path(&path)?,
            (None, Some(folder)) => {
                tree_of(&mut trees, db, row.get("space_id")?).await?.path(folder)
            }
            (None, None) => Vec::new(),
        };
        items.push(item(row, folder_path, retention_days)?);
    }
    Ok(Trash { retention_days, items, truncated: rows.len() > MAX_LISTED })
}

pub async fn restore(core: &Core, actor: &Actor, request: NoteIds) -> Result<Restored> {
    let ids = distinct(request)?;
    let mut tx = core.db.begin().await?;
    let (notes, skipped) = lock_trashed(&mut tx, actor, &ids).await?;
    let (mut trees, mut linking) = (HashMap::new(), Vec::new());
    for Found { note, space, .. } in &notes {
        let kept = sql!(
            "SELECT deleted_path FROM folders WHERE id = $1 AND deleted_path IS NOT NULL",
            note.folder_id
        );
        let folder: Option<FolderId> = match kept.optional::<String>(&mut tx).await? {
            Some(path) => {
                tree_of(&mut trees, &mut tx, *space)
                    .await?
                    .revive(core, &mut tx, tree::decode_path(&path)?)
                    .await?
            }
            None => note.folder_id,
        };
        let update = sql!(
            "UPDATE notes SET trashed_at = NULL, trashed_by = NULL, folder_id = $2 WHERE id = $1",
            note.id,
            folder
        );
        update.run(&mut tx).await?;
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
    tree::forget_unused(db, None).await?;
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
    before.retain(|found| found.is_trashed && found.note.permissions.restore());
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
        found.note.permissions.restore()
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
