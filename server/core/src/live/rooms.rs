//! The notes in memory: opening them, tending them, and letting them go.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use knotwork_model::id::NoteId;
use knotwork_model::limits::{Limit, MIB};
use knotwork_sync::{Message, notice};
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedMutexGuard};

use super::room::Room;
use super::state::State;
use super::{View, commit, derive, log, polled};
use crate::cluster::Notice;
use crate::jobs::log_failure;
use crate::{Core, Result};

/// What is derived may lag typing by this much before a reader waits for it to catch up.
const DERIVE_AFTER: Duration = Duration::from_millis(1500);
/// While nobody asks, deriving waits for a pause in the typing, but not for ever.
const PAUSE: Duration = Duration::from_secs(1);
const DERIVE_WITHOUT_PAUSE_AFTER: Duration = Duration::from_secs(30);
const EVICT_AFTER: Duration = Duration::from_secs(30);
const COMPACT_AFTER_ENTRIES: i64 = 1000;

#[derive(Default)]
pub(crate) struct Rooms {
    open: Mutex<HashMap<NoteId, Arc<Room>>>,
    /// Rooms with typing to commit.
    queue: Mutex<Vec<Arc<Room>>>,
    pub(super) enqueued: Notify,
    /// Counts changes of access, so that a seat which joined during one is checked again.
    pub(super) access_changes: AtomicU64,
    last_seat: AtomicU64,
    /// The stored size of the notes that have seats, which cannot be evicted.
    pub(super) seated_bytes: AtomicUsize,
    pub(super) polled: polled::Links,
    /// Shared by every assistant on show, which counts them.
    pub(super) assistants: Arc<()>,
}

impl Rooms {
    pub(super) fn room(&self, core: &Core, id: NoteId) -> Arc<Room> {
        self.open.lock().entry(id).or_insert_with(|| Arc::new(Room::new(core, id))).clone()
    }

    pub(super) fn find(&self, id: NoteId) -> Option<Arc<Room>> {
        self.open.lock().get(&id).cloned()
    }

    pub(super) fn all(&self) -> Vec<Arc<Room>> {
        self.open.lock().values().cloned().collect()
    }

    pub(super) fn enqueue(&self, room: Arc<Room>) {
        self.queue.lock().push(room);
        self.enqueued.notify_one();
    }

    pub(super) fn queued(&self) -> Vec<Arc<Room>> {
        self.queue.lock().clone()
    }

    pub(super) fn take_queue(&self) -> Vec<Arc<Room>> {
        mem::take(&mut self.queue.lock())
    }

    pub(super) fn new_seat_id(&self) -> u64 {
        self.last_seat.fetch_add(1, Ordering::Relaxed)
    }
}

/// The note's room with its document built. A room stays in memory while anyone holds it.
pub(super) async fn open(core: &Core, id: NoteId) -> Result<(Arc<Room>, OwnedMutexGuard<State>)> {
    let (room, mut state) = open_packed(core, id).await?;
    room.unpack(core, &mut state).await?;
    Ok((room, state))
}

/// As `open`, but the document may be left packed, which is enough to seat someone.
pub(super) async fn open_packed(
    core: &Core,
    id: NoteId,
) -> Result<(Arc<Room>, OwnedMutexGuard<State>)> {
    let room = core.rooms.room(core, id);
    let mut state = room.state.clone().lock_owned().await;
    room.load(core, &mut state).await?;
    state.used_at = core.now();
    Ok((room, state))
}

/// The live text, with typing that is not yet on disk.
pub(crate) async fn read(core: &Core, id: NoteId) -> Result<Arc<View>> {
    Ok(open(core, id).await?.1.keep_view(core.now()).view.clone())
}

pub(crate) async fn text(core: &Core, id: NoteId) -> Result<String> {
    Ok(open(core, id).await?.1.text())
}

/// The live text, and how many updates made it. A note that is not in memory is not kept there,
/// so this suits reading many.
pub(crate) async fn peek(core: &Core, id: NoteId) -> Result<(String, i64)> {
    let room = core.rooms.find(id).unwrap_or_else(|| Arc::new(Room::new(core, id)));
    let mut state = room.state.lock().await;
    room.load(core, &mut state).await?;
    room.unpack(core, &mut state).await?;
    Ok((state.text(), state.seq + state.pending.len() as i64))
}

#[derive(Default)]
pub struct Load {
    pub notes: usize,
    pub bytes: usize,
    pub seats: usize,
    pub unstored: usize,
}

pub async fn load(core: &Core) -> Load {
    let mut load = Load::default();
    for room in core.rooms.all() {
        let state = room.state.lock().await;
        load.notes += 1;
        load.bytes += state.size();
        load.seats += state.seats.len();
        load.unstored += state.pending.len();
    }
    load
}

/// Sends the renewals of presence that no other write has taken along. It waits for nothing, so
/// that slow storage cannot make people seem to have left.
pub fn send_renewals(core: &Core) {
    for room in core.rooms.all() {
        room.state.try_lock().iter().for_each(|state| state.flush());
    }
}

