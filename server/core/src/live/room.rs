//! The one owner of an open note, which applies what its seats send, in order.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use knotwork_markdown as markdown;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::limits::Limit;
use knotwork_sync::{BadUpdate, Incoming, Message, reason};
use tokio::sync::Mutex;

use super::Outbox;
use super::log::Entry;
use super::state::State;
use crate::Core;
use crate::versions::automatic::MIN_RESCUED_BYTES;

/// How many messages may wait for a disk that is not keeping up.
const MAX_BACKLOG: usize = 10_000;

pub(super) struct Room {
    pub id: NoteId,
    /// Held from taking pending entries until their commit is accounted for.
    pub journal: Arc<Mutex<()>>,
    pub state: Arc<Mutex<State>>,
    /// Its last share of the total, which stands while a writer holds `state`.
    pub seated_bytes: AtomicUsize,
}

/// Why a seat must leave: a [`reason`].
type Expulsion = &'static str;

impl Room {
    pub fn new(core: &Core, id: NoteId) -> Self {
        let state = State::new(id, core.cluster.clone(), core.new_client_id(), core.now());
        let state = Arc::new(Mutex::new(state));
        Self { id, journal: Arc::default(), state, seated_bytes: AtomicUsize::default() }
    }

    /// Returns whether the seat is still in the room.
    pub async fn receive(self: &Arc<Self>, core: &Core, seat: u64, message: Message<'_>) -> bool {
        let mut state = self.state.lock().await;
        if state.packed.is_some()
            && message.needs_document()
            && let Err(error) = Box::pin(self.unpack(core, &mut state)).await
        {
            tracing::error!(%error, "cannot open a note");
            state.drop_seat(seat);
        }
        if let Err(reason) = handle(core, &mut state, seat, message) {
            state.unseat(seat, Some(reason));
        }
        if !state.pending.is_empty() && !state.queued {
            state.queued = true;
            core.rooms.enqueue(self.clone());
        }
        state.seat(seat).is_some()
    }
}

impl Core {
    pub(super) fn new_client_id(&self) -> u64 {
        u64::from_le_bytes(self.world.random())
    }
}

fn handle(core: &Core, state: &mut State, id: u64, message: Message) -> Result<(), Expulsion> {
    let Some(seat) = state.seats.iter().find(|seat| seat.id == id) else { return Ok(()) };
    match message {
        Message::Step1(state_vector) => {
            let missing = match &state.packed {
                Some(snapshot) => snapshot.clone(),
                None => state.doc.diff(state_vector).or(Err(reason::BAD_MESSAGE))?.into(),
            };
            seat.send(Message::Step1(&state.doc.state_vector()));
            seat.send(Message::Step2(&missing));
        }
        Message::Step2(_) | Message::Update(_) if state.backlog() >= MAX_BACKLOG => {
            state.drop_seat(id)
        }
        Message::Step2(update) if !seat.editable => {
            let is_known =
                state.doc.inspect(update).is_ok_and(|incoming| !state.doc.lacks(&incoming));
            state.answer(id, is_known);
        }
        Message::Update(_) if !seat.editable => state.answer(id, false),
        Message::Step2(update) => {
            let (author, incoming) = (seat.actor.id(), state.doc.inspect(update));
            accept(core, state, id, author, incoming.or(Err(reason::BAD_MESSAGE))?)?;
            let Some(seat) = state.seat(id) else { return Ok(()) };
            seat.synced = true;
            (0..=std::mem::take(&mut seat.deferred)).for_each(|_| state.answer(id, true));
        }
        Message::Update(update) => match state.doc.inspect(update) {
            Ok(incoming) if seat.deferred == 0 => {
                accept(core, state, id, seat.actor.id(), incoming)?;
                state.answer(id, true);
            }
            // Edits made offline arrive ahead of the step 2 that holds them and what they build on.
            Ok(_) | Err(BadUpdate::OutOfOrder) if !seat.synced && seat.deferred < MAX_BACKLOG => {
                state.seat(id).into_iter().for_each(|seat| seat.deferred += 1);
            }
            _ => return Err(reason::BAD_MESSAGE),
        },
        Message::Awareness(update) => {
            let accepted = state.roster.announce(id, &seat.identity(), update);
            match accepted.or(Err(reason::BAD_MESSAGE))? {
                Some(accepted) if accepted.is_renewal => {
                    state.show_soon(&accepted.update);
                    // Its own echo tells a tab that the link is alive.
                    seat.outbox.flush();
                }
                Some(accepted) => state.show(&accepted.update),
                None => {}
            }
        }
        Message::QueryAwareness => {
            state.roster.everyone().inspect(|everyone| seat.send(Message::Awareness(everyone)));
        }
        Message::Close(_) => return Err(reason::CLIENT_CLOSED),
        _ => {}
    }
    Ok(())
}

/// Applies an update, relays it at once, and leaves it for the next commit.
fn accept(
    core: &Core,
    state: &mut State,
    seat: u64,
    author: UserId,
    incoming: Incoming,
) -> Result<(), Expulsion> {
    // Deleting is how a full note gets smaller, so it is always allowed a little bookkeeping.
    let is_deletion = !incoming.adds_text && incoming.new_bytes <= 4096;
    if !is_deletion && !state.has_room(incoming.new_bytes, core.limit(Limit::NoteMaxBytes) as usize)
    {
        state.seat(seat).inspect(|seat| seat.send(Message::Status { stored: false }));
        return Err(reason::NOTE_TOO_LARGE);
    }
    core.record_activity(author);
    // A UTF-16 unit is three bytes at most, so this rules out ordinary typing without the text.
    let length = if incoming.deleted_units > 0 { state.doc.rough_bytes() } else { 0 };
    let may_halve = length >= MIN_RESCUED_BYTES && incoming.deleted_units * 3 > length / 2;
    let before = (may_halve && state.rescued.is_none()).then(|| state.doc.text());
    let Ok(applied) = state.doc.apply(&incoming) else {
        tracing::error!("an inspected update did not apply; reloading its note");
        state.forget();
        return Ok(());
    };
    if before.is_some() && state.doc.rough_bytes().saturating_sub(incoming.new_bytes) < length / 2 {
        state.rescued = before;
    }
    let record = |state: &mut State, update: Vec<u8>, except| {
        state.deliver(Message::Update(&update), except, Outbox::push);
        state.grow(update.len());
        state.typed_at = core.now();
        state.pending.push(Entry::new(update, author, state.typed_at));
    };
    if let Some(update) = applied {
        record(state, update, Some(seat));
    }
    for client in incoming.clients() {
        state.typists.entry(client).or_insert(author);
    }
    if incoming.needs_normalizing {
        let text = state.doc.text();
        let splices = markdown::diff(&text, &markdown::normalize(&text));
        if !splices.is_empty() {
            let update = state.doc.splice(splices.iter().map(markdown::Splice::parts));
            record(state, update, None);
        }
    }
    Ok(())
}
