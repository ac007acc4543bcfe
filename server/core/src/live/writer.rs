//! The one way in which the server changes a note's text: diff, commit, then relay.

use std::sync::Arc;

use knotwork_markdown as markdown;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::limits::Limit;
use knotwork_model::time::SECOND;
use knotwork_sync::{Message, NoteDoc};
use tokio::sync::OwnedMutexGuard;

use super::derive::{Analysis, Sample};
use super::log::{self, Entry};
use super::room::{Room, splice};
use super::state::State;
use crate::db::Conn;
use crate::error::ensure;
use crate::{Core, Result};

/// Holds a note still. Unless `commit` succeeds, dropping it leaves the note as it was.
pub(crate) struct Writer {
    core: Core,
    room: Arc<Room>,
    state: OwnedMutexGuard<State>,
    _journal: OwnedMutexGuard<()>,
    staged: Option<(Entry, Analysis)>,
    /// The document before staging, since yrs cannot take an update back.
    backup: Option<Vec<u8>>,
}

impl Writer {
    pub async fn open(core: &Core, id: NoteId) -> Result<Self> {
        let mut writer = Self::lock(core, core.rooms.room(core, id)).await;
        writer.room.catch_up(core, &mut writer.state).await?;
        writer.state.used_at = core.now();
        Ok(writer)
    }

    /// For a note that the transaction given to `commit` creates.
    pub async fn blank(core: &Core, id: NoteId) -> Result<Self> {
        // A purged note stays in memory for a while, and a new one with its id must not find it.
        ensure(core.rooms.find(id).is_none(), Code::Conflict)?;
        Ok(Self::lock(core, Arc::new(Room::new(core, id))).await)
    }

    pub fn text(&self) -> String {
        self.state.doc.text()
    }

    /// Prepares the smallest edit that turns the text into `target`. Call it once, before
    /// beginning the transaction, since it is the slow part.
    pub async fn stage(&mut self, author: UserId, target: &str) -> Result<()> {
        let (current, target) = (self.text(), markdown::normalize(target).into_owned());
        let bytes = current.len() + target.len();
        let splices = self.core.compute(bytes, move || markdown::diff(&current, &target)).await?;
        if splices.is_empty() {
            return Ok(());
        }
        let size_before = self.backup.insert(self.state.measure()).len();
        let update = splice(&mut self.state.doc, &splices);
        self.state.grow(update.len());
        let limit = self.core.limit(Limit::NoteMaxBytes);
        let fits = self.state.has_room(0, limit as usize)
            || self.state.size() <= size_before
            || splices.iter().all(|splice| splice.insert.is_empty());
        ensure(fits, Code::NoteTooLarge.over(limit))?;

        // The server's own Yjs client has no typist, so new links fall to the last author.
        let analysis = Sample::take(&self.state).analyse(&self.core).await?;
        self.staged = Some((Entry { update, author, at: self.core.now() }, analysis));
        Ok(())
    }

    /// Commits `tx` with the staged edit and any pending typing in it, and then shows the edit.
    pub async fn commit(mut self, mut tx: Conn) -> Result<()> {
        let Some((entry, analysis)) = self.staged.take() else { return tx.commit().await };
        let (core, id) = (self.core.clone(), self.room.id);
        let mut entries = self.state.pending.clone();
        entries.push(entry.clone());
        let head =
            log::append(&mut tx, &[(id, &entries)]).await?.remove(&id).ok_or(Code::NotFound)?;
        // Another process wrote since `open`, so the edit was made from an old text.
        let is_current = head == self.state.seq + entries.len() as i64;
        ensure(is_current, Code::ServerBusy.retry_after(SECOND))?;
        let news = analysis.store(&core, &mut tx, id, head).await?;
        tx.commit().await?;

        self.backup = None;
        self.state.seq = head;
        self.state.committed(entries.len() - 1);
        self.state.derived(&analysis, head, core.now());
        self.state.relay(Message::Update(&entry.update), None);
        drop(self);
        news.tell(&core, id).await;
        Ok(())
    }

    async fn lock(core: &Core, room: Arc<Room>) -> Self {
        let _journal = room.journal.clone().lock_owned().await;
        let state = room.state.clone().lock_owned().await;
        Self { core: core.clone(), room, state, _journal, staged: None, backup: None }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let Some(backup) = self.backup.take() else { return };
        self.state.doc = NoteDoc::new(self.core.new_client_id());
        if self.state.doc.restore([&backup[..]]).is_err() {
            self.state.forget();
        }
        self.state.measure();
    }
}
