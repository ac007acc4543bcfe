//! The Yjs document of a note, as the server holds it.

use std::ops::Range;

use yrs::types::Delta;
use yrs::types::text::YChange;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{
    Any, Assoc, ClientID, Doc, GetString, ID, OffsetKind, Options, Out, ReadTxn, Snapshot,
    StateVector, StickyIndex, Text, TextRef, Transact, TransactionMut, Update,
};

use crate::inspect::{BadUpdate, Incoming, inspect};
use crate::pieces::Pieces;
use crate::protocol::{MAX_CLIENT_ID, Malformed, Reader, client_id};
use crate::reading::{CharId, Reading};
use crate::typing::Typing;

/// The name of the document's only root, a `Y.Text`.
pub const TEXT_ROOT: &str = "markdown";

/// An empty document whose offsets count bytes. `client_id` is random, and new for each load.
pub fn new_doc(client_id: u64) -> Doc {
    let client_id = ClientID::new(client_id & MAX_CLIENT_ID);
    let doc = Doc::with_options(Options {
        offset_kind: OffsetKind::Bytes,
        // Notes hold no formatting, so there is none to tidy after each remote update.
        cleanup_formatting: false,
        ..Options::with_guid_and_client_id(TEXT_ROOT.into(), client_id)
    });
    doc.get_or_insert_text(TEXT_ROOT);
    doc
}

/// The position that a section id names, in any replica of its note.
pub fn section_anchor(section_id: &str) -> Option<StickyIndex> {
    let (client, clock) = section_id.split_once('-')?;
    let client = client_id(u64::from_str_radix(client, 16).ok()?)?;
    Some(StickyIndex::from_id(ID::new(client, u32::from_str_radix(clock, 16).ok()?), Assoc::After))
}

/// One update that does what these do, unless there are too few to merge or they cannot be.
pub fn merged(updates: &[impl AsRef<[u8]>]) -> Option<Vec<u8>> {
    (updates.len() > 1).then(|| yrs::merge_updates_v1(updates).ok()).flatten()
}

pub struct NoteDoc {
    /// It lacks `typing`, so reach it through `whole`.
    doc: Doc,
    text: TextRef,
    typing: Typing,
    /// Kept beside the document, because yrs rebuilds it on every request.
    known: StateVector,
    /// Read from the document when someone first types in it, and kept in step from then on.
    pieces: Option<Pieces>,
    revision: u64,
}

impl NoteDoc {
    pub fn new(client_id: u64) -> Self {
        let doc = new_doc(client_id);
        Self {
            text: doc.get_or_insert_text(TEXT_ROOT),
            doc,
            typing: Typing::default(),
            known: StateVector::default(),
            pieces: None,
            revision: 0,
        }
    }

    /// Grows whenever the document may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Applies updates that were inspected before they were stored.
    pub fn restore<'a>(
        &mut self,
        updates: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(), Malformed> {
        let doc = self.whole();
        let mut transaction = doc.transact_mut();
        for update in updates {
            self.revision += 1;
            self.pieces = self.pieces.take().and_then(|pieces| with_update(pieces, update).ok());
            integrate(&mut transaction, update)?;
        }
        self.known = transaction.state_vector();
        if transaction.has_missing_updates() { Err(Malformed) } else { Ok(()) }
    }

