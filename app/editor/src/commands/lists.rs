//! Nesting and numbering list items.

use std::ops::Range;

use super::prefix::Prefix;
use super::selected_lines;
use crate::{Change, Document, Edit, Selection, TextLine};

const PLAIN_INDENT: &str = "    ";

pub fn indent(document: &Document, selection: Selection) -> Option<Edit> {
    let lines = selected_lines(document, selection);
    let first = document.text().line(lines.start);
    let item = Prefix::of(&first.text);
    if !item.is_item() || document.line(first.index).kind.is_literal() {
        if selection.is_empty() {
            return Some(Edit::replace(selection.range(), PLAIN_INDENT));
        }
        let change = shift(document, lines, |depth| depth + PLAIN_INDENT.len(), None);
        return Some(Edit::keeping(selection, change));
    }
    let sibling = item_above(document, &first, item.depth())?;
    let sibling =
        Some(Prefix::of(&sibling.text)).filter(|sibling| sibling.depth() == item.depth())?;
    let depth = sibling.depth() + sibling.marker.len();
    let new_sibling = item_above(document, &first, depth);
    let marker = match new_sibling.as_ref().map(|line| Prefix::of(&line.text)) {
        Some(above) if above.depth() == depth => above.next_marker(),
        _ => item.numbered(1),
    };
    let lines = with_children(document, lines, item.depth());
    let mut change = shift(document, lines.clone(), |old| old + sibling.marker.len(), Some(marker));
    if let Some(number) = sibling.number() {
        renumber(document, lines.end, sibling, number + 1, &mut change);
    }
    Some(Edit::keeping(selection, change))
}

pub fn outdent(document: &Document, selection: Selection) -> Option<Edit> {
    let lines = selected_lines(document, selection);
    let first = document.text().line(lines.start);
    let item = Prefix::of(&first.text);
    let nested =
        item.is_item() && item.depth() > 0 && !document.line(first.index).kind.is_literal();
    let change = match nested.then(|| item_above(document, &first, item.depth() - 1)).flatten() {
        Some(parent) => {
            let parent = Prefix::of(&parent.text);
            let lines = with_children(document, lines, item.depth());
            let lift = |depth: usize| depth.saturating_sub(item.depth() - parent.depth());
            let mut change = shift(document, lines.clone(), lift, Some(parent.next_marker()));
            if let Some(number) = parent.number() {
                renumber(document, lines.end, parent, number + 2, &mut change);
            }
            change
        }
        None => shift(document, lines, |depth| depth.saturating_sub(PLAIN_INDENT.len()), None),
    };
    (!change.is_empty()).then(|| Edit::keeping(selection, change))
}

/// Numbers the siblings of `item` from line `from` on, starting with `number`.
pub fn renumber(
    document: &Document,
    from: usize,
    item: Prefix,
    mut number: u64,
    change: &mut Change,
) {
    for line in (from..document.text().line_count()).map(|index| document.text().line(index)) {
        let prefix = Prefix::of(&line.text);
        if line.is_blank() || (prefix.quote == item.quote && prefix.depth() > item.depth()) {
            continue;
        }
        let is_sibling = prefix.quote == item.quote && prefix.depth() == item.depth();
        if !is_sibling || prefix.number().is_none_or(|found| found == number) {
            return;
        }
        let start = line.start + prefix.marker_start();
        change.push(start..start + prefix.marker.len(), prefix.numbered(number));
        number += 1;
    }
}

/// The nearest item above `line` in the same list that is no deeper than `depth`.
fn item_above(document: &Document, line: &TextLine, depth: usize) -> Option<TextLine> {
    let above = (0..line.index).rev().map(|index| document.text().line(index));
    above
        .take_while(|line| {
            line.is_blank()
                || document.line(line.index).list_depth > 0
                || Prefix::of(&line.text).is_item()
        })
        .find(|line| {
            let prefix = Prefix::of(&line.text);
            prefix.is_item() && prefix.depth() <= depth
        })
}

fn with_children(document: &Document, lines: Range<usize>, depth: usize) -> Range<usize> {
    let below = lines.end..document.text().line_count();
    let children =
        below.take_while(|&index| Prefix::of(&document.text().line(index).text).depth() > depth);
    lines.start..lines.end + children.count()
}

/// Re-indents lines, and gives the first one `marker`.
fn shift(
    document: &Document,
    lines: Range<usize>,
    new_depth: impl Fn(usize) -> usize,
    mut marker: Option<String>,
) -> Change {
    let mut change = Change::default();
    for line in lines.map(|index| document.text().line(index)).filter(|line| !line.text.is_empty())
    {
        let prefix = Prefix::of(&line.text);
        let marker = marker.take().unwrap_or_else(|| prefix.marker.into());
        let old = [prefix.indent, prefix.marker].concat();
        let new = " ".repeat(new_depth(prefix.depth())) + &marker;
        for part in
            Change::between(line.start + prefix.quote.len(), &old, &new, None).replacements()
        {
            change.push(part.range.clone(), &part.text);
        }
    }
    change
}

#[cfg(test)]
mod tests {
    use crate::Command::{Indent, Outdent};
    use crate::marked::check;

    #[test]
    fn tab_nests_an_item_with_its_children() {
        check(Indent, "- a\n- b‸\n  - c\n- d", "- a\n  - b‸\n    - c\n- d");
        check(Indent, "> - a\n> - ‸", "> - a\n>   - ‸");
        check(Indent, "- a\n- «b\n- c»", "- a\n  - «b\n  - c»");
    }

    #[test]
    fn the_first_item_has_nothing_to_nest_under() {
        check(Indent, "- a‸", "- a‸");
        check(Indent, "- a\n  - b‸", "- a\n  - b‸");
    }

    #[test]
    fn nesting_keeps_the_numbers_in_order() {
        check(Indent, "1. a\n2. b‸\n3. c", "1. a\n   1. b‸\n2. c");
        check(Indent, "1. a\n   1. b\n2. c‸", "1. a\n   1. b\n   2. c‸");
        check(Outdent, "1. a\n   - b‸\n2. c", "1. a\n2. b‸\n3. c");
    }

    #[test]
    fn shift_tab_lifts_an_item_with_its_children() {
        check(Outdent, "- a\n\t- b‸\n\t\t- c", "- a\n- b‸\n    - c");
        check(Outdent, "- a‸", "- a‸");
    }

    #[test]
    fn other_lines_move_by_four_spaces() {
        check(Indent, "```\n‸a\n```", "```\n    ‸a\n```");
        check(Indent, "```\n«a\nb»\n```", "```\n    «a\n    b»\n```");
        check(Outdent, "```\n      a‸\n```", "```\n  a‸\n```");
    }
}
