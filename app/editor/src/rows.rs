//! Long tables. A table is one block, but a row of its body depends only on how many columns
//! there are, so it can wait, and be parsed alone.

use std::ops::Range;

use crate::Document;
use crate::syntax::{self, Line, LineKind, Slot, TableRow};

/// The head and one row of the body, which show whether the lines are a table.
const LEADING_ROWS: usize = 3;
const FEWEST_SKETCHED: usize = 16;

impl Document {
    /// Parses `lines` but for most rows of long tables, which become sketches. Returns `None` if
    /// there are none, or if lines that look like rows are something else.
    pub(crate) fn sketch(&self, lines: &Range<usize>) -> Option<Vec<Line>> {
        let (mut kept, mut gaps, mut start, mut end) =
            (Vec::new(), Vec::new(), lines.start, lines.start);
        for run in self.slots[lines.clone()].chunk_by(|a, b| a.looks_like_row && b.looks_like_row) {
            let gap = end + LEADING_ROWS..end + run.len();
            end = gap.end;
            if gap.len() >= FEWEST_SKETCHED {
                kept.push(start..gap.start);
                gaps.push(gap.len());
                start = end;
            }
        }
        gaps.first()?;
        kept.extend((start < end).then_some(start..end));
        let mut parsed = self.parse_stretches(&kept).into_iter();
        let mut all = Vec::with_capacity(lines.len());
        for (stretch, gap) in kept.iter().zip(gaps) {
            all.extend(parsed.by_ref().take(stretch.len()));
            let row = all.last().filter(|line| is_body(line))?;
            let sketch = Line { is_sketch: true, spans: Vec::new(), ..row.clone() };
            all.extend(std::iter::repeat_n(sketch, gap));
        }
        all.extend(parsed);
        Some(all)
    }

    /// Returns `None` unless rows of a body have replaced such rows.
    pub(crate) fn reparse_rows(
        &self,
        edited: &Range<usize>,
        removed: &[Slot],
    ) -> Option<Vec<Line>> {
        // An indented row may be in a footnote, which an edit to its indent can end.
        let is_row = |slot: &Slot| !slot.is_indented && slot.line.get().is_some_and(is_body);
        removed.iter().all(is_row).then_some(())?;
        // A row can be the end that front matter, or a definition's title, was lacking.
        let block = self.text.line(self.restart_before(edited.start));
        if self.has_unclosed_front_matter() || block.text.trim_start().starts_with('[') {
            return None;
        }
        let rows = self.parse_rows(edited, removed.first()?.line.get()?);
        rows.iter().all(is_body).then_some(rows)
    }

    /// Parses lines that follow the head of the table that `sibling` is in.
    pub(crate) fn parse_rows(&self, lines: &Range<usize>, sibling: &Line) -> Vec<Line> {
        let columns = sibling.alignments.as_ref().map_or(0, |alignments| alignments.len());
        let [titles, rule] = ["|a", "|-"].map(|cell| cell.repeat(columns) + "|");
        let source = [titles, rule, self.source(lines)].join("\n");
        let mut rows =
            syntax::parse(&source, false, &self.definitions.used_by(&source)).split_off(2);
        rows.iter_mut().for_each(|row| row.alignments.clone_from(&sibling.alignments));
        rows
    }
}

/// A row of a table that is in no quote or list.
fn is_body(line: &Line) -> bool {
    (line.kind, line.quotes, line.list_depth, line.content_start)
        == (LineKind::Table(TableRow::Body), 0, 0, 0)
}
