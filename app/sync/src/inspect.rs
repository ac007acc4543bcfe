//! Checks a Yjs update before it touches a document.
//!
//! yrs accepts much that a note must never hold: other roots, nested types, formatting, and
//! pieces that wait for others that never come. Applying cannot be undone, so this reads the
//! update first.

use std::collections::{HashMap, HashSet, VecDeque};

use yrs::{ClientID, ID, IdSet, StateVector};

use crate::TEXT_ROOT;
use crate::pieces::{HAS_LEFT, HAS_RIGHT, Piece, Pieces, STRING};
use crate::protocol::{Malformed, Reader};
use crate::reading::units;
use crate::typing::Insertion;

/// An update that applies whole to the document that inspected it.
pub struct Incoming<'a> {
    pub(crate) bytes: &'a [u8],
    /// Those that the document lacks.
    pub(crate) pieces: Pieces,
    pub(crate) deletions: IdSet,
    /// Set if the whole update is one piece of text, all of it new.
    pub(crate) insertion: Option<Insertion<&'a str>>,
    /// The encoded size of the pieces that the document lacks.
    pub new_bytes: usize,
    /// How many UTF-16 units it names as deleted, whether or not they already were.
    pub deleted_units: usize,
    /// Whether it adds text, as opposed to deletions alone.
    pub adds_text: bool,
    /// Whether it adds a character that notes do not keep: CR, NUL or a byte order mark.
    pub needs_normalizing: bool,
}

impl Incoming<'_> {
    /// The Yjs clients whose characters it adds.
    pub fn clients(&self) -> impl Iterator<Item = u64> {
        self.pieces.ends().map(|(client, _)| client.get())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadUpdate {
    #[error("the update is truncated or corrupt")]
    Malformed,
    #[error("the update holds something other than plain text in the root `markdown`")]
    NotText,
    #[error("the update builds on edits that the document lacks")]
    OutOfOrder,
    #[error("the update puts text between characters that were never side by side")]
    Misplaced,
}

impl From<Malformed> for BadUpdate {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

pub(crate) fn inspect<'a>(bytes: &'a [u8], known: &StateVector) -> Result<Incoming<'a>, BadUpdate> {
    let mut incoming = Incoming {
        bytes,
        pieces: Pieces::default(),
        deletions: IdSet::new(),
        insertion: None,
        new_bytes: 0,
        deleted_units: 0,
        adds_text: false,
        needs_normalizing: false,
    };
    let mut reader = Reader::new(bytes);
    let (authors, mut runs) = (reader.number()?, HashMap::new());
    for _ in 0..authors {
        let (count, client, clock) = (reader.number()?, reader.client()?, reader.number()?);
        let run = read_run(&mut reader, count, ID::new(client, clock), known, &mut incoming)?;
        if runs.insert(client, run).is_some() {
            return Err(BadUpdate::Malformed);
        }
    }

    let mut deleted_until = Vec::new();
    for _ in 0..reader.number()? {
        let client = reader.client()?;
        let mut end = 0;
        for _ in 0..reader.number()? {
            let (clock, length) = (reader.number()?, reader.number()?);
            // Yjs writes ranges in order, and any other order is quadratic to collect.
            if clock < end {
                return Err(BadUpdate::Malformed);
            }
            end = advance(clock, length)?;
            incoming.deletions.insert(ID::new(client, clock), length);
            incoming.deleted_units += length as usize;
        }
        deleted_until.push((client, end));
    }
    if !reader.is_finished() {
        return Err(BadUpdate::Malformed);
    }

    let mut clocks = Clocks { known, placed: Pieces::default() };
    clocks.place(runs)?;
    if deleted_until.iter().any(|&(client, end)| clocks.get(client) < end) {
        return Err(BadUpdate::OutOfOrder);
    }
    incoming.pieces = clocks.placed;
    incoming.insertion.take_if(|_| authors > 1 || incoming.deleted_units > 0);
    Ok(incoming)
}

