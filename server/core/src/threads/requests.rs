//! Requests as their sender sees them: a note addressed to one of the person's connections.

use knotwork_model::connections::{Connection, mentions};
use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{ConnectionId, FolderId, NoteId, RequestId};
use knotwork_model::notes::Note;
use knotwork_model::threads::{Post, Request, RequestPart, RequestState};

use crate::db::Conn;
use crate::error::ensure;
use crate::notes::access;
use crate::notes::create::{self, Draft, PlaceRequest};
use crate::rates::Budget;
use crate::{Actor, Core, Error, Result, connections, folders};

const OPEN: &str = "r.state NOT IN ('completed', 'failed', 'outcome_unknown', 'cancelled')";

/// A request in storage.
pub(super) struct Stored {
    pub note_id: NoteId,
    pub state: RequestState,
    pub claim_hash: Option<String>,
}

from_row!(Stored { note_id, state, claim_hash });

/// Adds a note to a thread. If it names a connection that receives requests, it is one.
pub async fn post(
    core: &Core,
    actor: &Actor,
    thread: FolderId,
    Post { content }: Post,
) -> Result<Note> {
    let db = &mut core.db.reader();
    let place =
        PlaceRequest::at(super::visible(db, actor, thread).await?.space.group_id(), Some(thread));
    place.check(db, actor, Code::Forbidden).await?;
    core.spend(Budget::Edit, actor.id())?;
    let receivers = connections::live(core, db, actor.id()).await?;
    let receiver = mentions(&content).find_map(|name| {
        receivers.iter().find(|other| other.receives_requests && other.at_name == name)
    });
    if let Some(receiver) = receiver {
        ensure_deliverable(db, actor, receiver, place).await?;
    }
    let mut draft = Draft::new(core, actor, core.new_id(), None, Some(content)).await?;
    let (note, mut tx) = (draft.id, core.db.begin().await?);
    draft.insert(core, &mut tx, actor, place).await?;
    if let Some(receiver) = receiver {
        let id: RequestId = core.new_id();
        let insert = sql!(
            "INSERT INTO requests (id, note_id, connection_id, state, created_at, updated_at) VALUES ($1, $2, $3, 'queued', $4, $4)",
            id,
            note,
            receiver.id,
            core.now(),
        );
        insert.run(&mut tx).await?;
        join(&mut tx, note, id, RequestPart::Request).await?;
    }
    draft.commit(core, tx).await?;
    create::made(core, actor, note).await
}

pub async fn answer(
    core: &Core,
    actor: &Actor,
    id: RequestId,
    Post { content }: Post,
) -> Result<Note> {
    let place = place_of(
        &mut core.db.reader(),
        actor,
        sent(&mut core.db.reader(), actor, id).await?.note_id,
    )
    .await?;
    core.spend(Budget::Edit, actor.id())?;
    let mut draft = Draft::new(core, actor, core.new_id(), None, Some(content)).await?;
    let (note, mut tx) = (draft.id, core.db.begin().await?);
    draft.insert(core, &mut tx, actor, place).await?;
    let request = lock(&mut tx, id).await?;
    ensure(request.state.is_open(), Code::RequestClosed)?;
    join(&mut tx, note, id, RequestPart::Answer).await?;
    let state = if request.state == RequestState::NeedsInput {
        RequestState::Running
    } else {
        request.state
    };
    set_state(core, &mut tx, id, state).await?;
    draft.commit(core, tx).await?;
    core.publish_note(request.note_id).await?;
    create::made(core, actor, note).await
}

pub async fn cancel(core: &Core, actor: &Actor, id: RequestId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    sent(&mut tx, actor, id).await?;
    let request = lock(&mut tx, id).await?;
    let state = match request.state {
        RequestState::Running | RequestState::NeedsInput => RequestState::CancellationRequested,
        state => ensure(state.is_open(), Code::RequestClosed).map(|()| RequestState::Cancelled)?,
    };
    set_state(core, &mut tx, id, state).await?;
    tx.commit().await?;
    core.publish_note(request.note_id).await
}

/// Refuses to move or delete a note of a request that is open.
pub(crate) async fn ensure_closed(tx: &mut Conn, request: Option<RequestId>) -> Result<()> {
    let Some(id) = request else { return Ok(()) };
    ensure(
        !sql!("SELECT 1 FROM requests r WHERE r.id = $1 AND {OPEN}", id).exists(tx).await?,
        Code::RequestOpen,
    )
}

