//! Turning lines into headings, lists and quotes, and moving them.

use super::prefix::Prefix;
use super::{Direction, selected_lines};
use crate::{Change, Document, Edit, Selection, TextLine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Paragraph,
    Heading(u8),
    Bulleted,
    Numbered,
    Task,
    Quote,
}

/// Makes each selected line a `block`, or plain text if all already are.
pub fn set(document: &Document, selection: Selection, block: Block) -> Edit {
    let mut lines: Vec<_> =
        selected_lines(document, selection).map(|index| document.text().line(index)).collect();
    if block == Block::Quote {
        return Edit::keeping(selection, toggle_quote(&lines));
    }
    if lines.len() > 1 {
        lines.retain(|line| !line.is_blank());
    }
    let is_set = lines.iter().all(|line| block_of(&line.text).0 == block);
    let mut change = Change::default();
    for (line, number) in lines.iter().zip(1..) {
        let marker = match block {
            _ if is_set => String::new(),
            Block::Heading(level) => "#".repeat(level.into()) + " ",
            Block::Bulleted => "- ".into(),
            Block::Numbered => format!("{number}. "),
            Block::Task => "- [ ] ".into(),
            Block::Paragraph | Block::Quote => String::new(),
        };
        let start = line.start + Prefix::of(&line.text).marker_start();
        change.push(start..start + block_of(&line.text).1, marker);
    }
    Edit::keeping(selection, change)
}

/// Ticks or unticks the selected tasks; other lines become tasks.
pub fn toggle_task(document: &Document, selection: Selection) -> Edit {
    let mut change = Change::default();
    for line in selected_lines(document, selection).map(|index| document.text().line(index)) {
        let prefix = Prefix::of(&line.text);
        if !prefix.task.is_empty() {
            let tick = line.start + prefix.marker_start() + prefix.marker.len() + 1;
            change.push(tick..tick + 1, if prefix.task == "[ ] " { "x" } else { " " });
        }
    }
    if change.is_empty() {
        set(document, selection, Block::Task)
    } else {
        Edit::keeping(selection, change)
    }
}

/// Moves the neighbouring line across, so that the selected lines keep their identity for peers.
pub fn move_lines(document: &Document, selection: Selection, direction: Direction) -> Option<Edit> {
    let text = document.text();
    let lines = selected_lines(document, selection);
    let span = text.span_of(&lines);
    let mut change = Change::default();
    let new_start = match direction {
        Direction::Backward => {
            let above = text.line(lines.start.checked_sub(1)?);
            change.push(above.start..span.start, "");
            change.insert(span.end, format!("\n{}", above.text));
            above.start
        }
        Direction::Forward => {
            let below = (lines.end < text.line_count()).then(|| text.line(lines.end))?;
            change.insert(span.start, format!("{}\n", below.text));
            change.push(span.end..below.end(), "");
            span.start + below.text.len() + 1
        }
    };
    let moved = |offset: usize| (offset - span.start + new_start).min(text.len());
    Some(Edit {
        change,
        selection: Selection { anchor: moved(selection.anchor), head: moved(selection.head) },
    })
}

fn toggle_quote(lines: &[TextLine]) -> Change {
    let is_quoted = lines.iter().all(|line| !Prefix::of(&line.text).quote.is_empty());
    let mut change = Change::default();
    for line in lines {
        let prefix = Prefix::of(&line.text);
        if is_quoted {
            change
                .push(line.start + prefix.outer_quote().len()..line.start + prefix.quote.len(), "");
        } else {
            change.insert(line.start, "> ");
        }
    }
    change
}

/// What a line is, and the length of the marker that makes it so.
fn block_of(line: &str) -> (Block, usize) {
    let prefix = Prefix::of(line);
    let content = &line[prefix.content_start()..];
    let hashes = content.bytes().take_while(|&byte| byte == b'#').count();
    let block = match prefix {
        Prefix { task, .. } if !task.is_empty() => Block::Task,
        _ if prefix.number().is_some() => Block::Numbered,
        _ if prefix.is_item() => Block::Bulleted,
        _ if (1..=6).contains(&hashes) && content[hashes..].starts_with(' ') => {
            return (Block::Heading(hashes as u8), hashes + 1);
        }
        _ => Block::Paragraph,
    };
    (block, prefix.marker.len() + prefix.task.len())
}

#[cfg(test)]
mod tests {
    use super::Block::*;
    use super::Direction::{Backward, Forward};
    use crate::Command::{MoveLines, SetBlock, ToggleTask};
    use crate::marked::check;

    #[test]
    fn a_line_changes_its_kind() {
        check(SetBlock(Heading(2)), "‸", "## ‸");
        check(SetBlock(Heading(2)), "# a‸", "## a‸");
        check(SetBlock(Bulleted), "> 1. a‸", "> - a‸");
        check(SetBlock(Task), "a‸", "- [ ] a‸");
        check(SetBlock(Paragraph), "- [x] a‸", "a‸");
        check(SetBlock(Numbered), "«a\n\nb\n»c", "1. «a\n\n2. b\n»c");
    }

    #[test]
    fn setting_the_same_kind_again_clears_it() {
        check(SetBlock(Heading(1)), "# a‸", "a‸");
        check(SetBlock(Quote), "«a\n- b»", "> «a\n> - b»");
        check(SetBlock(Quote), "> «a\n> > b»", "«a\n> b»");
    }

    #[test]
    fn tasks_tick_and_untick() {
        check(ToggleTask, "- [ ] «a\n- [x] b»", "- [x] «a\n- [ ] b»");
        check(ToggleTask, "- a‸", "- [ ] a‸");
    }

    #[test]
    fn lines_move_with_their_selection() {
        check(MoveLines(Backward), "a\nb‸", "b‸\na");
        check(MoveLines(Forward), "«a\nb»\né", "é\n«a\nb»");
        check(MoveLines(Forward), "‸\na", "a\n‸");
        check(MoveLines(Backward), "a‸\nb", "a‸\nb");
        check(MoveLines(Forward), "a\nb‸", "a\nb‸");
    }
}
