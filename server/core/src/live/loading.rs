//! Brings a note from storage into its room.

use anyhow::anyhow;
use bytes::Bytes;
use knotwork_model::error::Code;
use knotwork_sync::{Malformed, Message, NoteDoc};

use super::room::Room;
use super::state::State;
use super::{Outbox, log};
use crate::{Core, Error, Result};

impl Room {
    /// Reads the note unless the room has it. The document may be left packed.
    ///
    /// What another server has just acknowledged must be read here, before its notice arrives.
    pub async fn load(&self, core: &Core, state: &mut State) -> Result<()> {
        if !state.loaded || core.cluster.has_company() {
            self.read_log(core, state).await?;
        }
        Ok(())
    }

    /// Applies whatever storage holds that the document does not.
    pub async fn catch_up(&self, core: &Core, state: &mut State) -> Result<()> {
        self.read_log(core, state).await?;
        self.unpack(core, state).await
    }

    pub async fn unpack(&self, core: &Core, state: &mut State) -> Result<()> {
        if let Some(snapshot) = state.packed.clone() {
            state.doc = self.build(core, vec![snapshot]).await?;
            state.packed = None;
        }
        Ok(())
    }

    async fn read_log(&self, core: &Core, state: &mut State) -> Result<()> {
        let Some(tail) = log::read_after(&mut core.db.reader(), self.id, state.seq).await? else {
            state.abandon();
            return Err(Code::NotFound.into());
        };
        let bytes = tail.updates.iter().map(Bytes::len).sum();
        let is_settled =
            tail.snapshot_seq == Some(tail.head_seq) && tail.derived_seq == tail.head_seq;
        match &tail.updates[..] {
            [] if state.loaded => {}
            updates if state.loaded => {
                self.unpack(core, state).await?;
                updates
                    .iter()
                    .for_each(|update| state.deliver(Message::Update(update), None, Outbox::hold));
                state.flush();
                let restored = state.doc.restore(updates.iter().map(Bytes::as_ref));
                restored.map_err(|error| self.unreadable(error))?;
            }
            [snapshot] if is_settled => state.packed = Some(snapshot.clone()),
            _ => state.doc = self.build(core, tail.updates).await?,
        }
        state.grow(bytes);
        state.loaded = true;
        state.seq = tail.head_seq;
        state.snapshot_seq = tail.snapshot_seq.unwrap_or(state.snapshot_seq);
        state.derived_seq = tail.derived_seq;
        if state.derived_seq < state.seq {
            state.underived_since.get_or_insert(core.now());
        }
        Ok(())
    }

    async fn build(&self, core: &Core, updates: Vec<Bytes>) -> Result<NoteDoc> {
        let (mut doc, bytes) =
            (NoteDoc::new(core.new_client_id()), updates.iter().map(Bytes::len).sum());
        let restore = move || doc.restore(updates.iter().map(Bytes::as_ref)).map(|()| doc);
        core.compute(bytes, restore).await?.map_err(|error| self.unreadable(error))
    }

    fn unreadable(&self, error: Malformed) -> Error {
        anyhow!("note {} is unreadable in storage: {error}", self.id).into()
    }
}
