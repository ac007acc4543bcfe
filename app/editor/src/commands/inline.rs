//! Emphasis, links and colours within a line.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::prefix::Prefix;
use super::selected_lines;
use crate::syntax::{LineKind, Mark, Role};
use crate::{Change, Document, Edit, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inline {
    Bold,
    Italic,
    Strikethrough,
    Highlight,
    Code,
    Math,
}

/// Which part of the text takes a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    Text,
    Background,
}

impl Inline {
    fn syntax(self) -> (&'static str, Mark) {
        match self {
            Self::Bold => ("**", Mark::Strong),
            Self::Italic => ("*", Mark::Emphasis),
            Self::Strikethrough => ("~~", Mark::Strikethrough),
            Self::Highlight => ("==", Mark::Highlight),
            Self::Code => ("`", Mark::Code),
            Self::Math => ("$", Mark::Math),
        }
    }
}

pub fn toggle(document: &Document, selection: Selection, inline: Inline) -> Edit {
    let (delimiter, mark) = inline.syntax();
    let targets = targets(document, selection);
    let marked: Option<Vec<_>> =
        targets.iter().map(|target| enclosing(document, target, &mark)).collect();
    let mut change = Change::default();
    if let Some(marked) = marked.filter(|marked| !marked.is_empty()) {
        for (outer, inner) in marked {
            // At the end of the marked words, the shortcut means "now go on without it".
            if selection == Selection::caret(inner.end) {
                return Edit::select(Selection::caret(outer.end));
            }
            change.push(outer.start..inner.start, "");
            change.push(inner.end..outer.end, "");
        }
        return Edit::keeping(selection, change);
    }
    if targets.iter().all(Range::is_empty) {
        return toggle_empty(document, selection.head, delimiter);
    }
    for target in targets.iter().filter(|target| enclosing(document, target, &mark).is_none()) {
        change.insert(target.start, delimiter);
        change.insert(target.end, delimiter);
    }
    Edit::keeping(selection, change)
}

/// Links the selection, or selects the address of the link that it is in.
pub fn link(document: &Document, selection: Selection) -> Edit {
    let line = document.text().line_at(selection.start());
    for span in &document.line(line.index).spans {
        let range = line.start + span.range.start..line.start + span.range.end;
        let source = &line.text[span.range.clone()];
        if matches!(span.role, Role::Mark(Mark::Link(_)))
            && selection.touches(&range)
            && source.ends_with(')')
            && let Some(middle) = source.rfind("](")
        {
            return Edit::select((range.start + middle + 2..range.end - 1).into());
        }
    }
    let selected = document.text().slice(selection.range());
    if selected.is_empty() || is_url(&selected) {
        return Edit::around_caret(selection.range(), "[", &format!("]({selected})"));
    }
    let mut edit = wrap(selection, "[", "]()");
    edit.selection = Selection::caret(selection.end() + "[](".len());
    edit
}

pub fn color(
    document: &Document,
    selection: Selection,
    paint: Paint,
    color: Option<&str>,
) -> Option<Edit> {
    const OPENING: &str = "<span style=\"";
    const CLOSING: &str = "</span>";
    let property = if paint == Paint::Text { "color:" } else { "background-color:" };
    let declaration = color.map(|color| format!("{property}{color}"));
    let mut change = Change::default();
    for target in targets(document, selection).into_iter().filter(|target| !target.is_empty()) {
        let line = document.text().line_at(target.start);
        let (before, after) =
            (&line.text[..target.start - line.start], &line.text[target.end - line.start..]);
        let style = before
            .strip_suffix("\">")
            .and_then(|tag| tag.rsplit_once(OPENING))
            .map(|(_, style)| style);
        let style = style.filter(|style| !style.contains('"') && after.starts_with(CLOSING));
        let others = style
            .unwrap_or("")
            .split(';')
            .filter(|old| !old.is_empty() && !old.trim().starts_with(property));
        let new_style = others.chain(declaration.as_deref()).collect::<Vec<_>>().join(";");
        let old_tag = style.map_or(0, |style| OPENING.len() + style.len() + 2);
        let new_tag =
            if new_style.is_empty() { String::new() } else { format!("{OPENING}{new_style}\">") };
        change.push(target.start - old_tag..target.start, new_tag);
        match (style, new_style.is_empty()) {
            (Some(_), true) => change.push(target.end..target.end + CLOSING.len(), ""),
            (None, false) => change.insert(target.end, CLOSING),
            _ => {}
        }
    }
    (!change.is_empty()).then(|| Edit::keeping(selection, change))
}

pub fn type_over(selection: Selection, typed: &str) -> Edit {
    match typed {
        _ if selection.is_empty() => Edit::replace(selection.range(), typed),
        "*" | "_" | "~" | "=" | "`" | "$" => wrap(selection, typed, typed),
        "[" => wrap(selection, "[", "]"),
        _ => Edit::replace(selection.range(), typed),
    }
}

pub fn wrap(selection: Selection, opening: &str, closing: &str) -> Edit {
    let mut change = Change::default();
    change.insert(selection.start(), opening);
    change.insert(selection.end(), closing);
    let shift = opening.len();
    Edit {
        change,
        selection: Selection { anchor: selection.anchor + shift, head: selection.head + shift },
    }
}

pub fn is_url(text: &str) -> bool {
    let rest =
        ["https://", "http://", "mailto:"].iter().find_map(|scheme| text.strip_prefix(scheme));
    rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace))
}

