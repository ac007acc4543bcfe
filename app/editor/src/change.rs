//! The one description of a text change, whether typed here or received from a peer.

use std::ops::Range;

use crate::Selection;

/// Replacements in the order of the text. Their ranges refer to the text before any is applied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change(Vec<Replacement>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub range: Range<usize>,
    pub text: String,
}

/// The side of inserted text that a position at the insertion keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bias {
    Before,
    After,
}

/// A change, and the selection once it is applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub change: Change,
    pub selection: Selection,
}

impl Change {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        let mut change = Self::default();
        change.push(range, text);
        change
    }

    /// The smallest single replacement that turns `old`, found at `start`, into `new`.
    ///
    /// Typing `a` inside `aa` has three explanations; the one that ends at `caret`, an offset in
    /// `new`, wins.
    pub fn between(start: usize, old: &str, new: &str, caret: Option<usize>) -> Self {
        let after_caret = caret.and_then(|caret| new.get(caret..)).unwrap_or("");
        let pinned = common_length(old.chars().rev(), after_caret.chars().rev());
        let (old, new) = (&old[..old.len() - pinned], &new[..new.len() - pinned]);
        let prefix = common_length(old.chars(), new.chars());
        let suffix = common_length(old[prefix..].chars().rev(), new[prefix..].chars().rev());
        Self::replace(start + prefix..start + old.len() - suffix, &new[prefix..new.len() - suffix])
    }

    /// Adds a replacement, which must not begin before the previous one ends.
    pub fn push(&mut self, range: Range<usize>, text: impl Into<String>) {
        let text = text.into();
        match self.0.last_mut() {
            _ if range.is_empty() && text.is_empty() => {}
            Some(last)
                if last.range.end == range.start && (last.text.is_empty() || text.is_empty()) =>
            {
                last.range.end = range.end;
                last.text.push_str(&text);
            }
            _ => self.0.push(Replacement { range, text }),
        }
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.push(offset..offset, text);
    }

    pub fn replacements(&self) -> &[Replacement] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From the start of the first replacement to the end of the last.
    pub fn extent(&self) -> Option<Range<usize>> {
        Some(self.0.first()?.range.start..self.0.last()?.range.end)
    }

    pub fn length_after(&self, before: usize) -> usize {
        self.0.iter().fold(before, |length, part| length + part.text.len() - part.range.len())
    }

    /// Where `offset` lies after the change. An offset at an edge of replaced text keeps to that
    /// edge; `bias` settles the other cases.
    pub fn map(&self, offset: usize, bias: Bias) -> usize {
        let (mut added, mut removed) = (0, 0);
        for Replacement { range, text } in &self.0 {
            let passed = offset > range.end
                || (offset == range.end && (!range.is_empty() || bias == Bias::After));
            if !passed {
                if offset <= range.start {
                    break;
                }
                let inside = if bias == Bias::After { text.len() } else { 0 };
                return range.start + added - removed + inside;
            }
            added += text.len();
            removed += range.len();
        }
        offset + added - removed
    }
}

impl Edit {
    /// Replaces `range` and leaves the caret after the new text.
    pub fn replace(range: Range<usize>, text: &str) -> Self {
        Self::around_caret(range, text, "")
    }

    /// Replaces `range` with two texts and leaves the caret between them.
    pub fn around_caret(range: Range<usize>, before: &str, after: &str) -> Self {
        let selection = Selection::caret(range.start + before.len());
        Self { change: Change::replace(range, [before, after].concat()), selection }
    }

    pub fn select(selection: Selection) -> Self {
        Self { change: Change::default(), selection }
    }

    /// Applies `change` while the selection stays on the same text.
    pub fn keeping(selection: Selection, change: Change) -> Self {
        Self { selection: selection.map(&change, Bias::After), change }
    }
}

fn common_length(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ambiguous_difference_ends_at_the_caret() {
        assert_eq!(Change::between(10, "aa", "aaa", Some(1)), Change::replace(10..10, "a"));
        assert_eq!(Change::between(10, "aa", "aaa", Some(3)), Change::replace(12..12, "a"));
        assert_eq!(Change::between(0, "aaa", "aa", Some(1)), Change::replace(1..2, ""));
    }

    #[test]
    fn a_difference_never_splits_a_character() {
        assert_eq!(Change::between(0, "é😀字", "é😁字", None), Change::replace(2..6, "😁"));
    }

    #[test]
    fn positions_follow_their_text() {
        let mut change = Change::replace(1..1, "xy");
        change.push(3..6, "z");
        let mapped = |bias| [0, 1, 3, 4, 6, 7].map(|offset| change.map(offset, bias));
        assert_eq!(mapped(Bias::Before), [0, 1, 5, 5, 6, 7]);
        assert_eq!(mapped(Bias::After), [0, 3, 5, 6, 6, 7]);
    }
}
