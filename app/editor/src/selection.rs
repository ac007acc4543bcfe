//! The caret and what it selects.

use std::ops::Range;

use crate::{Bias, Change};

/// `anchor` stays where a selection began and `head` moves, so either may come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub head: usize,
}

impl Selection {
    pub fn caret(offset: usize) -> Self {
        Self { anchor: offset, head: offset }
    }

    pub fn start(self) -> usize {
        self.anchor.min(self.head)
    }

    pub fn end(self) -> usize {
        self.anchor.max(self.head)
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn is_empty(self) -> bool {
        self.anchor == self.head
    }

    /// Whether the selection overlaps `range` or meets one of its edges.
    pub fn touches(self, range: &Range<usize>) -> bool {
        self.start() <= range.end && range.start <= self.end()
    }

    /// Follows a change. Text inserted at the edge of a range stays outside it; `caret` says on
    /// which side of such text an empty selection ends up.
    pub fn map(self, change: &Change, caret: Bias) -> Self {
        if self.is_empty() {
            return Self::caret(change.map(self.head, caret));
        }
        let end = change.map(self.end(), Bias::Before);
        let start = change.map(self.start(), Bias::After).min(end);
        if self.anchor < self.head {
            Self::from(start..end)
        } else {
            Self { anchor: end, head: start }
        }
    }
}

impl From<Range<usize>> for Selection {
    fn from(range: Range<usize>) -> Self {
        Self { anchor: range.start, head: range.end }
    }
}
