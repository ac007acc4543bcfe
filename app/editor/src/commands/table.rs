//! Moving through a table and changing its shape. Cells that a command does not name keep their bytes.

use std::ops::Range;

use super::Direction::{self, Backward, Forward};
use super::prefix::Prefix;
use crate::syntax::{LineKind, TableRow, table_cells};
use crate::{Bias, Change, Document, Edit, Selection, TextLine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableCommand {
    /// Selects the next or previous cell. Past the last one, it adds a row.
    Cell(Direction),
    /// Moves to the cell above or below, or out of the table.
    Row(Direction),
    /// Moves a caret that is among a cell's pipes and padding to its text.
    Settle,
    InsertRow(Direction),
    InsertColumn(Direction),
    DeleteRow,
    DeleteColumn,
    CycleAlignment,
}

const HEADER: usize = 0;
const DELIMITER: usize = 1;

pub fn edit(document: &Document, selection: Selection, command: TableCommand) -> Option<Edit> {
    let table = Table::around(document, selection)?;
    Some(match command {
        TableCommand::Cell(direction) => table.step_cell(direction),
        TableCommand::Row(direction) => table.step_row(direction)?,
        TableCommand::InsertRow(Backward) if table.row > DELIMITER => {
            table.insert_row_after(table.row - 1)
        }
        TableCommand::InsertRow(_) => table.insert_row_after(table.row.max(DELIMITER)),
        TableCommand::InsertColumn(direction) => table.insert_column(direction),
        TableCommand::Settle => {
            let content = table.row(table.row).content(table.column);
            Edit::select(Selection::caret(selection.head.clamp(content.start, content.end)))
        }
        TableCommand::DeleteRow => table.delete_row(),
        TableCommand::DeleteColumn => table.delete_column(),
        TableCommand::CycleAlignment => Edit::keeping(selection, table.cycle_alignment()?),
    })
}

/// Enter moves down a row, adds one at the end, and leaves the table from an empty last row.
pub fn newline(document: &Document, selection: Selection) -> Option<Edit> {
    let table = Table::around(document, selection)?;
    let row = table.row(table.row);
    if selection.start() == row.line.start {
        return None;
    }
    if table.neighbour(Forward).is_some() {
        return table.step_row(Forward);
    }
    if table.row > DELIMITER && (0..row.cells.len()).all(|column| row.content(column).is_empty()) {
        return Some(Edit::replace(row.line.start..row.line.end(), "\n"));
    }
    Some(table.insert_row_after(table.row.max(DELIMITER)))
}

struct Table<'a> {
    document: &'a Document,
    lines: Range<usize>,
    row: usize,
    column: usize,
}

struct Row {
    line: TextLine,
    /// What lies between the pipes, as offsets in the note. Never empty.
    cells: Vec<Range<usize>>,
}

impl Row {
    fn cell(&self, column: usize) -> Range<usize> {
        self.cells[column.min(self.cells.len() - 1)].clone()
    }

    fn source(&self, range: &Range<usize>) -> &str {
        &self.line.text[range.start - self.line.start..range.end - self.line.start]
    }

    /// A cell without its padding.
    fn content(&self, column: usize) -> Range<usize> {
        let cell = self.cell(column);
        let source = self.source(&cell);
        let padding = match source.trim_ascii() {
            "" => source.len().min(1),
            _ => source.len() - source.trim_ascii_start().len(),
        };
        cell.start + padding..cell.start + padding + source.trim_ascii().len()
    }
}

impl<'a> Table<'a> {
    fn around(document: &'a Document, selection: Selection) -> Option<Self> {
        let text = document.text();
        let index = text.line_index(selection.head);
        let row_at = |index: usize| match document.rough_line(index).kind {
            LineKind::Table(row) => Some(row),
            _ => None,
        };
        row_at(index).filter(|_| text.line_index(selection.anchor) == index)?;
        let first = (0..=index).rfind(|&index| row_at(index) == Some(TableRow::Header))?;
        let rest = (first + 1..text.line_count())
            .take_while(|&index| row_at(index).is_some_and(|row| row != TableRow::Header));
        let mut table = Self {
            document,
            lines: first..first + 1 + rest.count(),
            row: index - first,
            column: 0,
        };
        let cells = table.row(table.row).cells;
        table.column = cells.iter().rposition(|cell| cell.start <= selection.head).unwrap_or(0);
        Some(table)
    }

