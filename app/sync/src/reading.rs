//! A note's text at one moment, with the identity of each character.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use yrs::{Assoc, ClientID, ID, StickyIndex};

#[derive(Default)]
pub struct Reading {
    pub text: String,
    /// The offset and identity of each piece's first character.
    pieces: Vec<(usize, CharId)>,
}

/// Names one character for as long as it exists. A heading's first is its section id.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharId {
    pub client: u64,
    pub(crate) clock: u32,
}

impl Reading {
    /// `None` at the end of the text.
    pub fn id_at(&self, offset: usize) -> Option<CharId> {
        self.ids_at((offset < self.text.len()).then_some(offset)).pop()
    }

    /// The characters at these ascending byte offsets, found in one pass.
    pub fn ids_at(&self, offsets: impl IntoIterator<Item = usize>) -> Vec<CharId> {
        let mut pieces = &self.pieces[..];
        let (mut position, mut id) = (0, CharId::default());
        let find = |offset| {
            let passed;
            (passed, pieces) = pieces.split_at(pieces.partition_point(|piece| piece.0 <= offset));
            (position, id) = passed.last().copied().unwrap_or((position, id));
            (position, id) = (offset, id.after(&self.text[position..offset]));
            id
        };
        offsets.into_iter().map(find).collect()
    }

    /// What the document reads after these splices, without a walk through all of its history.
    /// `next` is its [`crate::NoteDoc::next_id`] before them.
    pub fn spliced<'a>(
        &self,
        splices: impl IntoIterator<Item = (Range<usize>, &'a str)>,
        mut next: CharId,
    ) -> Self {
        let end = (self.text.len()..self.text.len(), "");
        let splices = Vec::from_iter(splices.into_iter().chain([end]));
        let starts = std::iter::once(0).chain(splices.iter().map(|(range, _)| range.end));
        let (mut after, mut pieces) = (Self::default(), self.pieces.iter().copied().peekable());
        after
            .text
            .reserve(self.text.len() + splices.iter().map(|(_, new)| new.len()).sum::<usize>());
        for (mut kept, (range, insert)) in starts.clone().zip(self.ids_at(starts)).zip(&splices) {
            while let Some(piece) = pieces.next_if(|piece| piece.0 < range.start) {
                if piece.0 > kept.0 {
                    after.push(kept.1, &self.text[kept.0..piece.0]);
                    kept = piece;
                }
            }
            after.push(kept.1, &self.text[kept.0..range.start]);
            after.push(next, insert);
            next = next.after(insert);
        }
        after
    }

    pub(crate) fn push(&mut self, first: CharId, text: &str) {
        if !text.is_empty() {
            self.pieces.push((self.text.len(), first));
            self.text.push_str(text);
        }
    }
}

impl CharId {
    /// The position just before this character.
    pub(crate) fn anchor(self) -> StickyIndex {
        StickyIndex::from_id(self.into(), Assoc::After)
    }

    fn after(self, text: &str) -> Self {
        Self { clock: self.clock + units(text), ..self }
    }
}

/// Yjs counts UTF-16 units.
pub(crate) fn units(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
}

impl From<CharId> for ID {
    fn from(id: CharId) -> Self {
        Self::new(ClientID::new(id.client), id.clock)
    }
}

impl fmt::Display for CharId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:x}-{:x}", self.client, self.clock)
    }
}
