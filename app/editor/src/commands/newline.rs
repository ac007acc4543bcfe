//! Enter and Shift+Enter.

use super::lists;
use super::prefix::Prefix;
use crate::syntax::LineKind;
use crate::{Document, Edit, Selection, TextLine};

pub fn newline(document: &Document, selection: Selection) -> Edit {
    let line = document.text().line_at(selection.start());
    let prefix = Prefix::of(&line.text);
    let column = selection.start() - line.start;
    let syntax = document.line(line.index);
    if let Some(edit) = close_block(document, selection, &line) {
        return edit;
    }
    if syntax.kind.is_literal() {
        let quote_or_indent = |c| c == ' ' || c == '\t' || (c == '>' && syntax.quotes > 0);
        let kept = column - line.text[..column].trim_start_matches(quote_or_indent).len();
        return Edit::replace(selection.range(), &format!("\n{}", &line.text[..kept]));
    }
    if column < prefix.content_start() || syntax.kind == LineKind::Rule {
        return Edit::replace(selection.range(), "\n");
    }
    let is_empty = line.text[prefix.content_start()..].trim().is_empty();
    if is_empty && selection.is_empty() && prefix.content_start() > 0 {
        return leave(document, selection, &line, prefix);
    }
    if prefix.is_item() {
        return next_item(document, selection, &line, prefix);
    }
    Edit::replace(selection.range(), &format!("\n{}", prefix.continuation()))
}

pub fn line_break(document: &Document, selection: Selection) -> Edit {
    let line = document.text().line_at(selection.start());
    if matches!(document.line(line.index).kind, LineKind::Table { .. }) {
        return Edit::replace(selection.range(), "<br>");
    }
    let prefix = Prefix::of(&line.text[..selection.start() - line.start]);
    Edit::replace(selection.range(), &format!("\n{}", prefix.continuation()))
}

/// Adds the closing line of a code or maths block that was just opened.
fn close_block(document: &Document, selection: Selection, line: &TextLine) -> Option<Edit> {
    let prefix = Prefix::of(&line.text);
    let content = &line.text[prefix.content_start()..];
    let closer = match document.line(line.index).kind {
        LineKind::OpeningFence { closed: false } => {
            let mark = content.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
            &content[..content.len() - content.trim_start_matches(mark).len()]
        }
        LineKind::Text if content == "$$" => content,
        _ => return None,
    };
    let next_line = format!("\n{}", prefix.continuation());
    (selection.start() == line.end())
        .then(|| Edit::around_caret(selection.range(), &next_line, &format!("{next_line}{closer}")))
}

fn next_item(document: &Document, selection: Selection, line: &TextLine, prefix: Prefix) -> Edit {
    let task = if prefix.task.is_empty() { "" } else { "[ ] " };
    let opening = format!("\n{}{}{}{task}", prefix.quote, prefix.indent, prefix.next_marker());
    let mut edit = Edit::replace(selection.range(), &opening);
    if let Some(number) = prefix.number().filter(|_| selection.end() <= line.end()) {
        lists::renumber(document, line.index + 1, prefix, number + 2, &mut edit.change);
    }
    edit
}

/// Enter on an empty item or quote line steps out by one level.
fn leave(document: &Document, selection: Selection, line: &TextLine, prefix: Prefix) -> Edit {
    if prefix.is_item()
        && prefix.depth() > 0
        && let Some(edit) = lists::outdent(document, selection)
    {
        return edit;
    }
    let in_list = prefix.is_item() || !prefix.indent.is_empty();
    let kept = if in_list { prefix.quote } else { prefix.outer_quote() };
    let follows_text = line.index.checked_sub(1).is_some_and(|above| {
        let above = document.text().line(above).text;
        above.trim_end() != kept.trim_end() && !above.trim().is_empty()
    });
    // Without a blank line, the next words would still belong to the block above.
    let gap = if follows_text { format!("{}\n", kept.trim_end()) } else { String::new() };
    Edit::replace(line.start..line.end(), &format!("{gap}{kept}"))
}

#[cfg(test)]
mod tests {
    use crate::Command::{LineBreak, Newline};
    use crate::marked::check;

    #[test]
    fn enter_splits_a_line() {
        check(Newline, "a«b»c", "a\n‸c");
        check(Newline, "‸- a", "\n‸- a");
        check(Newline, "- - -‸", "- - -\n‸");
    }

    #[test]
    fn enter_continues_lists_and_quotes() {
        check(Newline, "* a‸", "* a\n* ‸");
        check(Newline, "- [x] a‸b", "- [x] a\n- [ ] ‸b");
        check(Newline, "> a‸", "> a\n> ‸");
        check(Newline, "> - a\n>   - b‸", "> - a\n>   - b\n>   - ‸");
    }

    #[test]
    fn enter_renumbers_the_items_below() {
        check(
            Newline,
            "1) a‸\n2) b\n   - c\n3) d\n\ne\n\n4) f",
            "1) a\n2) ‸\n3) b\n   - c\n4) d\n\ne\n\n4) f",
        );
    }

    #[test]
    fn enter_on_an_empty_item_steps_out() {
        check(Newline, "- a\n  - b\n  - ‸", "- a\n  - b\n- ‸");
        check(Newline, "- a\n- [ ] ‸", "- a\n\n‸");
        check(Newline, "> - a\n> - ‸", "> - a\n>\n> ‸");
        check(Newline, "> a\n> ‸", "> a\n\n‸");
        check(Newline, "- ‸", "‸");
    }

    #[test]
    fn enter_closes_a_new_block_once() {
        check(Newline, "```rust‸", "```rust\n‸\n```");
        check(Newline, "```‸\n\n```js\na\n```", "```\n‸\n```\n\n```js\na\n```");
        check(Newline, "```‸\na\n```", "```\n‸\na\n```");
        check(Newline, "$$‸", "$$\n‸\n$$");
    }

    #[test]
    fn enter_in_code_keeps_only_the_indentation() {
        check(Newline, "```\n  - a‸\n```", "```\n  - a\n  ‸\n```");
    }

    #[test]
    fn a_line_break_stays_in_its_item_or_cell() {
        check(LineBreak, "1. a‸", "1. a\n   ‸");
        check(LineBreak, "| a‸ |\n| - |", "| a<br>‸ |\n| - |");
    }
}
