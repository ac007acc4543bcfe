//! Keeps an open note in step with the other servers that have it open.

use base64::prelude::*;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_sync::Message;

use super::Outbox;
use super::state::State;
use crate::cluster::Notice;
use crate::{Core, Result};

/// Applies and relays what has been added to the note's log.
pub(crate) async fn follow(core: &Core, note: NoteId) -> Result<()> {
    let Some(room) = core.rooms.find(note) else { return Ok(()) };
    let _journal = room.journal.lock().await;
    let state = &mut *room.state.lock().await;
    if !state.loaded {
        return Ok(());
    }
    match room.catch_up(core, state).await {
        Err(error) if error.is(Code::NotFound) => Ok(()),
        outcome => outcome,
    }
}

/// Follows every open note whose log is ahead of it.
pub(crate) async fn follow_all(core: &Core) -> Result<()> {
    for rooms in core.rooms.all().chunks(256) {
        let ids = Vec::from_iter(rooms.iter().map(|room| room.id));
        let heads = sql!("SELECT note_id, head_seq FROM documents WHERE note_id IN ").list(&ids);
        for (note, head) in heads.all::<(NoteId, i64)>(&mut core.db.reader()).await? {
            let Some(room) = core.rooms.find(note) else { continue };
            let is_behind = room.state.lock().await.seq < head;
            if is_behind {
                follow(core, note).await?;
            }
        }
    }
    Ok(())
}

pub(crate) async fn show_who_is_here(core: &Core, note: NoteId) {
    let Some(room) = core.rooms.find(note) else { return };
    let state = room.state.lock().await;
    let updates = state.seats.iter().filter_map(|seat| state.roster.announced_by(seat.id));
    updates.for_each(|update| state.show_elsewhere(&update));
}

pub(crate) async fn mirror(core: &Core, note: NoteId, update: &str) {
    let Some((room, update)) = core.rooms.find(note).zip(BASE64_STANDARD.decode(update).ok())
    else {
        return;
    };
    let mut state = room.state.lock().await;
    if let Ok(Some(accepted)) = state.roster.mirror(&update) {
        state.relay(Message::Awareness(&accepted));
    }
}

/// A server that dies does not say that its people left. Call less often than clients renew.
pub(crate) async fn forget_the_silent(core: &Core) {
    for room in core.rooms.all() {
        let mut state = room.state.lock().await;
        if let Some(removal) = state.roster.forget_silent_mirrors() {
            state.relay(Message::Awareness(&removal));
        }
    }
}

impl State {
    /// Relays a change of presence to the seats here, and to the other servers.
    pub(super) fn show(&self, update: &[u8]) {
        self.relay(Message::Awareness(update));
        self.show_elsewhere(update);
    }

    /// Everyone renews their state to everyone, so a write for each would grow as their square.
    pub(super) fn show_soon(&self, update: &[u8]) {
        self.deliver(Message::Awareness(update), None, Outbox::hold);
        self.show_elsewhere(update);
    }

    fn show_elsewhere(&self, update: &[u8]) {
        self.cluster.mention(|| Notice::Presence(self.note, BASE64_STANDARD.encode(update)));
    }
}