pub(crate) async fn ensure_closed_below(tx: &mut Conn, folder: FolderId) -> Result<()> {
    let below = folders::tree::below(folder);
    let open = sql!(
        "SELECT 1 FROM requests r JOIN notes n ON n.id = r.note_id WHERE {OPEN} AND n.folder_id IN {below}"
    );
    ensure(!open.exists(tx).await?, Code::RequestOpen)
}

/// Closes the requests of a connection that has ended. Returns their notes.
pub(crate) async fn abandon(
    core: &Core,
    tx: &mut Conn,
    connection: ConnectionId,
) -> Result<Vec<NoteId>> {
    let closing = sql!(
        "UPDATE requests AS r SET updated_at = $2, state = CASE WHEN claim_hash IS NULL THEN 'cancelled' ELSE 'outcome_unknown' END
         WHERE r.connection_id = $1 AND {OPEN} RETURNING note_id",
        connection,
        core.now(),
    );
    closing.all(tx).await
}

pub(super) async fn of_notes(
    db: &mut Conn,
    actor: &Actor,
    notes: Vec<NoteId>,
) -> Result<Vec<(NoteId, Request)>> {
    let rows = sql!(
        "SELECT r.*, c.at_name, c.user_id, n.id AS part_id FROM notes n JOIN requests r ON r.id = n.request_id
         JOIN connections c ON c.id = r.connection_id WHERE n.id IN "
    );
    let read = |row: &crate::db::Row| {
        let request = Request {
            id: row.get("id")?,
            state: row.get("state")?,
            message: row.get("message")?,
            connection_id: row.get("connection_id")?,
            at_name: row.get("at_name")?,
            is_own: actor.id() == row.get("user_id")?,
            updated_at: row.get("updated_at")?,
        };
        Ok((row.get("part_id")?, request))
    };
    rows.list(notes).rows(db).await?.iter().map(read).collect()
}

/// Holds the request until the transaction ends.
pub(super) async fn lock(tx: &mut Conn, id: RequestId) -> Result<Stored> {
    Ok(sql!("UPDATE requests SET state = state WHERE id = $1 RETURNING *", id)
        .optional(tx)
        .await?
        .ok_or(Code::NotFound)?)
}

pub(super) async fn set_state(
    core: &Core,
    tx: &mut Conn,
    id: RequestId,
    state: RequestState,
) -> Result<()> {
    sql!("UPDATE requests SET state = $2, updated_at = $3 WHERE id = $1", id, state, core.now())
        .run(tx)
        .await
        .map(drop)
}

pub(super) async fn join(
    tx: &mut Conn,
    note: NoteId,
    request: RequestId,
    part: RequestPart,
) -> Result<()> {
    sql!("UPDATE notes SET request_id = $2, request_part = $3 WHERE id = $1", note, request, part)
        .run(tx)
        .await
        .map(drop)
}

/// Where a request's further notes go: beside it.
pub(super) async fn place_of(
    db: &mut Conn,
    actor: &Actor,
    request_note: NoteId,
) -> Result<PlaceRequest> {
    let note = access::readable(db, actor, request_note).await?.note;
    Ok(PlaceRequest::at(note.group_id, note.folder_id))
}

async fn sent(db: &mut Conn, actor: &Actor, id: RequestId) -> Result<Stored> {
    let request = sql!(
        "SELECT r.* FROM requests r JOIN connections c ON c.id = r.connection_id WHERE r.id = $1 AND c.user_id = $2",
        id,
        actor.id()
    );
    Ok(request.optional(db).await?.ok_or(Code::NotFound)?)
}

/// A request that its connection could not read or answer would wait for ever.
async fn ensure_deliverable(
    db: &mut Conn,
    actor: &Actor,
    receiver: &Connection,
    place: PlaceRequest,
) -> Result<()> {
    let assistant = Actor::connected(actor.user.clone(), receiver.clone());
    let undeliverable = Code::RequestUndeliverable.because(format!(
        "@{} cannot read and add notes in this thread. Change its access first.",
        receiver.at_name
    ));
    match place.check(db, &assistant, Code::Forbidden).await {
        Err(Error::Refused(_)) => Err(undeliverable.into()),
        checked => checked.and_then(|_| ensure(assistant.allows(Need::Add), undeliverable)),
    }
}
