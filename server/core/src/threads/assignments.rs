//! Requests as their connection sees them: reading, claiming, reporting and completing.

use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, NoteId, RequestId};
use knotwork_model::text;
use knotwork_model::threads::{RequestPart, RequestState};
use knotwork_model::time::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::requests::{self, Stored};
use crate::db::{Conn, Query};
use crate::error::ensure;
use crate::notes::access;
use crate::notes::create::Draft;
use crate::operations::{self, Entity};
use crate::rates::Budget;
use crate::{Actor, Core, Result, activity, live, secret};

const PAGE: usize = 50;

#[derive(Serialize)]
pub struct Assignment {
    pub id: RequestId,
    pub state: RequestState,
    pub message: Option<String>,
    pub note_id: NoteId,
    pub thread_id: Option<FolderId>,
    /// The first line of the request.
    pub title: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

from_row!(Assignment { id, state, message, note_id, thread_id, title, created_at, updated_at });

/// A request's own note, or one that followed it.
#[derive(Serialize)]
pub struct Turn {
    pub note_id: NoteId,
    pub kind: RequestPart,
    pub content: String,
    pub created_at: Timestamp,
}

/// What a connection says of a request.
#[derive(Default)]
pub struct Report {
    pub claim_id: Option<String>,
    pub message: Option<String>,
    /// A question, or with `Completed` the result.
    pub content: Option<String>,
}

/// Oldest first.
pub async fn list(
    core: &Core,
    actor: &Actor,
    states: &[RequestState],
    cursor: Option<&str>,
) -> Result<(Vec<Assignment>, Option<String>)> {
    let foreign = || Code::InvalidBody.because("That cursor did not come from this list.");
    let after = cursor.map(|cursor| {
        cursor
            .split_once('_')
            .and_then(|(time, id)| Some((time.parse().ok()?, id.parse().ok()?)))
            .ok_or_else(foreign)
    });
    let (time, id): (i64, RequestId) = after.transpose()?.unwrap_or_default();
    let page = select(actor)?
        .then(" AND (r.created_at, r.id) > ($2, $3) AND r.state IN ")
        .bind(&time)
        .bind(&id)
        .list(states);
    let mut page: Vec<Assignment> = page
        .then(" ORDER BY r.created_at, r.id LIMIT ")
        .value(&(PAGE + 1))
        .all(&mut core.db.reader())
        .await?;
    let has_more = page.len() > PAGE && page.pop().is_some();
    for assignment in &mut page {
        deliver(core, assignment).await?;
    }
    let next =
        page.last().filter(|_| has_more).map(|last| format!("{}_{}", last.created_at.0, last.id));
    Ok((page, next))
}

pub async fn get(core: &Core, actor: &Actor, id: RequestId) -> Result<(Assignment, Vec<Turn>)> {
    let db = &mut core.db.reader();
    let mut assignment = find(db, actor, id).await?;
    deliver(core, &mut assignment).await?;
    let parts = sql!(
        "SELECT id, request_part, created_at FROM notes WHERE request_id = $1 AND trashed_at IS NULL ORDER BY created_at",
        id
    );
    let mut turns = Vec::new();
    for (note_id, kind, created_at) in parts.all(db).await? {
        if access::find(db, actor, note_id).await?.is_some() {
            turns.push(Turn {
                note_id,
                kind,
                content: live::peek(core, note_id).await?.0,
                created_at,
            });
        }
    }
    Ok((assignment, turns))
}

/// Moves a request to `state`. With no `claim_id` it first claims it, which only one caller can.
pub async fn report(
    core: &Core,
    actor: &Actor,
    id: RequestId,
    state: RequestState,
    report: Report,
) -> Result<()> {
    let message =
        report.message.as_deref().map(|message| text::line(message, 200, "message")).transpose()?;
    let db = &mut core.db.reader();
    let note = find(db, actor, id).await?.note_id;
    let place = requests::place_of(db, actor, note).await?;
    let mut draft = match report.content {
        Some(content) => {
            core.spend(Budget::Edit, actor.id())?;
            Some(Draft::new(core, actor, core.new_id(), None, Some(content)).await?)
        }
        None => None,
    };

    let mut tx = core.db.begin().await?;
    // The space before the request, in the order that moving a thread takes them.
    access::lock(&mut tx, actor, note, |may| may.read).await?;
    let request = requests::lock(&mut tx, id).await?;
    ensure(request.state.is_open(), Code::RequestClosed)?;
    let claim_id = claim(core, &request, report.claim_id)?;
    // Only the end of the work answers a wish to cancel it.
    let state = if state.is_open() && request.state == RequestState::CancellationRequested {
        request.state
    } else {
        state
    };
    requests::set_state(core, &mut tx, id, state).await?;
    let update = sql!(
        "UPDATE requests SET message = $2, claim_hash = $3 WHERE id = $1",
        id,
        message,
        secret::hash(&claim_id)
    );
    update.run(&mut tx).await?;
    let mut receipt = json!({ "entity_id": id, "state": state });
    if request.claim_hash.is_none() {
        receipt["claim_id"] = claim_id.into();
    }
    if let Some(draft) = &mut draft {
        let deed = draft.insert(core, &mut tx, actor, place).await?;
        let part = if state == RequestState::Completed {
            RequestPart::Result
        } else {
            RequestPart::Question
        };
        requests::join(&mut tx, draft.id, id, part).await?;
        activity::log(core, &mut tx, actor, &deed).await?;
        receipt["note_id"] = json!(draft.id);
    }
    operations::prove(
        core,
        &mut tx,
        actor,
        Entity::Note(draft.as_ref().map_or(note, |draft| draft.id)),
        receipt,
    )
    .await?;
    match draft {
        Some(draft) => draft.commit(core, tx).await?,
        None => tx.commit().await?,
    }
    core.publish_note(note).await
}

fn claim(core: &Core, request: &Stored, claim_id: Option<String>) -> Result<String> {
    match (&request.claim_hash, claim_id) {
        (None, None) => Ok(core.world.token()),
        (Some(hash), Some(claim_id)) if *hash == secret::hash(&claim_id) => Ok(claim_id),
        (None, Some(_)) => Err(Code::InvalidBody.because("Nobody has claimed this request. Leave claim_id out.").into()),
        (Some(_), _) => Err(Code::AlreadyClaimed.because("This request is already claimed. Send its claim_id, or leave it to whoever holds that.").into()),
    }
}

async fn deliver(core: &Core, assignment: &mut Assignment) -> Result<()> {
    let delivery = sql!(
        "UPDATE requests SET state = 'delivered', updated_at = $2 WHERE id = $1 AND state = 'queued'",
        assignment.id,
        core.now()
    );
    if assignment.state == RequestState::Queued && delivery.run(&mut core.db.writer()).await? > 0 {
        assignment.state = RequestState::Delivered;
        core.publish_note(assignment.note_id).await?;
    }
    Ok(())
}

async fn find(db: &mut Conn, actor: &Actor, id: RequestId) -> Result<Assignment> {
    Ok(select(actor)?.then(" AND r.id = ").value(&id).optional(db).await?.ok_or(Code::NotFound)?)
}

fn select(actor: &Actor) -> Result<Query> {
    actor.require(Need::Add)?;
    let is_receiver =
        actor.connection.as_ref().is_some_and(|connection| connection.receives_requests);
    ensure(is_receiver, Code::Forbidden.because("This connection does not receive requests. The person can turn that on in its settings."))?;
    let (visible, reached) =
        (access::visible_to(&format!("'{}'", actor.id())), actor.reaches_note());
    Ok(sql!(
        "SELECT r.*, n.folder_id AS thread_id, n.title FROM requests r JOIN notes n ON n.id = r.note_id
         WHERE r.connection_id = $1 AND n.trashed_at IS NULL AND {visible} AND {reached}",
        actor.connection_id(),
    ))
}
