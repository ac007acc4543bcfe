//! An open note: its document, who is in it, and the typing that is not yet on disk.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use knotwork_model::id::{ConnectionId, NoteId, UserId};
use knotwork_model::time::Timestamp;
use knotwork_sync::{Identity, Message, NoteDoc, Roster, notice, reason};

use super::assistants::Assistant;
use super::log::Entry;
use super::view::Recent;
use super::{Hangup, Outbox};
use crate::Actor;
use crate::cluster::{Cluster, Notice};
use crate::crowd::Ticket;
use crate::search::sections::Known;

pub(super) struct State {
    pub note: NoteId,
    pub cluster: Cluster,
    pub doc: NoteDoc,
    /// The stored document, which `doc` does not hold yet. A tab that has none of the note takes
    /// it as it is, so only an edit or a reading of the text pays for building it.
    pub packed: Option<Bytes>,
    pub recent: Option<Recent>,
    pub loaded: bool,
    /// The document holds the log up to here, and then `pending`.
    pub seq: i64,
    pub snapshot_seq: i64,
    pub derived_seq: i64,
    /// When the oldest entry past `derived_seq` was typed.
    pub underived_since: Option<Timestamp>,
    /// The sections whose text the last analysis stored.
    pub searchable: Known,
    pub typed_at: Timestamp,
    /// The encoded size when last measured, and the bytes of updates since.
    measured_bytes: usize,
    added_bytes: usize,
    pub pending: Vec<Entry>,
    /// Statuses that wait for the commit of this many pending entries.
    statuses: VecDeque<Status>,
    /// Whether the committer has this room on its list.
    pub queued: bool,
    storage_failing: bool,
    pub seats: Vec<Seat>,
    pub roster: Roster,
    pub assistants: HashMap<ConnectionId, Assistant>,
    /// Who types as each Yjs client.
    pub typists: HashMap<u64, UserId>,
    /// The text before typing removed most of it, until it is saved as a version.
    pub rescued: Option<String>,
    pub used_at: Timestamp,
}

/// One address on one socket.
pub(super) struct Seat {
    pub id: u64,
    pub address: String,
    /// Whether that is the note's id alone, so that one frame serves many seats.
    pub has_usual_address: bool,
    pub outbox: Arc<Outbox>,
    /// Boxed, so that a relay reads few cache lines.
    pub actor: Box<Actor>,
    pub editable: bool,
    /// Whether its first step 2 has come.
    pub synced: bool,
    /// Updates that came before that step 2 and could not apply without it.
    pub deferred: usize,
    pub _ticket: Ticket,
}

struct Status {
    after: usize,
    seat: u64,
    stored: bool,
}

impl State {
    pub fn new(note: NoteId, cluster: Cluster, client_id: u64, now: Timestamp) -> Self {
        Self {
            note,
            cluster,
            doc: NoteDoc::new(client_id),
            packed: None,
            recent: None,
            loaded: false,
            seq: 0,
            snapshot_seq: 0,
            derived_seq: 0,
            underived_since: None,
            searchable: Known::default(),
            typed_at: Timestamp::default(),
            measured_bytes: 0,
            added_bytes: 0,
            pending: Vec::new(),
            statuses: VecDeque::new(),
            queued: false,
            storage_failing: false,
            seats: Vec::new(),
            roster: Roster::default(),
            assistants: HashMap::new(),
            typists: HashMap::new(),
            rescued: None,
            used_at: now,
        }
    }

    pub fn seat(&mut self, id: u64) -> Option<&mut Seat> {
        self.seats.iter_mut().find(|seat| seat.id == id)
    }

    pub fn sit(&mut self, seat: Seat) {
        seat.send(Message::Granted { editable: seat.editable });
        if let Some(everyone) = self.roster.everyone() {
            seat.send(Message::Awareness(&everyone));
        }
        if self.storage_failing {
            seat.send(Message::Stateless(notice::STORAGE_FAILING));
        }
        self.seats.push(seat);
    }

    /// Removes a seat, telling it why if there is a reason.
    pub fn unseat(&mut self, id: u64, reason: Option<&str>) {
        for seat in self.seats.extract_if(.., |seat| seat.id == id) {
            if let Some(reason) = reason {
                seat.send(Message::Close(reason));
            }
        }
        if let Some(removal) = self.roster.leave(id) {
            self.show(&removal);
        }
    }

