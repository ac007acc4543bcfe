//! Who may sit in a note, when they ask and for as long as they stay.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::limits::{Limit, MIB};
use knotwork_model::notes::{CollabToken, CollabTokenRequest};
use knotwork_model::permissions::Role;
use knotwork_model::time::MINUTE;
use knotwork_sync::{Message, NOTE_SCHEMA_VERSION, reason};

use super::room::Room;
use super::state::Seat;
use super::{Outbox, rooms};
use crate::accounts::sessions;
use crate::cluster::Notice;
use crate::notes::access;
use crate::rates::Budget;
use crate::{Actor, Core, Error, Result};

const PURPOSE: &str = "collab";

/// The token names a session and a note. It grants nothing: access is checked when it is used.
pub async fn issue_token(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    request: CollabTokenRequest,
) -> Result<CollabToken> {
    core.spend(Budget::CollabToken, actor.id())?;
    let found = access::find(&mut core.db.reader(), actor, id).await?;
    let role = found.filter(|found| !found.is_trashed).map_or(Role::None, |found| found.note.role);
    let (version, expiry) = (request.note_schema_version.unwrap_or(0), core.now() + 2 * MINUTE);
    let claims = format!("{id}.{}.{version}.{}", actor.session, expiry.0);
    Ok(CollabToken {
        token: core.secret.seal(PURPOSE, &claims),
        role,
        restored_at: core.restored_at.get().copied(),
    })
}

pub(super) enum Denial {
    BadToken,
    Outdated,
    Forbidden,
    Deleted,
    TooManyOpen,
    ServerFull,
    Failed,
}

impl Denial {
    /// In answer to a token.
    pub fn on_entry(&self) -> &'static str {
        match self {
            Self::BadToken => reason::INVALID_TOKEN,
            Self::Outdated => reason::CLIENT_OUTDATED,
            Self::Forbidden => reason::FORBIDDEN,
            Self::Deleted => reason::NOTE_DELETING,
            Self::TooManyOpen => reason::TOO_MANY_OPEN,
            Self::ServerFull => reason::SERVER_FULL,
            Self::Failed => reason::SERVER_ERROR,
        }
    }
}

impl From<Error> for Denial {
    fn from(error: Error) -> Self {
        if error.is(Code::NotFound) {
            return Self::Deleted;
        }
        tracing::error!(%error, "cannot open a note");
        Self::Failed
    }
}

pub(super) struct Pass {
    note: NoteId,
    actor: Actor,
    editable: bool,
}

pub(super) async fn check_token(core: &Core, address: &str, token: &str) -> Result<Pass, Denial> {
    let claims = core.secret.open(PURPOSE, token).ok_or(Denial::BadToken)?;
    let [note, session, version, expiry] = claims.split('.').collect::<Vec<_>>()[..] else {
        return Err(Denial::BadToken);
    };
    let addressed = address.split('\0').next().and_then(|id| id.parse::<NoteId>().ok());
    let note = addressed.filter(|id| id.to_string() == note).ok_or(Denial::BadToken)?;
    if !expiry.parse().is_ok_and(|expiry: i64| expiry > core.now().0) {
        return Err(Denial::BadToken);
    }
    if version.parse() != Ok(NOTE_SCHEMA_VERSION) {
        return Err(Denial::Outdated);
    }
    check_session(core, note, session).await
}