/// Derives what is due, compacts long logs, and evicts idle notes. One failure stops no other.
pub async fn tend(core: &Core) -> Result<()> {
    polled::close_idle(core).await;
    let now = core.now();
    let (mut due, mut idle, mut total_bytes) = (Vec::new(), Vec::new(), 0);
    let (mut long, mut seated_bytes) = (Vec::new(), 0);
    for room in core.rooms.all() {
        let Ok(mut state) = room.state.try_lock() else {
            seated_bytes += room.seated_bytes.load(Ordering::Relaxed);
            continue;
        };
        let seated = if state.seats.is_empty() { 0 } else { state.size() };
        room.seated_bytes.store(seated, Ordering::Relaxed);
        seated_bytes += seated;
        total_bytes += state.size();
        state.tend_assistants(now);
        state.forget_old_view(now);
        // A reader on another server cannot ask for it, and rescued text is only in memory.
        let is_wanted = now.since(state.typed_at) >= PAUSE
            || core.cluster.has_company()
            || state.rescued.is_some();
        if state.lag(now) >= if is_wanted { DERIVE_AFTER } else { DERIVE_WITHOUT_PAUSE_AFTER } {
            due.push(room.clone());
        }
        if state.derived_seq - state.snapshot_seq >= COMPACT_AFTER_ENTRIES {
            long.push(room.clone());
        }
        if !state.seats.is_empty() {
            state.used_at = now;
        } else if state.underived_since.is_none() {
            idle.push((state.used_at, state.size(), room.clone()));
        }
    }
    core.rooms.seated_bytes.store(seated_bytes, Ordering::Relaxed);
    let mut outcome = derive::rooms(core, &due).await;
    for room in long {
        outcome = outcome.and(compact(core, &room).await);
    }
    drop(due);

    idle.sort_unstable_by_key(|&(used_at, ..)| used_at);
    for (used_at, bytes, room) in idle {
        let is_crowded = total_bytes as i64 > core.limit(Limit::NoteCacheMb) * MIB;
        if is_crowded || now.since(used_at) >= EVICT_AFTER {
            outcome = outcome.and(compact(core, &room).await);
            evict(core, room);
            total_bytes -= bytes;
        }
    }
    outcome
}

/// Call before reading links, searchable text or last edits, which are then under two seconds
/// old. If storage is failing, the reader still gets what it holds.
pub(crate) async fn derive_overdue(core: &Core) {
    let (now, mut rooms) = (core.now(), core.rooms.all());
    rooms.retain(|room| room.state.try_lock().is_ok_and(|state| state.lag(now) >= DERIVE_AFTER));
    log_failure("deriving notes", derive::rooms(core, &rooms).await);
}

/// Whether what is derived from the note is about to change. It does not wait for a busy room.
pub(crate) fn has_underived_typing(core: &Core, id: NoteId) -> bool {
    let is_behind =
        |room: Arc<Room>| room.state.try_lock().is_ok_and(|state| state.underived_since.is_some());
    core.rooms.find(id).is_some_and(is_behind)
}

/// Brings storage and everything derived up to date with those of the notes that are open.
pub(crate) async fn settle_notes(core: &Core, ids: &[NoteId]) -> Result<()> {
    let rooms = Vec::from_iter(ids.iter().filter_map(|&id| core.rooms.find(id)));
    commit::rooms(core, &rooms).await?;
    derive::rooms(core, &rooms).await
}

/// Leaves every open note stored. The rest only spares the next start some work.
pub(crate) async fn settle(core: &Core) -> Result<()> {
    let rooms = core.rooms.all();
    commit::rooms(core, &rooms).await?;
    log_failure("deriving notes", derive::rooms(core, &rooms).await);
    for room in rooms {
        log_failure("compacting a note", compact(core, &room).await);
    }
    Ok(())
}

/// Tells the tabs that have these notes open to fetch their links again.
pub(crate) async fn announce_links(core: &Core, notes: &[NoteId]) {
    if !notes.is_empty() {
        core.cluster.tell(Notice::Links(notes.into()));
    }
    announce_links_here(core, notes).await;
}

pub(crate) async fn announce_links_here(core: &Core, notes: &[NoteId]) {
    for room in notes.iter().filter_map(|&id| core.rooms.find(id)) {
        room.state.lock().await.relay(Message::Stateless(notice::LINKS_CHANGED));
    }
}

/// The snapshot may hold more than the entries it replaces, which does no harm: applying an
/// update twice changes nothing.
async fn compact(core: &Core, room: &Room) -> Result<()> {
    let (seq, snapshot) = {
        let mut state = room.state.lock().await;
        if state.derived_seq.min(state.seq) <= state.snapshot_seq {
            return Ok(());
        }
        (state.derived_seq.min(state.seq), state.measure())
    };
    let mut tx = core.db.begin().await?;
    let compacted = log::compact(&mut tx, room.id, seq, snapshot).await?;
    tx.commit().await?;
    if compacted {
        room.state.lock().await.snapshot_seq = seq;
    }
    Ok(())
}

fn evict(core: &Core, room: Arc<Room>) {
    let mut open = core.rooms.open.lock();
    // A socket, a request or the commit queue would be a third holder.
    let is_unused = Arc::strong_count(&room) == 2
        && room.state.try_lock().is_ok_and(|state| state.underived_since.is_none());
    if is_unused {
        open.remove(&room.id);
    }
}