    pub fn inspect<'a>(&mut self, update: &'a [u8]) -> Result<Incoming<'a>, BadUpdate> {
        let incoming = inspect(update, &self.known)?;
        if incoming.pieces.is_empty() {
            return Ok(incoming);
        }
        let pieces = match self.pieces.take() {
            Some(pieces) => pieces,
            None => with_update(Pieces::default(), &self.encode())?,
        };
        let is_admitted = self.pieces.insert(pieces).admit(&incoming.pieces);
        is_admitted.ok_or(BadUpdate::Misplaced).map(|()| incoming)
    }

    /// Whether applying `incoming` would change the document.
    pub fn lacks(&mut self, incoming: &Incoming) -> bool {
        !incoming.pieces.is_empty()
            || !incoming.deletions.diff(&self.whole().transact().snapshot().delete_set).is_empty()
    }

    /// Returns the part of the update that was new, if any was.
    pub fn apply(&mut self, incoming: &Incoming) -> Result<Option<Vec<u8>>, BadUpdate> {
        self.revision += 1;
        incoming.pieces.ends().for_each(|(client, clock)| self.known.set_max(client, clock));
        self.pieces.iter_mut().for_each(|pieces| pieces.extend(&incoming.pieces));
        if let Some(insertion) = incoming.insertion.filter(|_| !self.typing.is_full()) {
            self.typing.push(insertion);
            return Ok(Some(insertion.update()));
        }
        let doc = self.whole();
        let mut transaction = doc.transact_mut();
        integrate(&mut transaction, incoming.bytes)?;
        let changed = !incoming.pieces.is_empty() || !transaction.delete_set().is_empty();
        Ok(changed.then(|| transaction.encode_update_v1()))
    }

    /// Replaces ascending byte ranges of the current text, and returns the update.
    pub fn splice<'a>(
        &mut self,
        splices: impl IntoIterator<Item = (Range<usize>, &'a str)>,
    ) -> Vec<u8> {
        let mut delta: Vec<Delta<Any>> = Vec::new();
        let mut position = 0;
        for (range, insert) in splices {
            if range.start > position {
                delta.push(Delta::Retain((range.start - position) as u32, None));
            }
            if !range.is_empty() {
                delta.push(Delta::Deleted(range.len() as u32));
            }
            if !insert.is_empty() {
                delta.push(Delta::Inserted(insert.into(), None));
            }
            position = range.end;
        }
        let doc = self.whole();
        let mut transaction = doc.transact_mut();
        self.text.apply_delta(&mut transaction, delta);
        self.known = transaction.state_vector();
        self.revision += 1;
        let update = transaction.encode_update_v1();
        self.pieces = self.pieces.take().and_then(|pieces| with_update(pieces, &update).ok());
        update
    }

    /// The identity that the next character written by `splice` will have.
    pub fn next_id(&self) -> CharId {
        let client = self.doc.client_id();
        CharId { client: client.get(), clock: self.known.get(&client) }
    }

    pub fn text(&mut self) -> String {
        let doc = self.whole();
        self.text.get_string(&doc.transact())
    }

    /// Quick, but never an offset. When a JavaScript peer splits a surrogate pair, four bytes
    /// become two replacement characters, and yrs's count stays two short, even below zero.
    pub fn rough_bytes(&mut self) -> usize {
        let doc = self.whole();
        usize::try_from(self.text.len(&doc.transact()).cast_signed()).unwrap_or(0)
    }

    pub fn state_vector(&self) -> Vec<u8> {
        self.known.encode_v1()
    }

    /// The whole document as one update.
    pub fn encode(&mut self) -> Vec<u8> {
        self.whole().transact().encode_diff_v1(&StateVector::default())
    }

    /// What a replica with this state vector lacks.
    pub fn diff(&mut self, state_vector: &[u8]) -> Result<Vec<u8>, Malformed> {
        diff(&self.whole(), state_vector)
    }

    pub fn read(&mut self) -> Reading {
        let doc = self.whole();
        let mut transaction = doc.transact_mut();
        let (now, empty) = (transaction.snapshot(), Snapshot::default());
        let mut reading = Reading::default();
        for piece in
            self.text.diff_range(&mut transaction, Some(&now), Some(&empty), YChange::identity)
        {
            if let (Out::Any(Any::String(text)), Some(change)) = (piece.insert, piece.ychange) {
                reading
                    .push(CharId { client: change.id.client.get(), clock: change.id.clock }, &text);
            }
        }
        reading
    }

    /// A handle on the document, with all typing in it.
    fn whole(&mut self) -> Doc {
        for update in self.typing.take_updates() {
            integrate(&mut self.doc.transact_mut(), &update)
                .expect("the update was written here, from an inspected piece");
        }
        self.doc.clone()
    }
}

fn integrate(transaction: &mut TransactionMut, update: &[u8]) -> Result<(), Malformed> {
    transaction.apply_update(Update::decode_v1(update).or(Err(Malformed))?).or(Err(Malformed))
}

fn with_update(mut pieces: Pieces, update: &[u8]) -> Result<Pieces, BadUpdate> {
    pieces.extend(&inspect(update, &pieces.state_vector())?.pieces);
    Ok(pieces)
}

pub(crate) fn diff(doc: &Doc, state_vector: &[u8]) -> Result<Vec<u8>, Malformed> {
    // yrs's decoder reserves room for whatever count the input claims.
    let mut reader = Reader::new(state_vector);
    let mut theirs = StateVector::default();
    for _ in 0..reader.number()? {
        theirs.set_max(reader.client()?, reader.number()?);
    }
    Ok(doc.transact().encode_diff_v1(&theirs))
}
