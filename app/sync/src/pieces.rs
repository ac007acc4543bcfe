//! The neighbours that each character was typed between, and whether a new piece's can be true.
//!
//! Replicas order text alike only if each piece names neighbours that were once side by side.
//! yrs neither checks that nor shows what a check needs.

use std::collections::{BTreeMap, HashMap};

use yrs::encoding::write::Write;
use yrs::{ClientID, ID, StateVector};

use crate::{NoteDoc, TEXT_ROOT};

pub(crate) const HAS_LEFT: u8 = 0x80;
pub(crate) const HAS_RIGHT: u8 = 0x40;
pub(crate) const STRING: u8 = 4;

/// Consecutive characters by one author. `None` is that end of the text.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub start: u32,
    pub end: u32,
    pub left: Option<ID>,
    pub right: Option<ID>,
}

/// Each author's pieces, in the order of their clocks.
#[derive(Default)]
pub(crate) struct Pieces(HashMap<ClientID, Vec<Piece>>);

impl Piece {
    pub fn neighbours(self) -> impl Iterator<Item = ID> {
        self.left.into_iter().chain(self.right)
    }

    /// Its characters from `clock` on.
    pub fn rest(self, client: ClientID, clock: u32) -> Self {
        match clock > self.start {
            true => Self { start: clock, left: Some(ID::new(client, clock - 1)), ..self },
            false => self,
        }
    }

    /// Whether it was typed straight after its author's `last`, so that they are one piece.
    pub fn continues(self, client: ClientID, last: Self) -> bool {
        (self.start, self.left, self.right)
            == (last.end, Some(ID::new(client, last.end - 1)), last.right)
    }

    /// Appends it to an update that has named its author and clock.
    pub fn write(self, text: &str, update: &mut Vec<u8>) {
        let flags = self.left.map_or(0, |_| HAS_LEFT) | self.right.map_or(0, |_| HAS_RIGHT);
        update.write_u8(STRING | flags);
        for id in self.neighbours() {
            update.write_var(id.client.get());
            update.write_var(id.clock);
        }
        if flags == 0 {
            update.write_var(1_u8);
            update.write_string(TEXT_ROOT);
        }
        update.write_string(text);
    }
}

impl Pieces {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where an author's clock stands after them.
    pub fn end(&self, client: ClientID) -> Option<u32> {
        Some(self.0.get(&client)?.last()?.end)
    }

    pub fn ends(&self) -> impl Iterator<Item = (ClientID, u32)> {
        self.0.iter().filter_map(|(&client, run)| Some((client, run.last()?.end)))
    }

    pub fn state_vector(&self) -> StateVector {
        self.ends().collect()
    }

    pub fn push(&mut self, client: ClientID, piece: Piece) {
        let run = self.0.entry(client).or_default();
        match run.last_mut().filter(|last| piece.continues(client, **last)) {
            Some(last) => last.end = piece.end,
            None => run.push(piece),
        }
    }

    pub fn extend(&mut self, new: &Self) {
        new.iter().for_each(|(client, piece)| self.push(client, piece));
    }

    /// Whether every new piece has its left neighbour before its right, with nothing between
    /// them that either was typed beside.
    pub fn admit(&self, new: &Self) -> bool {
        let holding = |id| new.holding(id).or_else(|| self.holding(id));
        let character =
            |id: Option<ID>| id.and_then(|id| Some(holding(id)?.rest(id.client, id.clock)));
        let mut doubtful = Vec::new();
        for (_, piece) in new.iter() {
            let (left, right) = (character(piece.left), character(piece.right));
            // One was typed beside the other, except where two people's typing has met.
            let is_plain = left.is_none() && right.is_none()
                || left.is_some_and(|left| left.right == piece.right)
                || right.is_some_and(|right| right.left == piece.left);
            if !is_plain {
                doubtful.push((piece, left, right));
            }
        }
        if doubtful.is_empty() {
            return true;
        }
        let asked = doubtful.iter().map(|&(piece, ..)| piece);
        let lineage = Self::lineage(asked.clone().flat_map(Piece::neighbours).collect(), holding);
        let Some(order) = Order::of(&lineage, asked) else { return false };
        let after = |left: Option<ID>| left.map_or(0, |id| order.place(id));
        let before = |right: Option<ID>| right.map_or(usize::MAX, |id| order.place(id));
        doubtful.into_iter().all(|(piece, left, right)| {
            after(piece.left) < before(piece.right)
                && left.is_none_or(|left| before(left.right) >= before(piece.right))
                && right.is_none_or(|right| after(right.left) <= after(piece.left))
        })
    }

