//! Showing an assistant at work to the people who have the note open.

use std::sync::Arc;
use std::time::Duration;

use knotwork_model::id::{ConnectionId, NoteId};
use knotwork_model::time::Timestamp;
use knotwork_sync::{AssistantState, CharId, Message};
use serde::{Deserialize, Serialize};

use super::state::State;
use crate::cluster::Notice;
use crate::{Actor, Core};

const IDLE: Duration = Duration::from_secs(120);
/// Clients drop a state that is not renewed.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
const MAX_ON_SITE: usize = 500;

pub(super) struct Assistant {
    seat: u64,
    state: AssistantState,
    active_at: Timestamp,
    shown_at: Timestamp,
    _counted: Arc<()>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sighting {
    connection: ConnectionId,
    handle: String,
    label: String,
    cursor: Option<CharId>,
}

/// Puts the actor's cursor before a character, or at the start. It does nothing for a session.
pub(crate) async fn show_assistant(
    core: &Core,
    actor: &Actor,
    note: NoteId,
    cursor: Option<CharId>,
) {
    let Some(connection) = actor.connection.as_deref() else { return };
    let (handle, label) = (actor.user.handle.clone(), connection.agent_label.clone());
    let sighting = Sighting { connection: connection.id, handle, label, cursor };
    core.cluster.mention(|| Notice::Assistant(note, sighting.clone()));
    show_assistant_here(core, note, sighting).await;
}

/// Each server shows an assistant to its own seats, since any of them may take its next call.
pub(crate) async fn show_assistant_here(core: &Core, note: NoteId, sighting: Sighting) {
    let Some(room) = core.rooms.find(note) else { return };
    let Sighting { connection, handle, label, cursor } = sighting;
    let mut state = room.state.lock().await;
    let known = state.assistants.get(&connection).map(|known| (known.seat, known.state.client_id));
    let is_full = known.is_none() && Arc::strong_count(&core.rooms.assistants) > MAX_ON_SITE;
    if state.seats.is_empty() || is_full {
        return;
    }
    let (seat, client_id) =
        known.unwrap_or_else(|| (core.rooms.new_seat_id(), core.new_client_id()));
    let assistant = Assistant {
        seat,
        state: AssistantState { client_id, id: connection.to_string(), handle, label, cursor },
        active_at: core.now(),
        shown_at: Timestamp::default(),
        _counted: core.rooms.assistants.clone(),
    };
    state.assistants.insert(connection, assistant);
    state.tend_assistants(core.now());
}

impl State {
    pub(super) fn tend_assistants(&mut self, now: Timestamp) {
        let (roster, is_watched, mut updates) =
            (&mut self.roster, !self.seats.is_empty(), Vec::new());
        self.assistants.retain(|_, assistant| {
            let stays = is_watched && now.since(assistant.active_at) < IDLE;
            if !stays {
                updates.extend(roster.leave(assistant.seat));
            } else if now.since(assistant.shown_at) >= KEEP_ALIVE {
                assistant.shown_at = now;
                updates.extend(roster.present(assistant.seat, &assistant.state));
            }
            stays
        });
        for update in updates {
            self.relay(Message::Awareness(&update));
        }
    }
}
