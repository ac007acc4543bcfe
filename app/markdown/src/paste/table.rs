//! Spreadsheet cells as a Markdown table.

use super::escape::escape_spans;

/// Tab-separated cells as a table, or `None` unless the text is a grid of at least two by two.
pub fn from_tsv(text: &str) -> Option<String> {
    memchr::memchr(b'\t', text.as_bytes())?;
    let text = crate::normalize(text);
    let mut rest = text.trim_end_matches('\n');
    let mut rows = vec![Vec::new()];
    loop {
        let (cell, after) = quoted_cell(rest).unwrap_or_else(|| {
            let (cell, after) = rest.split_at(rest.find(['\t', '\n']).unwrap_or(rest.len()));
            (cell.to_owned(), after)
        });
        rows.last_mut()?.push(escape_spans(cell.trim()));
        match after.chars().next() {
            None => break,
            Some('\n') => rows.push(Vec::new()),
            Some(_) => {}
        }
        rest = &after[1..];
    }
    let width = rows[0].len();
    let is_grid = rows.len() > 1 && width > 1 && rows.iter().all(|row| row.len() == width);
    let is_indented_text = rows.iter().all(|row| row[0].is_empty());
    (is_grid && !is_indented_text).then(|| write_table(&rows))
}

/// Rows of plain text as a table, headed by the first.
pub fn from_cells(rows: &[Vec<String>]) -> String {
    let escaped = rows.iter().map(|row| row.iter().map(|cell| escape_spans(cell.trim())).collect());
    write_table(&Vec::from_iter(escaped))
}

/// A cell that holds a line break or a tab comes in quotes, with its own quotes doubled.
fn quoted_cell(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?;
    let mut cell = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        cell.push_str(part);
        let Some(more) = after.strip_prefix('"') else {
            let ends_cell = after.is_empty() || after.starts_with(['\t', '\n']);
            return (ends_cell && cell.contains(['\t', '\n'])).then_some((cell, after));
        };
        cell.push('"');
        rest = more;
    }
}

/// Writes cells of Markdown as a table, headed by the first row.
pub(super) fn write_table(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or_default();
    let write_row = |cells: &[String], padded: usize| {
        let cells = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', "<br>"));
        let cells: Vec<_> = cells.chain(std::iter::repeat(String::new())).take(padded).collect();
        format!("| {} |", cells.join(" | "))
    };
    let Some((head, body)) = rows.split_first() else { return String::new() };
    let mut lines = vec![write_row(head, width), format!("|{}", " --- |".repeat(width))];
    lines.extend(body.iter().map(|row| write_row(row, row.len())));
    lines.join("\n")
}
