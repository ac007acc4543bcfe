//! What a thread adds to a folder: a timeline, the Inbox, statuses and requests.

pub mod assignments;
pub mod requests;
pub mod statuses;

use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderKind, Space};
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::threads::{Entry, Timeline, TimelineQuery};

use crate::db::{Conn, Query};
use crate::error::{ensure, in_range};
use crate::folders::tree::Tree;
use crate::notes::{access, content, list};
use crate::{Actor, Core, Result, folders, live};

/// How much of each note a timeline carries.
const SHOWN_BYTES: usize = 16 * 1024;
const MAX_PINNED: usize = 50;

pub async fn inbox(core: &Core, actor: &Actor) -> Result<Folder> {
    folders::get(core, actor, inbox_id(core, actor).await?).await
}

/// Makes the Inbox on first use.
pub(crate) async fn inbox_id(core: &Core, actor: &Actor) -> Result<FolderId> {
    let existing =
        || sql!("SELECT id FROM folders WHERE space_id = $1 AND is_inbox = 1", actor.space());
    if let Some(id) = existing().optional(&mut core.db.reader()).await? {
        return Ok(id);
    }
    let mut tx = core.db.begin().await?;
    let mut tree = Tree::lock(&mut tx, actor, Space::Personal).await?;
    if let Some(id) = existing().optional(&mut tx).await? {
        return Ok(id);
    }
    let id = tree.insert(core, &mut tx, None, "Inbox".to_owned(), FolderKind::Thread).await?;
    sql!("UPDATE folders SET is_inbox = 1 WHERE id = $1", id).run(&mut tx).await?;
    tx.commit().await?;
    core.publish([tree.space], knotwork_model::notes::Change::Folders);
    Ok(id)
}

/// A thread that is not in the trash.
pub(crate) async fn visible(db: &mut Conn, actor: &Actor, id: FolderId) -> Result<Folder> {
    let thread = folders::visible(db, actor, id).await?;
    ensure(thread.kind == FolderKind::Thread, Code::FolderNotFound).map(|()| thread)
}

pub async fn timeline(
    core: &Core,
    actor: &Actor,
    id: FolderId,
    query: TimelineQuery,
) -> Result<Timeline> {
    actor.require(Need::Read)?;
    let limit = in_range("limit", query.limit.unwrap_or(30), 1..=50)? as usize;
    let (before, before_id) =
        query.cursor.as_deref().map_or(Ok((i64::MAX, NoteId::default())), list::parse_cursor)?;
    visible(&mut core.db.reader(), actor, id).await?;
    live::derive_overdue(core).await;
    let notes =
        || access::select(actor).then("n.trashed_at IS NULL AND n.folder_id = $2").bind(&id);
    let newest = notes().then(
        " AND (n.created_at, n.id) < ($3, $4) ORDER BY n.created_at DESC, n.id DESC LIMIT $5",
    );
    let mut page =
        entries(core, actor, newest.bind(&before).bind(&before_id).bind(&(limit + 1))).await?;
    let has_more = page.len() > limit && page.pop().is_some();
    let next_cursor = page
        .last()
        .filter(|_| has_more)
        .map(|Entry { note, .. }| format!("{}_{}", note.created_at.0, note.id));
    page.reverse();
    let pinned = notes()
        .then(" AND n.pinned_at IS NOT NULL ORDER BY n.pinned_at, n.id LIMIT ")
        .value(&MAX_PINNED);
    let pinned =
        if query.cursor.is_none() { entries(core, actor, pinned).await? } else { Vec::new() };
    Ok(Timeline { entries: page, pinned, next_cursor })
}

/// Runs a query from `access::select`.
async fn entries(core: &Core, actor: &Actor, notes: Query) -> Result<Vec<Entry>> {
    let db = &mut core.db.reader();
    let found = access::read(db, actor, notes).await?;
    let ids = || found.iter().map(|found| found.note.id);
    let authors = sql!(
        "SELECT n.id, COALESCE(u.handle, ''), n.added_label, n.request_part FROM notes n
         LEFT JOIN users u ON u.id = n.created_by WHERE n.id IN "
    );
    let authors: Vec<(NoteId, String, _, _)> = authors.list(ids()).all(db).await?;
    let requests = requests::of_notes(db, actor, ids().collect()).await?;
    let mut entries = Vec::new();
    for access::Found { note, .. } in found {
        let Some((_, by_handle, agent_label, part)) =
            authors.iter().find(|(id, ..)| *id == note.id).cloned()
        else {
            continue;
        };
        let mut markdown = live::peek(core, note.id).await?.0;
        let truncated = content::cut_at_line(&mut markdown, SHOWN_BYTES);
        let request =
            requests.iter().find(|(id, _)| *id == note.id).map(|(_, request)| request.clone());
        entries.push(Entry { note, markdown, truncated, by_handle, agent_label, part, request });
    }
    Ok(entries)
}
