//! Runs of lines that show as one rendered block: maths, diagrams and HTML.

use std::ops::Range;

use crate::syntax::Line;
use crate::{Document, Presentation};

/// Longer blocks stay source, which bounds how far back a fold can start.
const MAX_FOLD_LINES: usize = 400;

impl Presentation<'_> {
    /// The folds that overlap `lines`, in order. One with an end of the selection in it is open.
    pub fn folds(&self, lines: &Range<usize>) -> Vec<Range<usize>> {
        let mut folds = Vec::new();
        if !self.is_live {
            return folds;
        }
        let text = self.document.text();
        let ends = self
            .selection
            .map(|selection| [selection.anchor, selection.head].map(|end| text.line_index(end)));
        let mut open_until = 0;
        let mut index = lines.start.saturating_sub(MAX_FOLD_LINES);
        while index < lines.end {
            // Inside open columns, each column shows its source too.
            let is_part_of_open = index < open_until && self.document.line(index).html_nesting != 0;
            let Some(fold) = fold_at(self.document, index).filter(|_| !is_part_of_open) else {
                index += 1;
                continue;
            };
            if ends.is_some_and(|ends| ends.iter().any(|end| fold.contains(end))) {
                open_until = open_until.max(fold.end);
                index += 1;
            } else {
                index = fold.end;
                folds.extend((fold.end > lines.start).then_some(fold));
            }
        }
        folds
    }
}

/// An HTML container folds together with the Markdown in it, up to the block that closes it.
fn fold_at(document: &Document, start: usize) -> Option<Range<usize>> {
    // A line that starts a fold never waits to be parsed.
    let first = document.slots[start].line.get().filter(|line| line.fold_lines > 0)?;
    let mut end = start + first.fold_lines;
    if first.html_nesting > 0 {
        let mut depth = 0;
        let closes = |line: &Line| {
            depth += line.html_nesting;
            depth <= 0
        };
        let closer = start + document.rough_lines(start).take(MAX_FOLD_LINES).position(closes)?;
        end = closer
            + document.rough_lines(closer).take_while(|line| line.kind == first.kind).count();
    }
    (end - start <= MAX_FOLD_LINES).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use crate::{Presentation, marked};

    fn folds(source: &str) -> Vec<(usize, usize)> {
        let (document, selection) = marked::parse(source);
        let presentation =
            Presentation { document: &document, is_live: true, selection: Some(selection) };
        let folds = presentation.folds(&(0..document.text().line_count()));
        folds.into_iter().map(|fold| (fold.start, fold.end)).collect()
    }

    #[test]
    fn blocks_fold_unless_the_caret_is_in_them() {
        assert_eq!(folds("$$\nx\n$$\n\n```mermaid\na\n```\n‸"), [(0, 3), (4, 7)]);
        assert_eq!(folds("$$\nx‸\n$$\n\n```rust\na\n```\n\n<!-- a -->"), []);
    }

    #[test]
    fn a_container_folds_with_its_markdown() {
        let columns = "<div data-kb-columns>\n<div data-kb-column>\n\na\n\n</div>\n<div data-kb-column>\n\nb\n\n</div>\n</div>\n\nc";
        assert_eq!(folds(&format!("{columns}‸")), [(0, 12)]);
        assert_eq!(folds(&columns.replace("\nb\n", "\nb‸\n")), []);
        assert_eq!(folds("<details>\n\nnever closed\n\n‸"), []);
    }
}