/// Returns the room and the new seat's id.
pub(super) async fn enter(
    core: &Core,
    address: &str,
    token: &str,
    outbox: &Arc<Outbox>,
) -> Result<(Arc<Room>, u64), Denial> {
    let changes_before = core.rooms.access_changes.load(Ordering::SeqCst);
    let Pass { note, actor, editable } = check_token(core, address, token).await?;
    let _ticket = core.crowd.admit(actor.id()).or(Err(Denial::TooManyOpen))?;
    let seated_bytes = &core.rooms.seated_bytes;
    if seated_bytes.load(Ordering::Relaxed) as i64 >= core.limit(Limit::NoteCacheMb) * MIB {
        let room = core.rooms.find(note).ok_or(Denial::ServerFull)?;
        if room.state.lock().await.seats.is_empty() {
            return Err(Denial::ServerFull);
        }
    }
    let (room, mut state) = rooms::open_packed(core, note).await?;
    if state.seats.is_empty() {
        seated_bytes.fetch_add(state.size(), Ordering::Relaxed);
    }
    let id = core.rooms.new_seat_id();
    state.sit(Seat {
        id,
        address: address.to_owned(),
        has_usual_address: address == note.to_string(),
        outbox: outbox.clone(),
        actor: actor.into(),
        editable,
        synced: false,
        deferred: 0,
        _ticket,
    });
    drop(state);
    core.cluster.mention(|| Notice::Entered(note));
    if core.rooms.access_changes.load(Ordering::SeqCst) != changes_before {
        recheck_room(core, &room, |seat| seat.id == id).await;
    }
    Ok((room, id))
}

pub(crate) enum Seats<'a> {
    In(&'a [NoteId]),
    Of(&'a [UserId]),
    /// Those whose session has run out.
    Expired,
    All,
}

/// Call after committing anything that can change who may see or edit a note.
pub(crate) async fn recheck(core: &Core, seats: Seats<'_>) {
    core.cluster.tell(match seats {
        Seats::In(notes) => Notice::AccessTo(notes.into()),
        Seats::Of(users) => Notice::AccessOf(users.into()),
        Seats::Expired | Seats::All => Notice::Everything,
    });
    recheck_here(core, seats).await;
}

pub(crate) async fn recheck_here(core: &Core, seats: Seats<'_>) {
    core.rooms.access_changes.fetch_add(1, Ordering::SeqCst);
    let rooms = match seats {
        Seats::In(notes) => notes.iter().filter_map(|&id| core.rooms.find(id)).collect(),
        Seats::Of(_) | Seats::Expired | Seats::All => core.rooms.all(),
    };
    let now = core.now();
    for room in rooms {
        recheck_room(core, &room, |seat| match seats {
            Seats::In(_) | Seats::All => true,
            Seats::Of(users) => users.contains(&seat.actor.id()),
            Seats::Expired => seat.actor.session_ends_at <= now,
        })
        .await;
    }
}

/// The room stays locked meanwhile, so no edit passes under the old access, and two checks
/// cannot finish out of order.
async fn recheck_room(core: &Core, room: &Room, is_affected: impl Fn(&Seat) -> bool) {
    let mut state = room.state.lock().await;
    let mut by_session: HashMap<String, Vec<u64>> = HashMap::new();
    for seat in state.seats.iter().filter(|seat| is_affected(seat)) {
        by_session.entry(seat.actor.session.clone()).or_default().push(seat.id);
    }
    for (session, ids) in by_session {
        let verdict = check_session(core, room.id, &session).await;
        for id in ids {
            let Some(seat) = state.seat(id) else { continue };
            match &verdict {
                Ok(pass) => {
                    *seat.actor = pass.actor.clone();
                    if std::mem::replace(&mut seat.editable, pass.editable) != pass.editable {
                        seat.send(Message::Granted { editable: pass.editable });
                    }
                }
                Err(Denial::Failed) => state.drop_seat(id),
                Err(Denial::Deleted) => state.unseat(id, Some(reason::NOTE_DELETED)),
                Err(_) => state.unseat(id, Some(reason::REVOKED)),
            }
        }
    }
}

async fn check_session(core: &Core, note: NoteId, session: &str) -> Result<Pass, Denial> {
    let actor = sessions::resume(core, session).await?.ok_or(Denial::BadToken)?;
    let found =
        access::find(&mut core.db.reader(), &actor, note).await?.ok_or(Denial::Forbidden)?;
    if found.is_trashed {
        return Err(Denial::Deleted);
    }
    Ok(Pass { note, actor, editable: found.note.permissions.edit })
}
