//! Everything that a connection has changed, so that its person can see it and undo it.

pub mod undo;

use knotwork_model::connections::{Activity, ActivityKind, ActivityPage, ActivityQuery};
use knotwork_model::error::Code;
use knotwork_model::id::{ActivityId, ConnectionId, EditId, FolderId, NoteId};
use knotwork_model::reminders::Rule;
use knotwork_model::threads::Marks;
use knotwork_model::time::Timestamp;
use serde::{Deserialize, Serialize};

use crate::db::{Conn, Query};
use crate::folders::change::Settings;
use crate::notes::access;
use crate::operations::{self, Entity};
use crate::reminders::Target;
use crate::{Actor, Core, Result, connections, folders};

const PAGE: usize = 50;

/// One change, with what undoing it needs. This is a stored format.
#[derive(Serialize, Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
pub(crate) enum Deed {
    CreatedNote {
        note: NoteId,
        fingerprint: String,
        title: Option<String>,
    },
    Edited {
        note: NoteId,
        edits: Vec<EditId>,
    },
    Renamed {
        note: NoteId,
        from: Option<String>,
        to: String,
    },
    Filed {
        note: NoteId,
        from: Option<FolderId>,
        to: Option<FolderId>,
    },
    MovedToGroup {
        note: NoteId,
    },
    Marked {
        note: NoteId,
        from: Marks,
        to: Marks,
    },
    TrashedNote {
        note: NoteId,
    },
    RestoredNote {
        note: NoteId,
    },
    CreatedFolder {
        folder: FolderId,
    },
    ChangedFolder {
        folder: FolderId,
        from: Settings,
        to: Settings,
    },
    TrashedFolder {
        folder: FolderId,
    },
    RestoredFolder {
        folder: FolderId,
    },
    Dissolved {
        folder: FolderId,
        into: Option<FolderId>,
        notes: Vec<NoteId>,
        folders: Vec<FolderId>,
    },
    Reminder {
        target: Target,
        from: Option<Rule>,
        to: Option<Rule>,
    },
}

stored_json!(Deed);

struct Entry {
    id: ActivityId,
    position: i64,
    deed: Deed,
    created_at: Timestamp,
    undone_at: Option<Timestamp>,
}

from_row!(Entry { id, position, deed, created_at, undone_at });

impl Deed {
    fn describe(&self) -> (ActivityKind, Entity) {
        use ActivityKind::*;
        use Entity::{Folder, Note};
        match *self {
            Self::CreatedNote { note, .. } => (Created, Note(note)),
            Self::Edited { note, .. } => (Edited, Note(note)),
            Self::Renamed { note, .. } => (Renamed, Note(note)),
            Self::Filed { note, .. } | Self::MovedToGroup { note } => (Moved, Note(note)),
            Self::Marked { note, .. } => (Changed, Note(note)),
            Self::TrashedNote { note } => (Trashed, Note(note)),
            Self::RestoredNote { note } => (Restored, Note(note)),
            Self::CreatedFolder { folder } => (Created, Folder(folder)),
            Self::ChangedFolder { folder, ref from, ref to } => match () {
                () if from.parent != to.parent => (Moved, Folder(folder)),
                () if from.name != to.name => (Renamed, Folder(folder)),
                () => (Changed, Folder(folder)),
            },
            Self::TrashedFolder { folder } => (Trashed, Folder(folder)),
            Self::RestoredFolder { folder } => (Restored, Folder(folder)),
            Self::Dissolved { folder, .. } => (Dissolved, Folder(folder)),
            Self::Reminder { target: Target::Note(note), .. } => (Reminder, Note(note)),
            Self::Reminder { target: Target::Thread(thread), .. } => (Reminder, Folder(thread)),
        }
    }

    fn changed_nothing(&self) -> bool {
        match self {
            Self::Edited { edits, .. } => edits.is_empty(),
            Self::Renamed { from, to, .. } => from.as_ref() == Some(to),
            Self::Filed { from, to, .. } => from == to,
            Self::Marked { from, to, .. } => from == to,
            Self::ChangedFolder { from, to, .. } => from == to,
            Self::Reminder { from, to, .. } => from == to,
            _ => false,
        }
    }
}

/// The last step before a write commits: its activity row and its receipt.
pub(crate) async fn record(core: &Core, tx: &mut Conn, actor: &Actor, deed: Deed) -> Result<()> {
    log(core, tx, actor, &deed).await?;
    operations::prove(core, tx, actor, deed.describe().1, serde_json::Value::Null).await
}

pub(crate) async fn log(core: &Core, tx: &mut Conn, actor: &Actor, deed: &Deed) -> Result<()> {
    let Some(connection) = actor.connection_id().filter(|_| !deed.changed_nothing()) else {
        return Ok(());
    };
    // So no write lands after a revocation, where undoing everything would miss it.
    let next = sql!(
        "UPDATE connections SET deeds = deeds + 1 WHERE id = $1 AND revoked_at IS NULL RETURNING deeds",
        connection,
    );
    let position: i64 = next.optional(tx).await?.ok_or(Code::Unauthorized)?;
    let row = sql!(
        "INSERT INTO activity (id, connection_id, position, deed, created_at) VALUES ($1, $2, $3, $4, $5)",
        core.new_id::<ActivityId>(),
        connection,
        position,
        deed,
        core.now(),
    );
    row.run(tx).await.map(drop)
}

pub async fn list(
    core: &Core,
    actor: &Actor,
    id: ConnectionId,
    query: ActivityQuery,
) -> Result<ActivityPage> {
    let db = &mut core.db.reader();
    let foreign = |_| Code::InvalidBody.because("That cursor did not come from this list.");
    let before = query.cursor.as_deref().map_or(Ok(i64::MAX), str::parse).map_err(foreign)?;
    let page = select(db, actor, id).await?.then(" AND position < ").value(&before);
    let mut entries: Vec<Entry> =
        page.then(" ORDER BY position DESC LIMIT ").value(&(PAGE + 1)).all(db).await?;
    let has_more = entries.len() > PAGE && entries.pop().is_some();
    let next_cursor = entries.last().filter(|_| has_more).map(|entry| entry.position.to_string());
    let mut activity = Vec::new();
    for entry in &entries {
        activity.push(present(db, actor, entry).await?);
    }
    Ok(ActivityPage { activity, next_cursor })
}

async fn select(db: &mut Conn, actor: &Actor, id: ConnectionId) -> Result<Query> {
    connections::own(db, actor, id).await?;
    Ok(sql!("SELECT * FROM activity WHERE connection_id = $1", id))
}

async fn present(db: &mut Conn, actor: &Actor, entry: &Entry) -> Result<Activity> {
    let (kind, entity) = entry.deed.describe();
    let (note_id, folder_id, title) = match entity {
        Entity::Note(id) => {
            let found = access::find(db, actor, id)
                .await?
                .filter(|found| !found.is_trashed || found.own.restore());
            (Some(id), None, found.map(|found| found.note.title))
        }
        Entity::Folder(id) => {
            (None, Some(id), folders::find(db, actor, id).await?.map(|folder| folder.name))
        }
    };
    let Entry { id, created_at, undone_at, .. } = *entry;
    Ok(Activity { id, kind, note_id, folder_id, title, created_at, undone_at })
}