    /// Removes a seat and closes its socket, so that its tab comes back and syncs afresh.
    pub fn drop_seat(&mut self, id: u64) {
        self.seat(id).inspect(|seat| seat.outbox.hang_up(Hangup::Resync));
        self.unseat(id, None);
    }

    /// For a note that no longer exists.
    pub fn abandon(&mut self) {
        for seat in self.seats.drain(..) {
            seat.send(Message::Close(reason::NOTE_DELETED));
        }
        self.forget();
    }

    /// Drops a document that may be unsound. Each tab syncs again, and sends what was pending.
    pub fn forget(&mut self) {
        self.seats.iter().for_each(|seat| seat.outbox.hang_up(Hangup::Resync));
        *self = Self {
            queued: self.queued,
            ..Self::new(self.note, self.cluster.clone(), 0, self.used_at)
        };
    }

    pub fn relay(&self, message: Message) {
        self.deliver(message, None, Outbox::push);
    }

    /// `put` is [`Outbox::push`] or [`Outbox::hold`].
    pub fn deliver(&self, message: Message, except: Option<u64>, put: fn(&Outbox, &Bytes)) {
        let mut shared = None;
        for seat in self.seats.iter().filter(|seat| Some(seat.id) != except) {
            match seat.has_usual_address {
                true => put(&seat.outbox, shared.get_or_insert_with(|| seat.frame(message))),
                false => put(&seat.outbox, &seat.frame(message)),
            }
        }
    }

    pub fn flush(&self) {
        self.seats.iter().for_each(|seat| seat.outbox.flush());
    }

    /// Sends a status once all that is pending now is on disk. Even a duplicate waits, since it
    /// may repeat something pending.
    pub fn answer(&mut self, seat: u64, stored: bool) {
        self.statuses.push_back(Status { after: self.pending.len(), seat, stored });
        self.send_due_statuses();
    }

    pub fn backlog(&self) -> usize {
        self.statuses.len()
    }

    /// Call when the first `count` pending entries are on disk.
    pub fn committed(&mut self, count: usize) {
        self.cluster.tell(Notice::Edited(self.note));
        let oldest = self.pending.drain(..count.min(self.pending.len())).next();
        self.statuses
            .iter_mut()
            .for_each(|status| status.after = status.after.saturating_sub(count));
        self.send_due_statuses();
        self.set_storage_failing(false);
        self.underived_since = self.underived_since.or(oldest.map(|entry| entry.at));
    }

    pub fn set_storage_failing(&mut self, failing: bool) {
        if std::mem::replace(&mut self.storage_failing, failing) != failing {
            let notice = if failing { notice::STORAGE_FAILING } else { notice::STORAGE_RECOVERED };
            self.relay(Message::Stateless(notice));
        }
    }

    /// At least the size of the stored state.
    pub fn size(&self) -> usize {
        self.measured_bytes + self.added_bytes
    }

    pub fn grow(&mut self, bytes: usize) {
        self.added_bytes += bytes;
    }

    /// Encodes the document, which also makes `size` exact.
    pub fn measure(&mut self) -> Vec<u8> {
        assert!(self.packed.is_none(), "an empty document must not stand for a packed one");
        let state = self.doc.encode();
        (self.measured_bytes, self.added_bytes) = (state.len(), 0);
        state
    }

    pub fn has_room(&mut self, bytes: usize, limit: usize) -> bool {
        if self.size() + bytes > limit && self.added_bytes > 0 {
            self.measure();
        }
        self.size() + bytes <= limit
    }

    fn send_due_statuses(&mut self) {
        let count = self.statuses.partition_point(|status| status.after == 0);
        if count == 0 {
            return;
        }
        for seat in &self.seats {
            let own = self.statuses.range(..count).filter(|status| status.seat == seat.id);
            let mut own = own.peekable();
            if own.peek().is_some() {
                let frame = |stored| seat.frame(Message::Status { stored });
                own.for_each(|status| seat.outbox.hold(&frame(status.stored)));
                seat.outbox.flush();
            }
        }
        self.statuses.drain(..count);
    }
}

impl Seat {
    pub fn send(&self, message: Message) {
        self.outbox.push(&self.frame(message));
    }

    fn frame(&self, message: Message) -> Bytes {
        message.encode(&self.address).into()
    }

    pub fn identity(&self) -> Identity {
        let user = &self.actor.user;
        let (name, color) = (user.display_name.clone(), user.id.color().to_owned());
        Identity { id: user.id.to_string(), name, color }
    }
}
