//! Backspace and Delete.

use unicode_segmentation::UnicodeSegmentation;

use super::Direction;
use super::prefix::Prefix;
use crate::{Document, Edit, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Grapheme,
    Word,
    Line,
}

pub fn delete(
    document: &Document,
    selection: Selection,
    direction: Direction,
    unit: Unit,
) -> Option<Edit> {
    if !selection.is_empty() {
        return Some(Edit::replace(selection.range(), ""));
    }
    let caret = selection.head;
    let line = document.text().line_at(caret);
    let (before, after) = line.text.split_at(caret - line.start);
    // At the edge of a line, the one byte to delete is the line feed.
    let range = match direction {
        Direction::Backward => {
            let is_literal = document.line(line.index).kind.is_literal();
            let length = match unit {
                Unit::Grapheme => marker_length(before)
                    .filter(|_| !is_literal)
                    .unwrap_or_else(|| before.graphemes(true).next_back().map_or(0, str::len)),
                Unit::Word => word_length(before.split_word_bounds().rev()),
                Unit::Line => before.len(),
            };
            caret.checked_sub(length.max(1))?..caret
        }
        Direction::Forward => {
            let length = match unit {
                Unit::Grapheme => after.graphemes(true).next().map_or(0, str::len),
                Unit::Word => word_length(after.split_word_bounds()),
                Unit::Line => after.len(),
            };
            caret..caret + length.max(1)
        }
    };
    (range.end <= document.text().len()).then(|| Edit::replace(range, ""))
}

/// The length of the list marker or quote mark that `before` ends with.
fn marker_length(before: &str) -> Option<usize> {
    let prefix = Prefix::of(before);
    if prefix.content_start() < before.len() {
        None
    } else if prefix.is_item() {
        Some(prefix.marker.len() + prefix.task.len())
    } else {
        before.ends_with("> ").then_some(2)
    }
}

/// The length of any spaces and the word that follows them.
fn word_length<'a>(segments: impl Iterator<Item = &'a str>) -> usize {
    let mut length = 0;
    for segment in segments {
        length += segment.len();
        if !segment.trim().is_empty() {
            break;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use super::Direction::{Backward, Forward};
    use super::Unit::{Grapheme, Line, Word};
    use crate::Command::Delete;
    use crate::marked::check;

    #[test]
    fn a_whole_grapheme_goes() {
        check(Delete(Backward, Grapheme), "a👩‍👩‍👧‸b", "a‸b");
        check(Delete(Forward, Grapheme), "a‸e\u{301}b", "a‸b");
    }

    #[test]
    fn lines_join_and_the_ends_of_the_note_hold() {
        check(Delete(Backward, Word), "a\n‸b", "a‸b");
        check(Delete(Forward, Grapheme), "a‸\nb", "a‸b");
        check(Delete(Backward, Grapheme), "‸a", "‸a");
        check(Delete(Forward, Line), "a‸", "a‸");
    }

    #[test]
    fn words_lines_and_selections_go() {
        check(Delete(Backward, Word), "one two ‸x", "one ‸x");
        check(Delete(Forward, Word), "x‸ one two", "x‸ two");
        check(Delete(Backward, Line), "a\nb c‸d", "a\n‸d");
        check(Delete(Forward, Word), "a«b\nc»d", "a‸d");
    }

    #[test]
    fn a_marker_goes_at_once_except_in_code() {
        check(Delete(Backward, Grapheme), "- [ ] ‸a", "‸a");
        check(Delete(Backward, Grapheme), "> > ‸a", "> ‸a");
        check(Delete(Backward, Grapheme), "```\n- ‸a\n```", "```\n-‸a\n```");
    }
}
