//! Editing commands. Each is a pure function from a document and a selection to an edit.

mod blocks;
mod delete;
mod inline;
mod insert;
mod lists;
mod newline;
mod prefix;
mod table;

use std::ops::Range;

pub use blocks::Block;
pub use delete::Unit;
pub use inline::{Inline, Paint};
pub use insert::Construct;
pub use table::TableCommand;

use crate::{Document, Edit, Selection};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Enter: continues or ends a list, quote, table or code block.
    Newline,
    /// Shift+Enter: a new line within the same list item or table cell.
    LineBreak,
    Delete(Direction, Unit),
    Indent,
    Outdent,
    MoveLines(Direction),
    SelectAll,
    /// To the note's start or end, which the browser does not reach if a widget is there.
    Jump {
        to: Direction,
        selects: bool,
    },
    Toggle(Inline),
    Link,
    /// Colours the selection, or clears the colour with `None`.
    Color(Paint, Option<&'static str>),
    SetBlock(Block),
    ToggleTask,
    Insert(Construct),
    Table(TableCommand),
    /// Text typed over a selection. Marks and brackets wrap it.
    Type(String),
    /// Plain text from the clipboard. A URL over a selection makes a link.
    Paste(String),
    /// Markdown that may hold blocks, which get the blank lines they need.
    PasteMarkdown(String),
    /// Links to uploaded files. Images get lines of their own, and the caret goes below them.
    Attach(String),
    /// Sets the width of the image whose source is in the range.
    ResizeImage {
        source: Range<usize>,
        width: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Command {
    /// What the command would do, or `None` where it does not apply.
    pub fn edit(&self, document: &Document, selection: Selection) -> Option<Edit> {
        let in_table = |command| table::edit(document, selection, command);
        match self {
            Self::Newline => table::newline(document, selection)
                .or_else(|| Some(newline::newline(document, selection))),
            Self::LineBreak => Some(newline::line_break(document, selection)),
            Self::Delete(direction, unit) => delete::delete(document, selection, *direction, *unit),
            Self::Indent => in_table(TableCommand::Cell(Direction::Forward))
                .or_else(|| lists::indent(document, selection)),
            Self::Outdent => in_table(TableCommand::Cell(Direction::Backward))
                .or_else(|| lists::outdent(document, selection)),
            Self::MoveLines(direction) => blocks::move_lines(document, selection, *direction),
            Self::SelectAll => Some(Edit::select((0..document.text().len()).into())),
            Self::Jump { to, selects } => {
                let head = if *to == Direction::Forward { document.text().len() } else { 0 };
                let anchor = if *selects { selection.anchor } else { head };
                Some(Edit::select(Selection { anchor, head }))
            }
            Self::Toggle(inline) => Some(inline::toggle(document, selection, *inline)),
            Self::Link => Some(inline::link(document, selection)),
            Self::Color(paint, color) => inline::color(document, selection, *paint, *color),
            Self::SetBlock(block) => Some(blocks::set(document, selection, *block)),
            Self::ToggleTask => Some(blocks::toggle_task(document, selection)),
            Self::Insert(construct) => Some(insert::construct(document, selection, *construct)),
            Self::Table(command) => in_table(*command),
            Self::Type(text) => Some(inline::type_over(selection, text)),
            Self::Paste(text) => Some(insert::paste(document, selection, text)),
            Self::PasteMarkdown(text) => Some(insert::paste_markdown(document, selection, text)),
            Self::Attach(links) => Some(insert::attach(document, selection, links)),
            Self::ResizeImage { source, width } => insert::resize_image(document, source, *width)
                .map(|change| Edit::keeping(selection, change)),
        }
    }
}

/// The lines that a selection covers. One that ends at the start of a line leaves that line out.
fn selected_lines(document: &Document, selection: Selection) -> Range<usize> {
    let text = document.text();
    let (first, last) = (text.line_index(selection.start()), text.line_index(selection.end()));
    let ends_at_line_start = last > first && text.line_start(last) == selection.end();
    first..last + usize::from(!ends_at_line_start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::marked::check;

    #[test]
    fn a_jump_reaches_either_end() {
        check(Command::Jump { to: crate::Direction::Backward, selects: false }, "a\n«b»", "‸a\nb");
        check(Command::Jump { to: crate::Direction::Forward, selects: true }, "a‸\nb", "a«\nb»");
    }

    #[test]
    fn select_all_covers_the_note() {
        check(Command::SelectAll, "a‸\nb", "«a\nb»");
    }

    #[test]
    fn every_command_gives_a_valid_edit_anywhere() {
        let mut commands = vec![
            Command::Newline,
            Command::LineBreak,
            Command::Indent,
            Command::Outdent,
            Command::Link,
            Command::ToggleTask,
            Command::Color(Paint::Text, Some("red")),
            Command::Color(Paint::Text, None),
            Command::Paste("https://example.com".into()),
            Command::PasteMarkdown("# é\n\nb".into()),
        ];
        commands.extend([Inline::Bold, Inline::Italic, Inline::Code].map(Command::Toggle));
        let blocks =
            [Block::Paragraph, Block::Heading(2), Block::Numbered, Block::Task, Block::Quote];
        commands.extend(blocks.map(Command::SetBlock));
        commands
            .extend([Construct::Table, Construct::Code, Construct::Footnote].map(Command::Insert));
        commands.extend(
            [TableCommand::DeleteRow, TableCommand::DeleteColumn, TableCommand::CycleAlignment]
                .map(Command::Table),
        );
        for direction in [Direction::Backward, Direction::Forward] {
            commands.push(Command::MoveLines(direction));
            commands.extend(
                [Unit::Grapheme, Unit::Word, Unit::Line]
                    .map(|unit| Command::Delete(direction, unit)),
            );
            let table = [TableCommand::Row, TableCommand::InsertRow, TableCommand::InsertColumn];
            commands.extend(table.map(|command| Command::Table(command(direction))));
        }
        for seed in 0..crate::samples::seeds(150) {
            let mut random = fastrand::Rng::with_seed(seed);
            let source = crate::samples::markdown(&mut random, 20);
            for command in &commands {
                let mut document = Document::new(&source);
                let anchor = document.text().clamp(random.usize(..=source.len()));
                let head = if random.bool() {
                    anchor
                } else {
                    document.text().clamp(random.usize(..=source.len()))
                };
                let Some(edit) = command.edit(&document, Selection { anchor, head }) else {
                    continue;
                };
                let context = format!("{command:?} at {anchor}..{head} of {source:?}");
                let parts = edit.change.replacements();
                assert!(parts.is_sorted_by(|a, b| a.range.end <= b.range.start), "{context}");
                document.apply(&edit.change);
                let text = document.text();
                assert!(
                    text.is_boundary(edit.selection.anchor)
                        && text.is_boundary(edit.selection.head),
                    "{context}"
                );
            }
        }
    }
}
