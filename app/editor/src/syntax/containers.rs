//! Quotes, list items and footnotes. Their markers get no events, so each reads its own off the
//! start of its lines, outermost first.

use std::ops::Range;

use knotwork_markdown::callout_head;

use super::builder::Builder;
use super::{LineKind, Mark, Role};

/// Deeper containers are left as text, which bounds the work per line.
const MAX_DEPTH: usize = 24;

impl Builder<'_> {
    pub(super) fn quote(&mut self, lines: Range<usize>) {
        if !self.enter() {
            return;
        }
        for index in lines.clone() {
            self.lines[index].quotes += 1;
            let (start, content) = self.content(index);
            if let Some(rest) = content.trim_ascii_start().strip_prefix('>') {
                let length = content.len() - rest.trim_prefix(' ').len();
                self.add_line_marker(start..start + length);
                self.lines[index].content_start += length;
            }
        }
        let (start, content) = self.content(lines.start);
        let Some(callout) = callout_head(content) else { return };
        self.set_kind(lines.start..lines.start + 1, LineKind::CalloutTitle);
        self.lines[lines].iter_mut().for_each(|line| line.tone = Some(callout.tone));
        let end = start + callout.marker_len;
        if callout.marker_len < content.len() {
            return self.add_line_marker(start..end);
        }
        let kind = start + "[!".len()..start + "[!".len() + callout.kind.len();
        self.add_line_marker(start..kind.start);
        self.add_line_marker(kind.end..end);
        self.add(kind, Role::Mark(Mark::Class("md-callout-kind")));
    }

    pub(super) fn item(&mut self, range: Range<usize>) {
        if !self.enter() {
            return;
        }
        // In a quote, an item's range runs on into the marks of the lines after it.
        let source = self.text[range.clone()].trim_end_matches([' ', '\t', '\n', '>']);
        let lines = self.lines_of(&(range.start..range.start + source.len()));
        let width = self.item_marker(lines.start);
        for index in lines.start + 1..lines.end {
            self.lines[index].list_depth += 1;
            self.take_indent(index, width);
        }
    }

    /// Reads the marker that starts a line's content, and returns the width up to the item's text.
    pub(super) fn item_marker(&mut self, index: usize) -> usize {
        self.lines[index].list_depth += 1;
        let indent = self.take_indent(index, usize::MAX);
        let (start, content) = self.content(index);
        let digits = content.bytes().take_while(u8::is_ascii_digit).count();
        if !content[digits..].starts_with(['-', '*', '+', '.', ')']) {
            return indent;
        }
        let marker = digits + 1;
        self.add(start..start + marker, if digits == 0 { Role::Bullet } else { Role::Number });
        self.lines[index].content_start +=
            marker + usize::from(content[marker..].starts_with([' ', '\t']));
        indent + marker + 1
    }

    pub(super) fn footnote(&mut self, lines: Range<usize>, label: &str) {
        self.enter();
        self.lines[lines.start].definition = Some(format!("[^{label}]: .").into());
        let (start, content) = self.content(lines.start);
        if let Some(length) = content.find("]:").map(|end| end + "]:".len()) {
            self.set_kind(lines.start..lines.start + 1, LineKind::Text);
            self.add(start..start + length, Role::Mark(Mark::Class("md-label")));
            self.lines[lines.start].content_start += length;
        }
    }

    fn enter(&mut self) -> bool {
        self.depth += 1;
        self.depth <= MAX_DEPTH
    }

    /// Takes up to `columns` of white space off a line's content, and returns how many it took.
    fn take_indent(&mut self, index: usize, columns: usize) -> usize {
        let (start, content) = self.content(index);
        let (mut width, mut length) = (0, 0);
        for byte in content.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')) {
            if width >= columns {
                break;
            }
            width += if byte == b'\t' { 4 } else { 1 };
            length += 1;
        }
        self.add(start..start + length, Role::Indent);
        self.lines[index].content_start += length;
        width
    }
}