const DELETED: u8 = 1;
const SKIP: u8 = 10;
/// Sought one at a time, which goes by words and is several times quicker.
const UNKEPT: [char; 3] = ['\r', '\0', '\u{feff}'];

/// Reads one author's pieces, and returns what of them is not `known`.
fn read_run<'a>(
    reader: &mut Reader<'a>,
    count: u32,
    ID { client, mut clock }: ID,
    known: &StateVector,
    incoming: &mut Incoming<'a>,
) -> Result<VecDeque<Piece>, BadUpdate> {
    let (mut pieces, known) = (VecDeque::new(), known.get(&client));
    for _ in 0..count {
        let position = reader.position();
        let info = reader.byte()?;
        if info == SKIP {
            clock = advance(clock, reader.number()?)?;
            continue;
        }
        let kind = info & !(HAS_LEFT | HAS_RIGHT);
        if kind != STRING && kind != DELETED {
            return Err(BadUpdate::NotText);
        }
        let mut neighbours = [None; 2];
        for (neighbour, flag) in neighbours.iter_mut().zip([HAS_LEFT, HAS_RIGHT]) {
            if info & flag != 0 {
                *neighbour = Some(ID::new(reader.client()?, reader.number()?));
            }
        }
        if info == kind && (reader.byte()? != 1 || reader.string()? != TEXT_ROOT) {
            return Err(BadUpdate::NotText);
        }
        let (text, length) = match kind {
            STRING => reader.string().map(|text| (text, units(text)))?,
            _ => ("", reader.number()?),
        };
        let [left, right] = neighbours;
        let piece = Piece { start: clock, end: advance(clock, length)?, left, right };
        clock = piece.end;
        if count == 1 && kind == STRING && piece.start == known {
            incoming.insertion = Some(Insertion { client, piece, text });
        }
        if piece.end > known {
            incoming.new_bytes += reader.position() - position;
            incoming.adds_text |= !text.is_empty();
            incoming.needs_normalizing |= UNKEPT.iter().any(|&unkept| text.contains(unkept));
            pieces.push_back(piece.rest(client, known));
        }
    }
    Ok(pieces)
}

/// yrs does signed arithmetic on clocks, so they stay within `i32`.
fn advance(clock: u32, length: u32) -> Result<u32, Malformed> {
    clock.checked_add(length).filter(|&end| length > 0 && end <= i32::MAX as u32).ok_or(Malformed)
}

struct Clocks<'a> {
    known: &'a StateVector,
    placed: Pieces,
}

impl Clocks<'_> {
    fn get(&self, client: ClientID) -> u32 {
        self.placed.end(client).unwrap_or_else(|| self.known.get(&client))
    }

    /// Advances over every piece, each after its neighbours. Fails on a gap or a cycle.
    fn place(&mut self, mut runs: HashMap<ClientID, VecDeque<Piece>>) -> Result<(), BadUpdate> {
        let ends: Vec<_> =
            runs.iter().filter_map(|(&client, run)| Some((client, run.back()?.end))).collect();
        for goal in ends {
            let mut goals = vec![goal];
            let mut waiting = HashSet::new();
            while let Some(&(client, clock)) = goals.last() {
                if self.get(client) >= clock {
                    waiting.remove(&client);
                    goals.pop();
                    continue;
                }
                let run = runs.get_mut(&client).ok_or(BadUpdate::OutOfOrder)?;
                let next = run.front().filter(|piece| piece.start <= self.get(client));
                let piece = *next.ok_or(BadUpdate::OutOfOrder)?;
                match piece.neighbours().find(|id| self.get(id.client) <= id.clock) {
                    Some(id) if id.client != goal.0 && waiting.insert(id.client) => {
                        goals.push((id.client, id.clock.saturating_add(1)));
                    }
                    Some(_) => return Err(BadUpdate::OutOfOrder),
                    None => {
                        self.placed.push(client, piece);
                        run.pop_front();
                    }
                }
            }
        }
        Ok(())
    }
}
