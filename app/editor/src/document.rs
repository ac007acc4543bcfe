//! The text with its syntax.

use std::ops::Range;

use crate::definitions::Definitions;
use crate::syntax::{Line, LineKind, Mark, Role, Slot, Span};
use crate::{Bias, Change, Text};

pub struct Document {
    pub(crate) text: Text,
    /// One for each line.
    pub(crate) slots: Vec<Slot>,
    pub(crate) definitions: Definitions,
}

/// The lines that a change touched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// The lines whose text changed, numbered as before the change.
    pub replaced: Range<usize>,
    /// How many lines took their place.
    pub inserted: usize,
    /// The lines that may look different, numbered as after it.
    pub restyled: Range<usize>,
}

impl Damage {
    pub fn moves_lines(&self) -> bool {
        self.replaced.len() != self.inserted
    }

    /// The number that a line has after the change.
    pub fn shift(&self, line: usize) -> usize {
        if line >= self.replaced.end {
            line - self.replaced.len() + self.inserted
        } else {
            line.min(self.replaced.start + self.inserted)
        }
    }
}

impl Document {
    pub fn new(source: &str) -> Self {
        let text = Text::from(source);
        let slots = Slot::all_of(source, text.line_count()).collect();
        let mut document = Self { text, slots, definitions: Definitions::default() };
        document.reparse(&(0..document.slots.len()), &[]);
        document
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn kind_at(&self, offset: usize) -> LineKind {
        self.line(self.text.line_index(offset)).kind
    }

    /// Whether `offset` is in code or maths, where Markdown means nothing.
    pub fn is_literal(&self, offset: usize) -> bool {
        let is_code = |span: &Span| matches!(span.role, Role::Mark(Mark::Code | Mark::Math));
        self.kind_at(offset).is_literal() || self.spans_around(offset).any(is_code)
    }

    /// Where the link at `offset` leads, as written.
    pub fn link_at(&self, offset: usize) -> Option<&str> {
        let index = self.text.line_index(offset);
        let column = offset - self.text.line_start(index);
        self.line(index).spans.iter().find_map(|span| match &span.role {
            Role::Mark(Mark::Link(address)) if span.range.contains(&column) => Some(&**address),
            _ => None,
        })
    }

    /// A piece of this note, with the definitions that it needs to render alone.
    pub fn standalone(&self, markdown: &str) -> String {
        match self.definitions.used_by(markdown) {
            definitions if definitions.is_empty() => markdown.into(),
            definitions => format!("{markdown}\n\n{definitions}"),
        }
    }

    pub(crate) fn line(&self, index: usize) -> &Line {
        let line = self.rough_line(index);
        let parse_row = || Box::new(self.parse_rows(&(index..index + 1), line).remove(0));
        if line.is_sketch { self.slots[index].row.get_or_init(parse_row) } else { line }
    }

    /// Its `spans` may be missing, which is quicker for a walk over many lines.
    pub(crate) fn rough_line(&self, index: usize) -> &Line {
        loop {
            match self.slots[index].line.get() {
                Some(line) => return line,
                None => self.parse_waiting(index),
            }
        }
    }

    pub(crate) fn rough_lines(&self, start: usize) -> impl Iterator<Item = &Line> {
        (start..self.slots.len()).map(|index| self.rough_line(index))
    }

    /// Returns `None` for an empty change.
    pub(crate) fn apply(&mut self, change: &Change) -> Option<Damage> {
        let extent = change.extent()?;
        let replaced = self.text.line_index(extent.start)..self.text.line_index(extent.end) + 1;
        for part in change.replacements().iter().rev() {
            self.text.replace(part.range.clone(), &part.text);
        }
        let edited = replaced.start..self.text.line_index(change.map(extent.end, Bias::After)) + 1;
        let source = self.source(&edited);
        let slots = Slot::all_of(&source, edited.len());
        let removed: Vec<_> = self.slots.splice(replaced.clone(), slots).collect();
        let restyled = self.reparse(&edited, &removed);
        Some(Damage { replaced, inserted: edited.len(), restyled })
    }

    fn spans_around(&self, offset: usize) -> impl Iterator<Item = &Span> {
        let index = self.text.line_index(offset);
        let column = offset - self.text.line_start(index);
        self.line(index)
            .spans
            .iter()
            .filter(move |span| span.range.start < column && column < span.range.end)
    }
}