    fn row(&self, row: usize) -> Row {
        let line = self.document.text().line(self.lines.start + row);
        let cells = table_cells(&line.text, self.document.rough_line(line.index).content_start);
        Row {
            cells: cells
                .into_iter()
                .map(|cell| line.start + cell.start..line.start + cell.end)
                .collect(),
            line,
        }
    }

    fn neighbour(&self, direction: Direction) -> Option<usize> {
        match direction {
            Backward => (0..self.row).rfind(|&row| row != DELIMITER),
            Forward => (self.row + 1..self.lines.len()).find(|&row| row != DELIMITER),
        }
    }

    fn step_cell(&self, direction: Direction) -> Edit {
        let (row, column) = match (direction, self.neighbour(direction)) {
            (Forward, _) if self.column + 1 < self.row(self.row).cells.len() => {
                (self.row, self.column + 1)
            }
            (Forward, Some(below)) => (below, 0),
            (Forward, None) => return self.insert_row_after(self.lines.len() - 1),
            (Backward, Some(above)) if self.column == 0 => (above, usize::MAX),
            (Backward, _) => (self.row, self.column.saturating_sub(1)),
        };
        Edit::select(self.row(row).content(column).into())
    }

    fn step_row(&self, direction: Direction) -> Option<Edit> {
        let text = self.document.text();
        let caret = match (self.neighbour(direction), direction) {
            (Some(row), _) => self.row(row).content(self.column).end,
            (None, Backward) => text.line_end(self.lines.start.checked_sub(1)?),
            (None, Forward) => text.line_start(self.lines.end),
        };
        Some(Edit::select(Selection::caret(caret)))
    }

    fn insert_row_after(&self, row: usize) -> Edit {
        let header = self.row(HEADER);
        let opening = format!("\n{}| ", Prefix::of(&header.line.text).continuation());
        let end = self.row(row).line.end();
        Edit::around_caret(
            end..end,
            &opening,
            &format!(" |{}", "  |".repeat(header.cells.len() - 1)),
        )
    }

    fn insert_column(&self, direction: Direction) -> Edit {
        let mut change = Change::default();
        let mut caret = 0;
        for index in 0..self.lines.len() {
            let row = self.row(index);
            let cell = row.cell(self.column);
            let filler = if index == DELIMITER { " --- " } else { "  " };
            // A row may lack its outer pipes, and an empty cell at its edge needs one.
            let (offset, text) = match direction {
                Backward if row.source(&(row.line.start..cell.start)).ends_with('|') => {
                    (cell.start, format!("{filler}|"))
                }
                Backward => (cell.start, format!("|{filler}|")),
                Forward if row.source(&(cell.end..row.line.end())).starts_with('|') => {
                    (cell.end, format!("|{filler}"))
                }
                Forward => (cell.end, format!("|{filler}|")),
            };
            if index == self.row {
                caret = change.map(offset, Bias::After) + text.find(' ').unwrap_or(0) + 1;
            }
            change.insert(offset, text);
        }
        Edit { change, selection: Selection::caret(caret) }
    }

    fn delete_row(&self) -> Edit {
        let mut change = Change::default();
        let line = self.row(self.row).line;
        if self.row > DELIMITER {
            change.push(line.start - 1..line.end(), "");
            let nearest = self.neighbour(Forward).or(self.neighbour(Backward)).unwrap_or(HEADER);
            return Edit::keeping(
                Selection::caret(self.row(nearest).content(self.column).end),
                change,
            );
        }
        if self.lines.len() <= DELIMITER + 1 {
            return self.delete();
        }
        // A table needs a header, so the first body row takes its place.
        let (header, promoted) = (self.row(HEADER).line, self.row(DELIMITER + 1).line);
        change.push(header.start..header.end(), &promoted.text);
        change.push(promoted.start - 1..promoted.end(), "");
        let caret =
            self.row(DELIMITER + 1).content(self.column).end - promoted.start + header.start;
        Edit { change, selection: Selection::caret(caret) }
    }