/// Opens an empty pair of delimiters, or takes back the pair that the caret is in.
fn toggle_empty(document: &Document, caret: usize, delimiter: &str) -> Edit {
    let line = document.text().line_at(caret);
    let (before, after) = line.text.split_at(caret - line.start);
    let run = before.len() - before.trim_end_matches(&delimiter[..1]).len();
    // A single `*` next to the caret may be half of `**`.
    let is_open = run >= delimiter.len() && (delimiter != "*" || run % 2 == 1);
    if is_open && after.starts_with(delimiter) {
        return Edit::replace(caret - delimiter.len()..caret + delimiter.len(), "");
    }
    Edit::around_caret(caret..caret, delimiter, delimiter)
}

/// What to format: the word around the caret, or each line's selected words without block markup.
fn targets(document: &Document, selection: Selection) -> Vec<Range<usize>> {
    let lines = selected_lines(document, selection).map(|index| document.text().line(index));
    lines
        .filter_map(|line| {
            if selection.is_empty() {
                let mut words = line
                    .text
                    .unicode_word_indices()
                    .map(|(at, word)| line.start + at..line.start + at + word.len());
                let word =
                    words.find(|word| word.start < selection.head && selection.head < word.end);
                return Some(word.unwrap_or(selection.range()));
            }
            let mut content = &line.text[Prefix::of(&line.text).content_start()..];
            if matches!(document.line(line.index).kind, LineKind::Heading(_)) {
                content = content.trim_start_matches('#');
            }
            let start = selection.start().max(line.end() - content.len());
            let selected =
                line.text.get(start - line.start..selection.end().min(line.end()) - line.start)?;
            let start = start + selected.len() - selected.trim_start().len();
            Some(start..start + selected.trim().len()).filter(|words| !words.is_empty())
        })
        .collect()
}

/// The span with `mark` around `target`, with and without its delimiters.
fn enclosing(
    document: &Document,
    target: &Range<usize>,
    mark: &Mark,
) -> Option<(Range<usize>, Range<usize>)> {
    let line = document.text().line_at(target.start);
    let spans = &document.line(line.index).spans;
    let absolute = |range: &Range<usize>| line.start + range.start..line.start + range.end;
    let span = spans.iter().find(|span| {
        let range = absolute(&span.range);
        let holds = range.start <= target.start && target.end <= range.end;
        let is_outside =
            target.is_empty() && (target.start == range.start || target.end == range.end);
        matches!(&span.role, Role::Mark(found) if found == mark) && holds && !is_outside
    })?;
    let delimiter = spans.iter().find(|marker| {
        marker.range.start == span.range.start && matches!(marker.role, Role::Marker { .. })
    })?;
    let (outer, length) = (absolute(&span.range), delimiter.range.len());
    let is_whole = span.range.len() >= 2 * length
        && line.text[span.range.clone()].ends_with(&line.text[delimiter.range.clone()]);
    is_whole.then(|| (outer.clone(), outer.start + length..outer.end - length))
}

#[cfg(test)]
mod tests {
    use super::Inline::*;
    use super::Paint;
    use crate::Command::{Color, Link, Toggle, Type};
    use crate::marked::check;

    #[test]
    fn each_style_wraps_and_unwraps() {
        let styles = [
            (Bold, "**"),
            (Italic, "*"),
            (Strikethrough, "~~"),
            (Highlight, "=="),
            (Code, "`"),
            (Math, "$"),
        ];
        for (style, mark) in styles {
            let wrapped = format!("a {mark}«b»{mark} c");
            check(Toggle(style), "a «b» c", &wrapped);
            check(Toggle(style), &wrapped, "a «b» c");
        }
    }

    #[test]
    fn bold_and_italic_are_told_apart() {
        check(Toggle(Italic), "**«a»**", "***«a»***");
        check(Toggle(Bold), "***«a»***", "*«a»*");
        check(Toggle(Bold), "«__a__»", "«a»");
        check(Toggle(Italic), "a **‸**", "a ***‸***");
    }

    #[test]
    fn spaces_and_block_markup_stay_outside() {
        check(Toggle(Bold), "a« b »c", "a« **b** »c");
        check(Toggle(Bold), "«# a\n\n- b»", "«# **a**\n\n- **b»**");
    }

    #[test]
    fn a_caret_formats_its_word_or_what_comes_next() {
        check(Toggle(Bold), "a wo‸rd", "a **wo‸rd**");
        check(Toggle(Bold), "a ‸", "a **‸**");
        check(Toggle(Bold), "a **‸**", "a ‸");
        check(Toggle(Bold), "**done‸**", "**done**‸");
    }

    #[test]
    fn a_link_asks_for_its_missing_half() {
        check(Link, "«a»", "[a](‸)");
        check(Link, "«https://example.com»", "[‸](https://example.com)");
        check(Link, "[a‸](b)", "[a](«b»)");
    }

    #[test]
    fn colours_combine_and_clear() {
        let red = "<span style=\"color:red\">«a»</span>";
        let both = "<span style=\"color:red;background-color:yellow\">«a»</span>";
        check(Color(Paint::Text, Some("red")), "«a»", red);
        check(Color(Paint::Background, Some("yellow")), red, both);
        check(Color(Paint::Background, None), both, red);
        check(Color(Paint::Text, None), red, "«a»");
    }

    #[test]
    fn typing_a_mark_wraps_the_selection() {
        check(Type("`".into()), "«a»", "`«a»`");
        check(Type("[".into()), "«a»", "[«a»]");
        check(Type("x".into()), "«a»", "x‸");
    }
}
