//! Inline syntax. Markers get no events: they are the gaps between a span's range and its content.

use std::ops::Range;

use knotwork_markdown::Token;
use knotwork_markdown::html::{self, Element, Node};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::builder::Builder;
use super::{LineKind, Mark, Role};

/// Deeper spans are left as text, since every piece of a line lists all the spans over it.
const MAX_DEPTH: usize = 12;

/// An inline HTML tag that awaits its closing tag.
pub struct OpenTag {
    name: String,
    range: Range<usize>,
    mark: Mark,
}

impl Builder<'_> {
    pub(super) fn inline(&mut self, token: Token, range: Range<usize>) {
        let mut end = range.end;
        self.span_depth += usize::from(matches!(token, Token::Event(Event::Start(_))));
        let is_too_deep = self.span_depth > MAX_DEPTH;
        self.span_depth -= usize::from(matches!(token, Token::Event(Event::End(_))));
        match token {
            _ if is_too_deep => {}
            Token::Event(Event::Start(tag)) => end = range.start + self.start_span(tag, range),
            Token::Event(event) => self.inline_event(event, range),
            Token::HighlightStart => self.open_highlights.push(range.start),
            Token::HighlightEnd => {
                if let Some(start) = self.open_highlights.pop() {
                    self.delimited(start..range.end, 2, 2, Mark::Highlight);
                }
            }
            Token::Autolink(address) => self.add(range, Role::Mark(Mark::Link(address.into()))),
        }
        self.inline_end = end;
    }

    /// Returns the length of the opening marker.
    fn start_span(&mut self, tag: Tag, range: Range<usize>) -> usize {
        let (length, mark) = match tag {
            Tag::Emphasis => (1, Mark::Emphasis),
            Tag::Strong => (2, Mark::Strong),
            Tag::Strikethrough => {
                (1 + usize::from(self.text[range.clone()].starts_with("~~")), Mark::Strikethrough)
            }
            Tag::Link { link_type: LinkType::WikiLink { .. }, .. } => {
                return self.widget(range, "md-wikilink", false);
            }
            Tag::Link { link_type, dest_url, .. } => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.add(range, Role::Mark(Mark::Link(format!("{scheme}{dest_url}").into())));
                return 1;
            }
            Tag::Image { link_type, .. } => {
                return self.widget(
                    range,
                    "md-markup",
                    !matches!(link_type, LinkType::WikiLink { .. }),
                );
            }
            _ => return 0,
        };
        self.delimited(range, length, length, mark);
        length
    }

    fn inline_event(&mut self, event: Event, range: Range<usize>) {
        let source = &self.text[range.clone()];
        match event {
            Event::Text(_) => {
                let is_escaped = self.inline_end < range.start
                    && self.text[..range.start].ends_with('\\')
                    && source.starts_with(|c: char| c.is_ascii_punctuation());
                if is_escaped {
                    self.add(
                        range.start - 1..range.start,
                        Role::Marker { owner: range.start - 1..range.start + 1 },
                    );
                }
            }
            Event::Code(_) => {
                let ticks = source.len() - source.trim_start_matches('`').len();
                self.delimited(range, ticks, ticks, Mark::Code);
            }
            Event::InlineMath(_) => self.math(range, 1),
            Event::DisplayMath(_) => self.math(range, 2),
            Event::FootnoteReference(_) => self.delimited(range, 2, 1, Mark::Class("md-footnote")),
            Event::InlineHtml(_) => self.html_tag(range),
            Event::TaskListMarker(done) if source.len() >= 3 => {
                self.add(range.end - 3..range.end, Role::Task { done })
            }
            // A link with no text would vanish along with its markers.
            Event::End(TagEnd::Link)
                if !source.starts_with("[[") && self.inline_end > range.start + 1 =>
            {
                self.add(range.start..range.start + 1, Role::Marker { owner: range.clone() });
                self.add(self.inline_end.min(range.end)..range.end, Role::Marker { owner: range });
            }
            Event::SoftBreak | Event::HardBreak => {
                self.open_tags.clear();
                if source.starts_with('\\') {
                    self.add_line_marker(range.start..range.start + 1);
                }
            }
            _ => {}
        }
    }

    fn delimited(&mut self, range: Range<usize>, opening: usize, closing: usize, mark: Mark) {
        self.add(range.clone(), Role::Mark(mark));
        if range.len() >= opening + closing {
            self.add(range.start..range.start + opening, Role::Marker { owner: range.clone() });
            self.add(range.end - closing..range.end, Role::Marker { owner: range });
        }
    }

    fn widget(&mut self, range: Range<usize>, class: &'static str, is_image: bool) -> usize {
        self.add(range.clone(), Role::Mark(Mark::Class(class)));
        if !self.text[range.clone()].contains('\n') {
            self.add(range, Role::Widget { is_image });
        }
        0
    }

    fn math(&mut self, range: Range<usize>, dollars: usize) {
        let lines = self.lines_of(&range);
        if lines.len() == 1 {
            self.delimited(range.clone(), dollars, dollars, Mark::Math);
            return self.add(range, Role::Widget { is_image: false });
        }
        let starts_line =
            self.text[self.content(lines.start).0.min(range.start)..range.start].trim().is_empty();
        if starts_line && self.text[range.end..self.span(lines.end - 1).end].trim().is_empty() {
            self.set_kind(lines.clone(), LineKind::Math);
            self.fold(lines);
        } else {
            self.add(range, Role::Mark(Mark::Math));
        }
    }

    fn html_tag(&mut self, range: Range<usize>) {
        match html::nodes(&self.text[range.clone()]).next().map(|(node, _)| node) {
            Some(Node::Open(element)) if matches!(&*element.name, "br" | "img") => {
                self.widget(range, "md-markup", element.name == "img");
                return;
            }
            Some(Node::Open(element)) if self.open_tags.len() < MAX_DEPTH => {
                if let Some(mark) = mark_of(&element) {
                    self.open_tags.push(OpenTag { name: element.name, range: range.clone(), mark });
                }
            }
            Some(Node::Close(name)) => {
                if let Some(open) = self.open_tags.pop_if(|open| open.name == name) {
                    self.delimited(
                        open.range.start..range.end,
                        open.range.len(),
                        range.len(),
                        open.mark,
                    );
                }
            }
            _ => {}
        }
        self.add(range, Role::Mark(Mark::Class("md-markup")));
    }
}

fn mark_of(element: &Element) -> Option<Mark> {
    Some(match &*element.name {
        "span" => {
            let colors = element.colors().ok()?;
            Mark::Color(Box::new((colors.classes(), colors.style())))
        }
        "kbd" => Mark::Class("md-kbd"),
        "sub" => Mark::Class("md-sub"),
        "sup" => Mark::Class("md-sup"),
        _ => return None,
    })
}
