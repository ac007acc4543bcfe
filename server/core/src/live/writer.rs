//! The one way in which the server changes a note's text: diff, commit, then relay.

use std::ops::Range;
use std::sync::Arc;

use knotwork_markdown::{self as markdown, Splice};
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::limits::Limit;
use knotwork_model::time::SECOND;
use knotwork_sync::{Message, NoteDoc};
use tokio::sync::OwnedMutexGuard;

use super::derive::{Analysis, News, Sample};
use super::log::{self, Entry};
use super::room::Room;
use super::state::State;
use super::view::{Recent, View};
use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Core, Result};

/// Holds a note still. Unless `commit` succeeds, dropping it leaves the note as it was.
pub(crate) struct Writer {
    core: Core,
    room: Arc<Room>,
    state: OwnedMutexGuard<State>,
    _journal: OwnedMutexGuard<()>,
    staged: Option<Staged>,
    /// The document before staging, since yrs cannot take an update back.
    backup: Option<Vec<Vec<u8>>>,
}

struct Staged {
    entry: Entry,
    agent_label: Option<String>,
    analysis: Analysis,
    /// Set once it is stored.
    news: Option<News>,
}

/// Repeats a write from its `Writer::open` on, while other servers get in ahead of it.
pub(crate) async fn retrying<T, F: Future<Output = Result<T>>>(write: impl Fn() -> F) -> Result<T> {
    const ATTEMPTS: usize = 20;
    for _ in 1..ATTEMPTS {
        match write().await {
            Err(error) if error.is(Code::TransactionLost) => {}
            outcome => return outcome,
        }
    }
    write().await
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

    /// With the staged edit, if there is one.
    pub fn read(&mut self) -> Arc<View> {
        self.state.keep_view(self.core.now()).view.clone()
    }

    /// Prepares the smallest edit that turns the text into `target`. Stage once, before beginning
    /// the transaction, since it is the slow part.
    pub async fn stage(&mut self, actor: &Actor, target: &str) -> Result<()> {
        let (range, insert) = (0..self.read().text.len(), markdown::normalize(target).into_owned());
        self.stage_parts(actor, vec![Splice { range, insert }]).await
    }

    /// As `stage`, for ascending ranges. Nothing outside them is touched.
    pub async fn stage_parts(&mut self, actor: &Actor, parts: Vec<Splice>) -> Result<()> {
        let before = self.read();
        let current = before.clone();
        let bytes = parts.iter().map(|part| part.range.len() + part.insert.len()).sum();
        let refine = move |Splice { range, insert }| {
            let shift = |within: Range<usize>| range.start + within.start..range.start + within.end;
            let splices = markdown::diff(&current.text[range.clone()], &insert).into_iter();
            Vec::from_iter(splices.map(|splice| Splice { range: shift(splice.range), ..splice }))
        };
        let splices = self
            .core
            .compute(bytes, move || Vec::from_iter(parts.into_iter().flat_map(refine)))
            .await?;
        if splices.is_empty() {
            return Ok(());
        }
        let limit = self.core.limit(Limit::NoteMaxBytes);
        self.back_up(limit as usize);
        let size_before = self.state.size();
        let changes = splices.iter().map(Splice::parts);
        let view = View::new(before.spliced(changes.clone(), self.state.doc.next_id()));
        let update = self.state.doc.splice(changes);
        let (revision, used_at) = (self.state.doc.revision(), self.core.now());
        self.state.recent = Some(Recent { revision, used_at, view, backup: Vec::new() });
        self.state.grow(update.len());
        let fits = self.state.has_room(0, limit as usize)
            || self.state.size() <= size_before
            || splices.iter().all(|splice| splice.insert.is_empty());
        ensure(fits, Code::NoteTooLarge.over(limit))?;

        // The server's own Yjs client has no typist, so new links fall to the last author.
        let analysis = Sample::take(&mut self.state).analyse(&self.core).await?;
        let entry = Entry::new(update, actor.id(), self.core.now());
        self.staged =
            Some(Staged { entry, agent_label: actor.agent_label(), analysis, news: None });
        Ok(())
    }

    /// Puts the staged edit and any pending typing in `tx`. Only a caller that goes on to read what
    /// they changed needs to call this, or one that commits several blank notes itself.
    pub async fn store(&mut self, tx: &mut Conn) -> Result<()> {
        let Some(staged) = self.staged.as_mut().filter(|staged| staged.news.is_none()) else {
            return Ok(());
        };
        let (id, mut entries) = (self.room.id, self.state.pending.clone());
        entries.push(staged.entry.clone());
        let expected = self.state.seq + entries.len() as i64;
        let head = log::append(tx, &[(id, entries)]).await?.remove(&id).ok_or(Code::NotFound)?;
        // Another process wrote since `open`, so the edit was made from an old text.
        ensure(head == expected, Code::TransactionLost.retry_after(SECOND))?;
        if let Some(label) = &staged.agent_label {
            sql!(
                "UPDATE updates SET agent_label = $3 WHERE note_id = $1 AND seq = $2",
                id,
                head,
                label
            )
            .run(tx)
            .await?;
        }
        staged.news = Some(staged.analysis.store(&self.core, tx, id, head).await?);
        Ok(())
    }

    /// Commits `tx` with the staged edit in it, and then shows the edit.
    pub async fn commit(mut self, mut tx: Conn) -> Result<()> {
        self.store(&mut tx).await?;
        tx.commit().await?;
        let Some(Staged { entry, analysis, news, .. }) = self.staged.take() else { return Ok(()) };
        let (core, id, typed) = (self.core.clone(), self.room.id, self.state.pending.len());
        let head = self.state.seq + typed as i64 + 1;
        let backup = self.backup.take().into_iter().flatten().chain([entry.update.clone()]);
        self.state.keep_view(core.now()).backup = backup.collect();
        self.state.seq = head;
        self.state.committed(typed);
        self.state.derived(&analysis, head, core.now());
        self.state.relay(Message::Update(&entry.update));
        drop(self);
        news.unwrap_or_default().tell(&core, id).await;
        Ok(())
    }

    /// Encoding walks the note's whole history, so a run of writes shares one encoding. Near the
    /// limit it is done anyway, since it also makes the size exact.
    fn back_up(&mut self, limit: usize) {
        const MAX_RUN: usize = 100;
        let kept = std::mem::take(&mut self.state.keep_view(self.core.now()).backup);
        let is_usable = (1..MAX_RUN).contains(&kept.len()) && self.state.size() < limit / 2;
        self.backup = Some(if is_usable { kept } else { vec![self.state.measure()] });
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
        (self.state.doc, self.state.recent) = (NoteDoc::new(self.core.new_client_id()), None);
        if self.state.doc.restore(backup.iter().map(Vec::as_slice)).is_err() {
            self.state.forget();
        }
        self.state.measure();
    }
}
