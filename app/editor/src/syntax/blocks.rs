//! Headings, code, HTML, tables and link definitions.

use std::ops::Range;
use std::rc::Rc;

use knotwork_markdown::highlight::{Language, State};
use knotwork_markdown::html::{self, Node};
use pulldown_cmark::{Alignment, CodeBlockKind};

use super::builder::Builder;
use super::{LineKind, Mark, Role, TableRow};

/// HTML blocks that start with another element render as their source, so they never fold.
const RENDERED_ELEMENTS: &str = "blockquote details div figure h1 h2 h3 h4 h5 h6 img ol p table ul";
const MAX_DEFINITION_BYTES: usize = 4000;

impl Builder<'_> {
    pub(super) fn heading(&mut self, lines: Range<usize>, level: u8) {
        let last = lines.end - 1;
        let (start, content) = self.content(last);
        if lines.len() == 1 {
            self.set_kind(lines, LineKind::Heading(level));
            let title = content.trim_ascii_start().trim_start_matches('#').trim_ascii_start();
            self.add_line_marker(start..start + content.len() - title.len());
            let unclosed = title.trim_ascii_end().trim_end_matches('#');
            if unclosed.ends_with(' ') {
                let end = start + content.len();
                self.add_line_marker(end - (title.len() - unclosed.trim_ascii_end().len())..end);
            }
        } else if content.trim_ascii() == "-" {
            // A lone dash under text is a list item about to be written, so the text stays as it is.
            self.set_kind(lines, LineKind::Text);
            self.item_marker(last);
        } else {
            self.set_kind(lines.start..last, LineKind::Heading(level));
            self.set_kind(last..lines.end, LineKind::Underline);
        }
    }

    pub(super) fn code_block(&mut self, lines: Range<usize>, kind: &CodeBlockKind) {
        self.set_kind(lines.clone(), LineKind::Code);
        let CodeBlockKind::Fenced(info) = kind else { return };
        let (start, content) = self.content(lines.start);
        let opening = content.trim_ascii_start();
        let mark = if opening.starts_with('~') { '~' } else { '`' };
        let fence = &opening[..opening.len() - opening.trim_start_matches(mark).len()];
        let is_fence = |index: usize| self.content(index).1.trim_ascii().starts_with(fence);

        let last = lines.end - 1;
        let has_closer = last > lines.start
            && is_fence(last)
            && self.content(last).1.trim_ascii().chars().all(|c| c == mark);
        let code = lines.start + 1..lines.end - usize::from(has_closer);
        // Another opening fence inside means that this one has borrowed a later block's closer.
        let closed = has_closer && !code.clone().any(is_fence);

        self.lines[lines.start].kind = LineKind::OpeningFence { closed };
        let fence_end = start + content.len() - opening.len() + fence.len();
        self.add_line_marker(start..fence_end);
        if has_closer {
            self.lines[last].kind = LineKind::ClosingFence;
            self.add_line_marker(self.content(last).0..self.span(last).end);
        }
        if closed && !code.is_empty() && matches!(info.split(' ').next(), Some("mermaid" | "math"))
        {
            self.fold(lines);
        }
        self.highlight(code, Language::named(info));
    }

    pub(super) fn html_block(&mut self, lines: Range<usize>) {
        self.set_kind(lines.clone(), LineKind::Html);
        self.highlight(lines.clone(), Language::named("html"));
        let source = &self.text[self.content(lines.start).0..self.span(lines.end - 1).end];
        let is_container = |name: &str| matches!(name, "div" | "details");
        let nesting = html::nodes(source).map(|(node, _)| match node {
            Node::Open(element) if is_container(&element.name) => 1,
            Node::Close(name) if is_container(&name) => -1,
            _ => 0,
        });
        self.lines[lines.start].html_nesting = nesting.sum();
        if let Some((Node::Open(element), _)) = html::nodes(source.trim_ascii_start()).next()
            && RENDERED_ELEMENTS.split(' ').any(|name| name == element.name)
        {
            self.fold(lines);
        }
    }

    pub(super) fn table(&mut self, lines: Range<usize>, alignments: Rc<[Alignment]>) {
        for (row, index) in lines.enumerate() {
            let row =
                [TableRow::Header, TableRow::Delimiter].get(row).copied().unwrap_or(TableRow::Body);
            self.set_kind(index..index + 1, LineKind::Table(row));
            self.lines[index].alignments = Some(alignments.clone());
        }
    }

    pub(super) fn link_definition(&mut self, index: usize) {
        let (start, content) = self.content(index);
        if !content.trim_ascii_start().starts_with('[') {
            return;
        }
        if self.text[self.span(index)].starts_with('[') {
            self.allow_restart(index, false);
        }
        // The label and the address may each be on a later line.
        let source = &self.text[start..self.text.floor_char_boundary(start + MAX_DEFINITION_BYTES)];
        let Some((label, rest)) = source.trim_ascii_start().split_once("]:") else { return };
        if label.replace("\\]", "").contains(']') {
            return;
        }
        let rest = rest.trim_start_matches([' ', '\t']);
        let rest =
            rest.strip_prefix('\n').map_or(rest, |next| next.trim_start_matches([' ', '\t', '>']));
        let end = match rest.starts_with('<') {
            true => rest.find('>').map(|end| end + 1),
            false => rest.find(|c: char| c.is_ascii_whitespace()),
        };
        let address = &rest[..end.unwrap_or(rest.len())];
        self.lines[index].definition = Some(format!("{label}]: {address}").into());
        self.lines[index].kind = LineKind::Definition;
    }

    /// Folding would hide a list marker on the first line, so such a block stays source.
    pub(super) fn fold(&mut self, lines: Range<usize>) {
        let first = &mut self.lines[lines.start];
        if !first.spans.iter().any(|span| matches!(span.role, Role::Bullet | Role::Number)) {
            first.fold_lines = lines.len();
        }
    }

    pub(super) fn highlight(&mut self, lines: Range<usize>, language: Option<&Language>) {
        let Some(language) = language else { return };
        let mut state = State::default();
        for index in lines {
            let (start, content) = self.content(index);
            for (kind, range) in language.line(content, &mut state) {
                self.add(
                    start + range.start..start + range.end,
                    Role::Mark(Mark::Class(kind.class())),
                );
            }
        }
    }
}