    fn delete_column(&self) -> Edit {
        if self.row(HEADER).cells.len() == 1 {
            return self.delete();
        }
        let mut change = Change::default();
        for cells in (0..self.lines.len()).map(|row| self.row(row).cells) {
            match (cells.get(self.column), cells.get(self.column + 1), self.column) {
                (None, ..) => {}
                (Some(cell), Some(next), _) => change.push(cell.start..next.start, ""),
                (Some(cell), None, 0) => change.push(cell.clone(), " "),
                (Some(cell), None, _) => change.push(cell.start - 1..cell.end, ""),
            }
        }
        let nearest = if self.column == 0 { 1 } else { self.column - 1 };
        Edit::keeping(Selection::caret(self.row(self.row).content(nearest).end), change)
    }

    fn delete(&self) -> Edit {
        Edit::replace(self.document.text().span_of(&self.lines), "")
    }

    fn cycle_alignment(&self) -> Option<Change> {
        let row = self.row(DELIMITER);
        let content = (self.column < row.cells.len()).then(|| row.content(self.column))?;
        let source = row.source(&content);
        let next = match (source.starts_with(':'), source.ends_with(':')) {
            (_, false) => ":---:",
            (true, true) => "---:",
            (false, true) => "---",
        };
        Some(Change::replace(content, next))
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::{Backward, Forward};
    use super::TableCommand::*;
    use crate::Command::{Indent, Newline, Outdent, Table};
    use crate::marked::check;

    #[test]
    fn tab_walks_the_cells_and_adds_a_row() {
        check(Indent, "| a‸ | b \\| c |\n|-|-|", "| a | «b \\| c» |\n|-|-|");
        check(Indent, "|a|b‸|\n|-|-|\n|  |d|", "|a|b|\n|-|-|\n| ‸ |d|");
        check(Indent, "> |a|b‸|\n> |-|-|", "> |a|b|\n> |-|-|\n> | ‸ |  |");
        check(Outdent, "|a|b|\n|-|-|\n|‸c|d|", "|a|«b»|\n|-|-|\n|c|d|");
    }

    #[test]
    fn arrows_keep_the_column_and_leave_at_the_edges() {
        check(Table(Row(Forward)), "|a|‸b|\n|-|-|\n|c|d|", "|a|b|\n|-|-|\n|c|d‸|");
        check(Table(Row(Backward)), "\n|a|‸b|\n|-|-|", "‸\n|a|b|\n|-|-|");
    }

    #[test]
    fn enter_adds_a_row_and_then_leaves() {
        check(Newline, "|a|\n|-|\n|b‸|", "|a|\n|-|\n|b|\n| ‸ |");
        check(Newline, "|a|\n|-|\n|b|\n| ‸ |", "|a|\n|-|\n|b|\n\n‸");
    }

    #[test]
    fn a_caret_settles_on_the_text_of_its_cell() {
        check(Table(Settle), "| a |‸\n|-|", "| a‸ |\n|-|");
        check(Table(Settle), "|  ‸| b |\n|-|-|", "| ‸ | b |\n|-|-|");
    }

    #[test]
    fn rows_come_and_go() {
        check(Table(InsertRow(Backward)), "|a|\n|-|\n|b‸|", "|a|\n|-|\n| ‸ |\n|b|");
        check(Table(InsertRow(Forward)), "|a‸|\n|-|\n|b|", "|a|\n|-|\n| ‸ |\n|b|");
        check(Table(DeleteRow), "|a|\n|-|\n|b‸|\n|c|", "|a|\n|-|\n|c‸|");
        check(Table(DeleteRow), "|a‸|\n|-|\n|b|", "|b‸|\n|-|");
    }

    #[test]
    fn columns_come_and_go() {
        check(Table(InsertColumn(Forward)), "|a|\n|-|\n|b‸|", "|a|  |\n|-| --- |\n|b| ‸ |");
        check(Table(InsertColumn(Backward)), "a‸|b\n-|-", "| ‸ |a|b\n| --- |-|-");
        check(Table(DeleteColumn), "|a|b‸|\n|-|-|\n|c|", "|a‸|\n|-|\n|c|");
        check(Table(DeleteColumn), "|a‸|\n|-|", "‸");
    }

    #[test]
    fn alignment_cycles() {
        check(Table(CycleAlignment), "|a‸|\n|-|", "|a‸|\n|:---:|");
        check(Table(CycleAlignment), "|a‸|\n|:-:|", "|a‸|\n|---:|");
        check(Table(CycleAlignment), "|a‸|\n|-:|", "|a‸|\n|---|");
    }
}