    /// The pieces that hold these characters, then those that hold their neighbours, and so on.
    /// No other piece bears on their order.
    fn lineage(mut wanted: Vec<ID>, holding: impl Fn(ID) -> Option<Piece>) -> Self {
        let (mut found, mut lineage) = (BTreeMap::new(), Self::default());
        while let Some(id) = wanted.pop() {
            if let Some(piece) = holding(id)
                && found.insert((id.client, piece.start), piece).is_none()
            {
                wanted.extend(piece.neighbours());
            }
        }
        found.into_iter().for_each(|((client, _), piece)| lineage.push(client, piece));
        lineage
    }

    fn holding(&self, id: ID) -> Option<Piece> {
        let run = self.0.get(&id.client)?;
        let piece = run[..run.partition_point(|piece| piece.start <= id.clock)].last()?;
        (id.clock < piece.end).then_some(*piece)
    }

    fn iter(&self) -> impl Iterator<Item = (ClientID, Piece)> {
        self.0.iter().flat_map(|(&client, run)| run.iter().map(move |&piece| (client, piece)))
    }
}

/// The order of some pieces' characters, deleted ones too. It is read from a model document in
/// which nothing is deleted, and one letter stands for each stretch that no piece divides.
struct Order {
    /// The clocks at which each author's stretches start.
    stretches: HashMap<ClientID, Vec<u32>>,
    /// Where each letter of the model is, from 1.
    places: HashMap<ID, usize>,
}

impl Order {
    /// It also tells the neighbours of `asked` from the characters beside them.
    fn of(pieces: &Pieces, asked: impl Iterator<Item = Piece>) -> Option<Self> {
        let mut order = Self { stretches: HashMap::new(), places: HashMap::new() };
        let divisions = pieces.iter().map(|(_, piece)| piece).chain(asked).flat_map(|piece| {
            piece.left.map(|id| ID::new(id.client, id.clock + 1)).into_iter().chain(piece.right)
        });
        let starts = pieces.iter().map(|(client, piece)| ID::new(client, piece.start));
        for id in starts.chain(divisions.filter(|&id| pieces.holding(id).is_some())) {
            order.stretches.entry(id.client).or_default().push(id.clock);
        }
        for starts in order.stretches.values_mut() {
            starts.sort_unstable();
            starts.dedup();
        }
        let mut model = NoteDoc::new(0);
        model.restore([&order.model(pieces)[..]]).ok()?;
        let reading = model.read();
        let letters = reading.ids_at(0..reading.text.len()).into_iter();
        order.places = letters.map(ID::from).zip(1..).collect();
        Some(order)
    }

    /// The update that writes the model.
    fn model(&self, pieces: &Pieces) -> Vec<u8> {
        let mut update = Vec::new();
        update.write_var(pieces.0.len());
        for (&client, run) in &pieces.0 {
            [run.len() as u64, client.get(), 0].into_iter().for_each(|n| update.write_var(n));
            for piece in run {
                let [left, right] =
                    [piece.left, piece.right].map(|id| id.map(|id| self.letter(id)));
                let [first, last] =
                    [piece.start, piece.end - 1].map(|clock| self.letter(ID::new(client, clock)));
                let letters = "x".repeat((last.clock - first.clock) as usize + 1);
                Piece { left, right, ..*piece }.write(&letters, &mut update);
            }
        }
        let deletions = 0_u8;
        update.write_var(deletions);
        update
    }

    fn letter(&self, id: ID) -> ID {
        let starts = &self.stretches[&id.client];
        ID::new(id.client, starts.partition_point(|&start| start <= id.clock) as u32 - 1)
    }

    fn place(&self, id: ID) -> usize {
        self.places[&self.letter(id)]
    }
}
